"""Who is a row's neighbor? One folder for each kind, with its kernels.

Modules with kernels load numba, so the rest of the core imports them only where it counts.
"""

import sys


def is_loaded() -> bool:
    """Tell whether this process has begun to load the kernels, which may mean compiling them."""
    return "numba" in sys.modules
