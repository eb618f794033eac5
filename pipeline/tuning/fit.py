"""Fitting a softmax regression, and measuring how well its chances hold."""

import itertools
from collections.abc import Sequence

import numpy as np

from ..ask.weights import Regression, Signals
from .reports import Band

_NEWTON_STEPS = 25
_HELD_BACK = 10
_BANDS = (0.0, 0.6, 0.8, 0.9, 0.97, 1.0)


def fit(samples: Sequence[tuple[Signals, str]], answers: Sequence[str], penalty: float = 2.0) -> Regression:
    """Newton's method on standardised signals, with a ridge penalty. It is too small to need scikit-learn."""
    names = list(samples[0][0])
    raw = np.array([[signals[name] for name in names] for signals, _ in samples])
    centre, spread = raw.mean(axis=0), np.maximum(raw.std(axis=0), 0.1)
    x = np.c_[(raw - centre) / spread, np.ones(len(raw))]
    y = np.array([[answer == each for each in answers] for _, answer in samples], float)
    slopes = np.zeros((x.shape[1], len(answers)))
    # Beside a trained encoder, word features mostly fit noise in its few errors, so they are held back more.
    trained = any(name.startswith("opinion_") for name in names)
    held_back = [trained and not name.startswith(("opinion_", "vote_")) for name in names]
    ridge = np.repeat([penalty * (_HELD_BACK if held else 1) for held in held_back] + [0.01], len(answers))
    for step in range(_NEWTON_STEPS):
        scores = x @ slopes
        p = np.exp(scores - np.logaddexp.reduce(scores, axis=1, keepdims=True))
        gradient = (x.T @ (p - y)).ravel() + ridge * slopes.ravel()
        curvature = p[:, :, None] * (np.eye(len(answers)) - p[:, None, :])
        hessian = np.einsum("ni,nj,nab->iajb", x, x, curvature, optimize=True).reshape(slopes.size, -1) + np.diag(ridge)
        slopes -= min(1.0, 0.3 + step / 10) * np.linalg.solve(hessian, gradient).reshape(slopes.shape)
    plain = slopes[:-1] / spread[:, None]
    bias = slopes[-1] - centre @ plain
    return Regression(list(answers), bias.round(4).tolist(), dict(zip(names, plain.round(4).tolist(), strict=True)))


def reliability(outcomes: Sequence[tuple[float, bool]]) -> tuple[Band, ...]:
    bands = []
    for low, high in itertools.pairwise(_BANDS):
        inside = [outcome for outcome in outcomes if low < outcome[0] <= high]
        if inside:
            confidence, accuracy = np.mean(inside, axis=0).round(3).tolist()
            bands.append(Band(low, high, len(inside), confidence, accuracy))
    return tuple(bands)
