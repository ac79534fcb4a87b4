"""What naive Bayes and the linear models share: a score is a sum over the attributes."""
