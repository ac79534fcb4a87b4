"""WEKA's AdaBoostM1, AdditiveRegression and LogitBoost, with their sums in its order."""

import math
from typing import TYPE_CHECKING

import numpy as np

from mlcli.core.arrays import Floats
from mlcli.core.dataset import Dataset
from mlcli.core.learner import Context
from mlcli.core.order_kernel import weka_order
from mlcli.core.progress import tracked
from mlcli.core.random_kernel import Random
from mlcli.learners.ensembles.ensemble import answers_of, residual_of
from mlcli.learners.ensembles.weka import EPSILON, resampled, summed, weka_answers
from mlcli.learners.ensembles.weka_samples import member_seeds
from mlcli.learners.pipeline import Fitted

if TYPE_CHECKING:
    from mlcli.learners.ensembles.adaboost import AdaBoost
    from mlcli.learners.ensembles.additive import Additive

Rounds = tuple[tuple[Fitted, ...], Floats]
_MOST_SAMPLES = 10


def _heaviest(data: Dataset, mass: float) -> Dataset:
    """The heaviest rows that make up this share of the weight, and any that tie with the last."""
    if mass == 1:
        return data
    order = weka_order(data.weights)[::-1]
    weights = data.weights[order]
    ends = (weights.cumsum() > summed(data.weights) * mass)[:-1] & (weights[:-1] != weights[1:])
    return data.take(np.array(order[: ends.argmax() + 1] if ends.any() else order))


def adaboost_m1(boost: "AdaBoost", data: Dataset, seed: int) -> Rounds:
    """The members and their votes. Boosting ends at an error of a half, however many labels."""
    random, members, votes = Random(seed), list[Fitted](), list[float]()
    weights = data.weights / summed(data.weights) if boost.resample else data.weights
    for own_seed in tracked(member_seeds(seed, boost.members), boost.members, "rounds"):
        lesson = _heaviest(data.reweighted(weights), boost.mass)
        for _ in range(_MOST_SAMPLES if boost.resample else 1):
            if boost.resample:
                fitted = boost.base.fit(resampled(lesson, random), Context())
            else:
                fitted = boost.base.fit(lesson, Context(own_seed))
            output = fitted.predict(data)
            answers = answers_of(output)
            wrong = (answers != data.target) & ~np.isnan(answers)
            if (error := summed(weights * wrong) / summed(weights)) >= EPSILON:
                break
        if not EPSILON <= error <= 0.5 - EPSILON:
            return (tuple(members), np.array(votes)) if members else ((fitted,), np.ones(1))
        odds = (1 - error) / error
        members.append(fitted)
        votes.append(math.log(odds))
        raised = np.where(weka_answers(fitted, output) != data.target, weights * odds, weights)
        weights = raised * summed(weights) / summed(raised)
    return tuple(members), np.array(votes)


def additive_regression(additive: "Additive", data: Dataset) -> Rounds:
    """The members and the start. It stops by an absolute tolerance, so the unit matters."""
    weights, members = data.weights, []
    if additive.absolute:
        start = np.sort(data.target)[max(len(data) // 2 - 1, 0)]
    else:
        start = summed(weights * data.target) / summed(weights)

    def loss(errors: Floats) -> float:
        return summed(weights * np.abs(errors) if additive.absolute else weights * errors * errors)

    residuals = data.target - start
    for _ in tracked(range(additive.members), additive.members, "rounds"):
        lesson = data.retargeted(residual_of(data.class_attribute), residuals)
        members.append(additive.base.fit(lesson, Context()))
        before, residuals = residuals, residuals - members[-1].predict(lesson) * additive.rate
        if not loss(before) - loss(residuals) > EPSILON:
            break
    return tuple(members), np.array([start])


def _probabilities(scores: Floats) -> Floats:
    """For `labels x rows` scores. Java's exp all but always rounds as the extended one does."""
    powers = np.exp(scores - scores.max(axis=0), dtype=np.longdouble).astype(np.float64)
    return np.asarray(powers / sum(powers))


def logit_boost(additive: "Additive", data: Dataset, seed: int) -> Rounds:
    """The members, round by round, and the starting scores."""
    classes, random, members = len(data.class_attribute.values), Random(seed), []
    is_own, total = data.target == np.arange(classes)[:, None], summed(data.weights)
    priors, start = np.full(classes, 1 / classes), np.zeros(classes)
    if additive.start == "priors":
        priors = (data.class_weights() + 1) / summed(data.class_weights() + 1)
        start = np.log(priors) - summed(np.log(priors)) / classes
    scores, current = (np.tile(each[:, None], len(data)) for each in (start, priors))

    def answer(label: int) -> Floats:
        own, p = is_own[label], current[label]
        with np.errstate(divide="ignore"):
            size = np.minimum(1 / np.where(own, p, 1 - p), additive.max_response)
        response = np.where(own, size, -size)
        weights = data.weights * ((own - p) / response)
        weights = weights * (total / summed(weights)) if weights.any() else data.weights
        whole = data.retargeted(residual_of(data.class_attribute), response)
        lesson = _heaviest(whole.reweighted(weights), additive.mass)
        if additive.resample and additive.mass == 1:
            lesson = resampled(lesson, random)
        members.append(additive.base.fit(lesson, Context()))
        return members[-1].predict(whole) * additive.rate

    def loss() -> float:
        with np.errstate(divide="ignore"):
            return -summed(data.weights * np.log((current * is_own).sum(axis=0))) / total

    for _ in tracked(range(additive.members), additive.members, "rounds"):
        steps = [answer(label) for label in range(1 if classes == 2 else classes)]
        steps += [-steps[0]] * (classes == 2)
        before = loss()
        scores = scores + (np.array(steps) - sum(steps) / classes) * (classes - 1) / classes
        current = _probabilities(scores)
        if additive.tolerance is not None and abs(before - loss()) < additive.tolerance:
            break
    return tuple(members), start
