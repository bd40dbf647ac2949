"""Scores into chances."""

import numpy as np

from hubwalk.classifiers.space import Floats

_MOST_STEPS = 30
_LONGEST_STEP = 2.0  # in log-odds; Newton's method overshoots where the chances are near 0 or 1


def expit(log_odds: Floats) -> Floats:
    """As scipy.special's, which takes longer to import than a small crawl's models to fit."""
    chances: Floats = 0.5 + 0.5 * np.tanh(log_odds / 2)
    return chances


def logistic_fit(features: Floats, chances: Floats, prior: Floats, firmness: Floats) -> Floats:
    """Logistic regression to soft labels, each weight held to its prior with this precision."""
    weights = prior.astype(np.float64)
    for _ in range(_MOST_STEPS if len(features) else 0):
        fitted = expit(features @ weights)
        curvature = (features.T * (fitted * (1 - fitted))) @ features + np.diag(firmness)
        slope = features.T @ (fitted - chances) + firmness * (weights - prior)
        step = np.linalg.solve(curvature, slope)
        length = float(np.abs(features @ step).mean())
        weights -= step / max(1.0, length / _LONGEST_STEP)
        if length < 0.01:
            break
    return weights
