#!/bin/sh
# An assignment from the raw file to the hand-in: find the bad credit risks, who are the minority.
# Usage: ./assignment.sh [DATA [FOLDER]]
set -eu
data=${1:-@credit-g}
out=${2:-out}
mkdir -p "$out"

# Put the test rows aside before looking at anything.
mlcli split "$data" --ratios 75/25 --to arff -o "$out/data"
train=$out/data.train.arff
test=$out/data.test.arff
mlcli info "$train" > "$out/1-data.txt"

# Accuracy rewards ignoring a rare class, so compare by how well each learner ranks it.
mlcli compare "$train" -l logistic -l tree -l bayes --by pr_area --repeats 2 > "$out/2-learners.txt"

# Choose the threshold on the training rows alone. The model keeps it.
mlcli tune "$train" -l logistic --vary threshold=0.1..0.9:0.05 --by f1 --folds 10 \
    -o "$out/final.model" > "$out/3-threshold.txt"

# Only now use the test rows. The page has the ROC, precision-recall and calibration curves.
mlcli test "$out/final.model" "$test" --report "$out/4-test.html"
mlcli importance "$out/final.model" "$test" --by roc_area --plot "$out/5-importance.png"
mlcli predict "$out/final.model" "$test" --probabilities -o "$out/answers.csv"
