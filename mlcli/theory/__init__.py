"""The learning theory of the lectures."""
