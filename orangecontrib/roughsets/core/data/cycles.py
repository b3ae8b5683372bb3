"""The parts of a date, some of which wrap around."""

import numpy as np

HOUR = "hour"
WEEKDAY = "weekday"
DAY_OF_MONTH = "day of the month"
TIME_OF_YEAR = "time of year"
#: The values of the parts that wrap around. They are categories, so that any run of them can join.
CYCLES = {
    HOUR: tuple(f"{hour:02}:00" for hour in range(24)),
    WEEKDAY: ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday"),
    TIME_OF_YEAR: (
        *("January", "February", "March", "April", "May", "June", "July", "August"),
        *("September", "October", "November", "December"),
    ),
}


def best_arc(gains: np.ndarray) -> np.ndarray:
    """Return the run round a cycle whose values gain most in sum, as a mask. It is never all."""
    size = len(gains)
    steps = (np.arange(size) - np.arange(size)[:, None]) % size  # from each start
    arcs = (steps[:, None, :] < np.arange(1, size)[:, None]).reshape(-1, size)
    return np.asarray(arcs[(arcs @ gains).argmax()])
