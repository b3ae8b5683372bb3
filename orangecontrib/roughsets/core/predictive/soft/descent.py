"""A few steps of L-BFGS.

SciPy's finds as good weights, but wakes the threads of its BLAS, which then spin against the
search. On two cores a whole search took 1.5 times as long with it (benchmarks/libraries.py).
"""

from collections.abc import Callable

import numpy as np

Objective = Callable[[np.ndarray], tuple[float, np.ndarray]]

#: A step that lowers the value by less is the last.
_SETTLED = 1e-4
#: A step must bring this share of what the slope promises (Armijo). Else it is halved.
_SUFFICIENT, _HALVINGS = 1e-3, 4


def descend(objective: Objective, point: np.ndarray, steps: int) -> np.ndarray:
    """Return a point with a lower value. `objective` gives a point's value and gradient."""
    value, gradient = objective(point)
    history: list[tuple[np.ndarray, np.ndarray]] = []
    for _ in range(steps):
        step = -_scaled(gradient, history)
        for _ in range(_HALVINGS):
            new_value, new_gradient = objective(point + step)
            if new_value <= value + _SUFFICIENT * (gradient @ step):
                break
            step /= 2
        else:
            break
        change = new_gradient - gradient
        if step @ change > 1e-12:
            history.append((step, change))
        gain = value - new_value
        point, value, gradient = point + step, new_value, new_gradient
        if gain < _SETTLED:
            break
    return point


def _scaled(gradient: np.ndarray, history: list[tuple[np.ndarray, np.ndarray]]) -> np.ndarray:
    """Return the gradient times the inverse curvature that the steps so far imply."""
    if not history:
        return np.asarray(gradient / (np.linalg.norm(gradient) or 1))
    direction = gradient.astype(float)
    parts = []
    for step, change in reversed(history):
        parts.append(step @ direction / (step @ change))
        direction -= parts[-1] * change
    step, change = history[-1]
    direction *= step @ change / (change @ change)
    for (step, change), part in zip(history, reversed(parts), strict=True):
        direction += (part - change @ direction / (step @ change)) * step
    return direction
