"""How well a linear classifier tells nodes' classes from their vectors."""

import numpy as np
from numpy.typing import NDArray

Matrix = NDArray[np.float64]
Examples = tuple[Matrix, NDArray[np.int64]]

PENALTIES = [1e-4, 1e-3, 1e-2, 1e-1]
STEPS = 3000


def with_ones(vectors: Matrix) -> Matrix:
    return np.hstack([vectors, np.ones((len(vectors), 1))])


def fit(examples: Examples, penalty: float) -> Matrix:
    """Logistic regression by gradient descent, for vectors of unit length."""
    inputs, labels = with_ones(examples[0]), examples[1]
    truth = np.eye(labels.max() + 1)[labels]
    weights = np.zeros((inputs.shape[1], truth.shape[1]))
    for _ in range(STEPS):
        odds = np.exp(inputs @ weights)
        errors = odds / odds.sum(axis=1, keepdims=True) - truth
        weights -= inputs.T @ errors / len(inputs) + penalty * weights
    return weights


def accuracy(weights: Matrix, examples: Examples) -> float:
    return float(((with_ones(examples[0]) @ weights).argmax(axis=1) == examples[1]).mean())


def probe_accuracy(train: Examples, validation: Examples, test: Examples) -> float:
    """The penalty is chosen on the validation examples."""
    fitted = [fit(train, penalty) for penalty in PENALTIES]
    return accuracy(max(fitted, key=lambda weights: accuracy(weights, validation)), test)
