"""Opens the first example workflow in Orange or, with no screen, executes it and prints results."""

import os
import subprocess
import sys
import warnings
from pathlib import Path

TUTORIAL = Path(__file__).parent.parent / "tutorials" / "roughsets-01-predicting.ows"


def has_screen() -> bool:
    if os.environ.get("QT_QPA_PLATFORM") == "offscreen":
        return False
    return sys.platform != "linux" or any(map(os.environ.get, ("DISPLAY", "WAYLAND_DISPLAY")))


def print_results() -> None:
    import tools.headless  # noqa: F401

    # isort: split
    from .workflow import Workflow

    print(f"There is no screen, so {TUTORIAL.name} runs without one.\n", flush=True)
    warnings.simplefilter("ignore")  # the widgets show those that matter
    with Workflow(TUTORIAL) as workflow:
        reducer = workflow["Rough Reducer"]
        print(reducer.headline.text())
        found = reducer.result.reduct
        for name, verdict in found.verdicts.items():
            print(f"  {verdict:13}{name:18}{found.reasons[name]}")
        print(*found.warnings, reducer.check.verdict, sep="\n")


if __name__ == "__main__":
    if has_screen():
        sys.exit(subprocess.call([sys.executable, "-m", "Orange.canvas", "--no-welcome", TUTORIAL]))
    print_results()
