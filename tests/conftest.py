import gc
import json
from functools import cache
from pathlib import Path

import pytest

import tools.headless  # noqa: F401


def pytest_addoption(parser):
    parser.addoption("--reference", help="a folder with data/, samples/ and answers.json")


class Reference:
    """Public tables and right answers that are not part of the project."""

    def __init__(self, folder):
        from Orange.data import Table

        self.folder = folder
        self.answers = json.loads((folder / "answers.json").read_text())
        self.table = cache(lambda name: Table(str(folder / "data" / f"{name}.tab.gz")))

    def sample(self, name):
        return next((self.folder / "samples").glob(f"{name}.*"))


@pytest.fixture(scope="session")
def reference(request):
    if not (folder := request.config.getoption("--reference")):
        pytest.skip("needs the reference folder: make test REFERENCE=folder")
    return Reference(Path(folder).resolve())


def pytest_collection_finish():
    """Spare the garbage collector the imported modules, which take it a third of a second."""
    gc.freeze()
