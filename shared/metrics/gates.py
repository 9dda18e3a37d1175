"""Fits the gate of automatic acceptance to labelled documents of one kind.

Recall is estimated for each document, after Toepfer and Seifert (2018).
"""

from collections.abc import Collection, Sequence
from typing import NamedTuple

import numpy as np

from temos.shared.arrays.types import Array
from temos.shared.core.certainty import LEAST_EVIDENCE, RECALL_SLACK, Gate, Outlook
from temos.shared.core.documents import Suggestion

_HALVING_REVIEWS = 10
"""With so many reviews a held-out document counts half, and with twice as many a third."""
_PRIOR_SPREADS = np.array([1.0, 0.25, 0.25, 0.25])
"""How far the weights may be expected to lie from those that trust the model's probabilities."""
_DESIGN_EFFECT = 1.5
"""A document's descriptors are right or wrong together, so each is worth less as evidence."""
_MARGIN = 1.0
"""The standard errors by which the estimates must clear the promise."""
_LOWEST_BAR = 0.15
"""How far under the target a document may be, however good the others are."""
_STEPS = 20


class Case(NamedTuple):
    """A labelled document, with suggestions from a model that had not learnt from it."""

    outlook: Outlook
    right: int
    wrong: int
    missed: int

    @classmethod
    def of(
        cls, suggestions: Sequence[Suggestion], given: Collection[str], unsure: Collection[str] = ()
    ) -> "Case":
        assigned = {it.uri for it in suggestions if it.assigned}
        right = len(assigned.intersection(given))
        wrong = len(assigned.difference(given, unsure))
        return cls(Outlook.of(suggestions), right, wrong, len(given) - right)


class Forecast(NamedTuple):
    gate: Gate
    share: float
    """Of the documents, that pass."""


def forecast(
    held_out: Sequence[Case], reviewed: Sequence[Case], uploads: Sequence[Outlook], target: float
) -> Forecast:
    """Set the bar as low as lets the documents above it keep the promise together.

    Those are the held-out documents, until reviews are enough to speak for the uploads.
    """
    cases = [*held_out, *reviewed]
    trust = 1 / (1 + len(reviewed) / _HALVING_REVIEWS)
    weights = np.repeat([trust, 1.0], [len(held_out), len(reviewed)])
    kept = [place for place, it in enumerate(cases) if it.outlook.assigned]
    if len(kept) < LEAST_EVIDENCE:
        return Forecast(Gate(), 0.0)
    features = np.array([cases[place].outlook.features for place in kept])
    right, wrong, missed = np.array([cases[place][1:] for place in kept]).T * weights[kept]
    precision = _Regression.fit(features, right, wrong, Gate().precision)
    recall = _Regression.fit(features, right, missed, Gate().recall)
    gate = Gate(precision.weights.tolist(), recall.weights.tolist())
    mix = uploads if uploads and len(reviewed) >= LEAST_EVIDENCE else [it.outlook for it in cases]
    ranked = sorted(((gate.certainty(it), it) for it in mix), reverse=True)
    ranked = [it for it in ranked if it[0] > max(target - _LOWEST_BAR, 0)]
    if not ranked:
        return Forecast(gate, 0.0)
    features = np.array([it.features for _, it in ranked])
    assigned = np.array([it.assigned for _, it in ranked])
    wanted = assigned * precision.shares(features) / recall.shares(features)
    precisions, margins = precision.running(features, assigned)
    keeps = precisions - margins >= target
    keeps &= np.subtract(*recall.running(features, wanted)) >= target - RECALL_SLACK
    if not keeps.any():
        return Forecast(gate, 0.0)
    last = int(np.flatnonzero(keeps)[-1])
    gate = gate._replace(bar=ranked[last][0], aim=target + float(margins[last]))
    return Forecast(gate, (last + 1) / len(mix))


class _Regression(NamedTuple):
    weights: Array
    covariance: Array

    @classmethod
    def fit(
        cls, features: Array, hits: Array, misses: Array, prior: Sequence[float]
    ) -> "_Regression":
        """By Newton's method."""
        hits, trials = hits / _DESIGN_EFFECT, (hits + misses) / _DESIGN_EFFECT
        pull = np.diag(_PRIOR_SPREADS**-2)
        fitted = cls(np.array(prior), np.linalg.inv(pull))
        for _ in range(_STEPS):
            shares = fitted.shares(features)
            gradient = features.T @ (trials * shares - hits) + pull @ (fitted.weights - prior)
            curvature = (features.T * trials * shares * (1 - shares)) @ features + pull
            covariance = np.linalg.inv(curvature)
            step = covariance @ gradient
            fitted = cls(fitted.weights - step / max(1, np.abs(step).max()), covariance)
        return fitted

    def shares(self, features: Array) -> Array:
        shares: Array = 1 / (1 + np.exp(-features @ self.weights))
        return shares

    def running(self, features: Array, trials: Array) -> tuple[Array, Array]:
        """The share of hits among the first so many documents, and its margin, for each number."""
        shares, totals = self.shares(features), np.cumsum(trials)
        slopes = np.cumsum(features.T * trials * shares * (1 - shares), axis=1) / totals
        errors = np.sqrt((self.covariance @ slopes * slopes).sum(axis=0))
        return np.cumsum(trials * shares) / totals, _MARGIN * errors
