"""The rough-set peers, in an environment of their own."""

import os
import subprocess
import tempfile
import venv
from pathlib import Path

import numpy as np
from Orange.data import Table

ENVIRONMENT = Path(__file__).parent.parent / ".peers" / "environment"
PACKAGES = "scikit-rough==0.1.3", "fuzzy-rough-learn==0.2.2", "scikit-learn==1.6.1"

_SCRIPT = """
import sys, time
import numpy as np
{}
X, y = np.load(sys.argv[1]).values()
select(X[:: len(X) // 200 + 1], y[:: len(X) // 200 + 1])
times = []
while len(times) < 3 and sum(times) < 2:
    began = time.process_time()
    found = select(X, y)
    times.append(time.process_time() - began)
print(*found, min(times))
"""
_SCIKIT_ROUGH = """
from skrough.algorithms.reducts import get_approx_reduct_greedy_heuristic as reduce
from skrough.disorder_measures import entropy
select = lambda X, y: reduce(X, y, entropy, epsilon=0.0)[0].attrs
"""
# All the weight on the least value makes its ordered average the minimum.
_FUZZY_ROUGH_LEARN = """
from frlearn.feature_preprocessors import FRFS
select = lambda X, y: FRFS(owa_weights=lambda k: np.eye(1, k)[0])(X, y).selection.nonzero()[0]
"""


def _select(definition: str, values: np.ndarray, labels: np.ndarray) -> tuple[list[int], float]:
    """Return a peer's columns, and its warm seconds of processor time from ready arrays."""
    python = ENVIRONMENT / ("Scripts" if os.name == "nt" else "bin") / "python"
    ready = ENVIRONMENT / "+".join(PACKAGES)
    if not ready.exists():
        venv.create(ENVIRONMENT, with_pip=True)
        subprocess.run([python, "-m", "pip", "install", "-qq", *PACKAGES], check=True)
        ready.touch()
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder) / "table.npz"
        script = _SCRIPT.format(definition)
        np.savez(file, values, labels.astype(np.int64))
        *columns, seconds = subprocess.check_output([python, "-c", script, file]).split()
    return list(map(int, columns)), float(seconds)


def scikit_rough(table: Table) -> tuple[int, float]:
    columns, seconds = _select(_SCIKIT_ROUGH, np.nan_to_num(table.X + 1).astype(np.int64), table.Y)
    return len(columns), seconds


def fuzzy_rough_learn(table: Table) -> tuple[list[int], float]:
    return _select(_FUZZY_ROUGH_LEARN, table.X, table.Y)
