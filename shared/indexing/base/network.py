"""A small neural network that corrects a prior guess at each candidate's log-odds.

It starts as no correction and takes steps in proportion to its data, so a corpus of ten documents
leaves the prior almost alone and one of thousands overrules it.
"""

from dataclasses import dataclass
from typing import Annotated, NamedTuple, Self

import numpy as np

from temos.shared.arrays.types import Array, Floats

WIDTHS = 64, 32
EPOCHS = 12
ROWS_PER_STEP = 512
LEAST_DRAWN, DRAWN_PER_CHANCE = 0.15, 10
"""A wrong candidate is drawn in proportion to its prior probability, but at least so often."""
MEAN_RATE, SQUARE_RATE = 0.1, 0.01
"""These are 1 - beta1 and 1 - beta2 of Adam."""
LEAST_DEVIATION = 0.01


class Schedule(NamedTuple):
    most_steps: int = 4000
    rate: float = 0.004
    decay: float = 0.15


UNHURRIED = Schedule()


def sigmoid(logits: Floats) -> Floats:
    return (0.5 + 0.5 * np.tanh(logits / 2)).astype(np.float32, copy=False)


@dataclass(frozen=True)
class Network:
    scaling: Annotated[Floats, "4 features"]
    """Each feature's least and greatest value in training, its mean, and 1 / its deviation."""
    layers: Annotated[list[Floats], "* *"]
    """Each layer has its biases as the last row."""

    def corrections(self, features: Floats) -> Floats:
        """Give what to add to the log-odds, from documents x candidates x features.

        Each document is its own matrix product, so not even rounding depends on the batch.
        """
        return self._activations(self._scaled(features))[-1][..., 0]

    def _scaled(self, features: Floats) -> Floats:
        least, greatest, mean, scale = self.scaling
        scaled: Floats = np.maximum(features, least)
        np.minimum(scaled, greatest, out=scaled)
        scaled -= mean
        scaled *= scale
        return scaled

    def _activations(self, inputs: Floats) -> list[Floats]:
        activations = [inputs]
        for layer in self.layers:
            outputs = activations[-1] @ layer[:-1]
            outputs += layer[-1]
            if layer is not self.layers[-1]:
                np.maximum(outputs, 0, out=outputs)
            activations.append(outputs)
        return activations

    def _gradients(
        self, inputs: Floats, prior: Floats, truth: Array, weights: Floats
    ) -> list[Floats]:
        *activations, outputs = self._activations(inputs)
        errors = ((sigmoid(outputs[:, 0] + prior) - truth) * weights)[:, None]
        gradients = []
        for layer, below in zip(self.layers[::-1], activations[::-1], strict=True):
            gradients.append(np.vstack([below.T @ errors, errors.sum(axis=0)]))
            if below is not inputs:
                errors = np.dot(errors, layer[:-1].T)
                errors *= below > 0
        return gradients[::-1]

    @classmethod
    def fit(
        cls,
        features: Floats,
        prior: Floats,
        truth: Array,
        weights: Floats,
        schedule: Schedule = UNHURRIED,
    ) -> Self:
        """Minimise the weighted log loss with AdamW. Arrays start documents x candidates."""
        random, (most_steps, first_rate, decay) = np.random.default_rng(0), schedule
        # Most candidates are plainly wrong, and a few of those can stand for the rest.
        chances = np.maximum(np.clip(DRAWN_PER_CHANCE * sigmoid(prior), LEAST_DRAWN, 1), truth)
        kept = (random.random(prior.shape) < chances) & (weights > 0)
        features, prior, truth = features[kept], prior[kept], truth[kept]
        weights = (weights / chances)[kept].astype(np.float32)
        network = cls(_scaling(features), _first_layers(features.shape[-1], random))
        inputs = network._scaled(features)
        means = [np.zeros_like(layer) for layer in network.layers]
        squares = [np.zeros_like(layer) for layer in network.layers]
        order = np.concatenate([random.permutation(len(inputs)) for _ in range(EPOCHS)])
        steps = min(len(order) // ROWS_PER_STEP, most_steps)
        for step in range(steps):
            drawn = order[step * ROWS_PER_STEP :][:ROWS_PER_STEP]
            gradients = network._gradients(
                inputs[drawn], prior[drawn], truth[drawn], weights[drawn]
            )
            rate = first_rate * (1 - step / steps)
            unbiased = (1 - (1 - SQUARE_RATE) ** (step + 1)) ** 0.5
            for layer, gradient, mean, square in zip(
                network.layers, gradients, means, squares, strict=True
            ):
                mean += MEAN_RATE * (gradient - mean)
                square += SQUARE_RATE * (gradient**2 + 1e-12 - square)
                layer -= rate * (unbiased * mean / (np.sqrt(square) + 1e-6) + decay * layer)
        return network


def _scaling(rows: Floats) -> Floats:
    if not len(rows):
        return np.zeros((4, rows.shape[-1]), np.float32)
    scale = 1 / (rows.std(axis=0) + LEAST_DEVIATION)
    return np.array([rows.min(axis=0), rows.max(axis=0), rows.mean(axis=0), scale], np.float32)


def _first_layers(features: int, random: np.random.Generator) -> list[Floats]:
    hidden = [
        random.normal(0, inputs**-0.5, (inputs + 1, outputs)).astype(np.float32)
        for inputs, outputs in zip((features, *WIDTHS), WIDTHS, strict=False)
    ]
    return [*hidden, np.zeros((WIDTHS[-1] + 1, 1), np.float32)]
