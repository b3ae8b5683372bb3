"""The peers: scikit-rough in an environment of its own, and plain NumPy for neighborhoods."""

import os
import subprocess
import tempfile
import venv
from pathlib import Path

import numpy as np
from Orange.data import Table
from scipy.spatial.distance import cdist

ENVIRONMENT = Path(__file__).parent.parent / ".peers"
PACKAGES = "scikit-rough==0.1.3", "scikit-learn==1.6.1"

_SCRIPT = """
import sys, time
import numpy as np
from skrough.algorithms.reducts import get_approx_reduct_greedy_heuristic as reduce
from skrough.disorder_measures import entropy

X, y = np.load(sys.argv[1]).values()
reduce(X[:200], y[:200], entropy, epsilon=0.0)
times = []
while len(times) < 3 and sum(times) < 8:
    began = time.perf_counter()
    (found,) = reduce(X, y, entropy, epsilon=0.0)
    times.append(time.perf_counter() - began)
print(len(found.attrs), min(times))
"""


def scikit_rough(table: Table) -> tuple[int, float]:
    """Return the size of its reduct, and the warm seconds from ready arrays of whole numbers."""
    python = ENVIRONMENT / ("Scripts" if os.name == "nt" else "bin") / "python"
    if not (ready := ENVIRONMENT / ".ready").exists():
        venv.create(ENVIRONMENT, with_pip=True)
        subprocess.run([python, "-m", "pip", "install", "-qq", *PACKAGES], check=True)
        ready.touch()
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder) / "table.npz"
        np.savez(file, np.nan_to_num(table.X + 1).astype(np.int64), table.Y.astype(np.int64))
        size, seconds = subprocess.check_output([python, "-c", _SCRIPT, file]).split()
    return int(size), float(seconds)


def numpy_reduct(table: Table, units: np.ndarray, alpha: float) -> list[int]:
    """Search and prune under `Hybrid(alpha)` with one `cdist` per candidate, on numeric tables."""
    x, same = table.X / units, table.Y[:, None] == table.Y
    class_entropy = -np.log(same.mean(axis=1)).mean()

    def value(columns: list[int]) -> float:
        near = cdist(x[:, columns], x[:, columns], "sqeuclidean") <= 1 + 2e-9
        purity = np.count_nonzero(near & same, axis=1) / np.count_nonzero(near, axis=1)
        entropy = 1 + np.log(purity).mean() / class_entropy
        return float(alpha * np.mean(purity == 1) + (1 - alpha) * entropy)

    left = list(range(x.shape[1]))
    goal, chosen, reached = value(left) - 1e-9, list[int](), -np.inf
    while reached < goal:
        values = [value([*chosen, column]) for column in left]
        reached = max(values)
        chosen.append(left.pop(values.index(reached)))
    for column in chosen[::-1]:
        if (rest := [c for c in chosen if c != column]) and value(rest) >= goal:
            chosen = rest
    return chosen
