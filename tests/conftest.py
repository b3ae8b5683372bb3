import json
from functools import cache
from pathlib import Path

import pytest

import tools.headless  # noqa: F401

# isort: split
import orangecontrib.roughsets as rs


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


@pytest.fixture(autouse=True)
def checks_wait_for_a_click(request, monkeypatch):
    """A widget's check is ten more searches, so only the tests that are marked start it unasked."""
    if not request.node.get_closest_marker("checked"):
        monkeypatch.setattr(f"{rs.__name__}.widgets.shared.searching.CHEAP_ROWS", 0)
        monkeypatch.setattr(f"{rs.__name__}.widgets.shared.searching._CHEAP_EXACT_ROWS", 0)
        monkeypatch.setattr(f"{rs.__name__}.widgets.owreductensemble.TESTED_ROWS", 0)
        monkeypatch.setattr(f"{rs.__name__}.orange.evaluation.budget.FOLDS", 2)
