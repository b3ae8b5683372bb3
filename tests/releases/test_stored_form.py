"""A pickle names one function of ours, so that everything else can move."""

import ast
import copy
import dataclasses
import io
import pickle
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from Orange.data import Table

import orangecontrib.roughsets as rs
from orangecontrib.roughsets import stored
from orangecontrib.roughsets.core.exact.relations import space
from orangecontrib.roughsets.storage import releases

from . import objects, rarities

PACKAGE = Path(rs.__file__).parent
FILES = sorted(
    [*Path(__file__).parent.glob("*/*.pickle"), *Path(__file__).parent.glob("*/*.pkcls")]
)
ALLOWED = {(stored.__name__, "restore"), (rs.__name__, "RoughSetWarning")}
pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.InconsistentVersionWarning")


class Reader(pickle.Unpickler):
    """It notes the names of ours that a pickle asks for."""

    def __init__(self, pickled):
        super().__init__(io.BytesIO(pickled))
        self.names = set()
        self.load()

    def find_class(self, module, name):
        if module.startswith(rs.__name__):
            self.names.add((module, name))
        return super().find_class(module, name)


def inner_names(items):
    found = {name: Reader(pickle.dumps(item)).names - ALLOWED for name, item in items.items()}
    return {name: names for name, names in found.items() if names}


def test_nothing_saved_now_names_an_inner_class():
    items = objects.build() | rarities.models()
    assert inner_names(items) == {}
    assert Reader(pickle.dumps(items)).names == ALLOWED


@pytest.mark.parametrize("file", FILES, ids=lambda file: f"{file.parent.name}/{file.name}")
def test_an_old_pickle_opens_as_live_objects(file):
    content = pickle.loads(file.read_bytes())
    assert Reader(pickle.dumps(content)).names <= ALLOWED


@pytest.mark.parametrize("file", FILES, ids=lambda file: f"{file.parent.name}/{file.name}")
def test_upgrades_leave_no_field_over_and_none_to_a_default(file, monkeypatch):
    build = stored._built

    def checked(cls, saved):
        if dataclasses.is_dataclass(cls):
            fields = {field.name for field in dataclasses.fields(cls) if field.init}
            known = {field.name for field in dataclasses.fields(cls)} | set(dir(cls))
            fitted = {name for name in saved if name.strip("_") != name}
            assert fields - set(saved) == set(), f"{cls.__name__} lacks these"
            assert set(saved) - known - fitted == set(), f"{cls.__name__} has no such fields"
        return build(cls, saved)

    monkeypatch.setattr(stored, "_built", checked)
    pickle.loads(file.read_bytes())


def test_the_fixtures_hold_every_class_that_old_pickles_can_name():
    named = {name for file in FILES for _, name in Reader(file.read_bytes()).names}
    assert set(releases.OLD_CLASSES) <= named


def test_no_live_module_has_a_retired_name():
    live = {
        ".".join(file.relative_to(PACKAGE).with_suffix("").parts).removesuffix(".__init__")
        for file in PACKAGE.rglob("*.py")
    }
    assert "core.exact" in live
    assert not live & releases.RETIRED_MODULES


def test_importing_the_package_makes_every_kind_known():
    declared = {
        node.args[0].value
        for file in PACKAGE.rglob("*.py")
        for node in ast.walk(ast.parse(file.read_text("utf-8")))
        if isinstance(node, ast.Call) and getattr(node.func, "id", "") == "stored"
    }
    script = f"from {stored.__name__} import KINDS; print(*KINDS, sep='\\n')"
    known = subprocess.check_output([sys.executable, "-c", script], text=True).splitlines()
    assert declared == set(known)


@pytest.mark.parametrize("kind, version", [("hybrid", 99), ("a kind of the future", 1)])
def test_a_file_from_a_newer_version_says_so(kind, version):
    class Newer:
        def __reduce__(self):
            return stored.restore, (kind, version, {})

    with pytest.raises(ValueError, match="newer version of Orange3-RoughSets. Update the add-on"):
        pickle.loads(pickle.dumps(Newer()))


class OwnReducer(rs.RoughReducer):
    pass


def test_a_users_subclass_stays_itself():
    for again in (copy.deepcopy, lambda item: pickle.loads(pickle.dumps(item))):
        reducer = again(OwnReducer(max_attributes=2))
        assert (type(reducer), reducer.max_attributes) == (OwnReducer, 2)


def test_a_neighborhood_model_holds_its_cuts(monkeypatch):
    iris = Table("iris")
    model = rs.NeighborhoodLearner(granulation=rs.Granulation(bins="discernibility"))(iris)
    before = model(iris, model.Probs)
    monkeypatch.setattr(space, "find_cuts", None)
    again = pickle.loads(pickle.dumps(model))
    np.testing.assert_allclose(again(iris, model.Probs), before, atol=1e-12)
