"""MultiScheme: the classifier with the least error."""

from mlcli.learners.ensembles.choose import Choose, Chosen
from mlcli.weka.classes.vote import MEMBERS, listed
from mlcli.weka.declaration import Classifier
from mlcli.weka.scheme import (
    Value,
)
from mlcli.weka.setup import View


def multi_scheme(learner: Choose, chosen: Chosen, view: View) -> str:
    error = "cross validation error" if learner.folds > 1 else "error on training data"
    setups = list(view.setup.held["-B"])
    winner = setups[chosen.winner] = view.into(setups[chosen.winner], chosen.members[0]).trained()
    return (
        f"MultiScheme selection using {error} from the following:\n{listed(setups)}"
        f"Selected scheme: {winner.command()}\n\n{view.member(winner, chosen.members[0])}"
    )


CLASSIFIER = Classifier(
    "weka.classifiers.meta.MultiScheme",
    "choose:folds=0,shuffle=true,compat=weka",
    multi_scheme,
    (
        Value("-X", "folds"),
        Value("-S", "seed", "SEED"),
        MEMBERS,
    ),
    takes_weights=False,
)
