"""What was written against a release, or stored with it, still works. Never edit its files.

Everything stored opens, models predict as they did, and exact methods give the same results. A
learned method may improve, so nothing that it computes anew is compared, and neither is wording.
"""

import json
import pickle
import re
from pathlib import Path

import numpy as np
import pytest
from Orange.data import Table
from sklearn.datasets import load_iris

import orangecontrib.roughsets as rs
from orangecontrib.roughsets.estimators import PredictiveSelector
from tests.widgets.conftest import Bench

from . import breaks, objects, observe, rarities

HERE = Path(__file__).parent
RELEASES = sorted(file.parent for file in HERE.glob("*/expected.json"))
each_release = pytest.mark.parametrize("release", RELEASES, ids=lambda folder: folder.name)
pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.InconsistentVersionWarning")
#: Learned models compute in single precision, which rounds differently on other processors.
LEARNED_ROUNDING = 1e-3


def expected(release, part):
    return json.loads((release / "expected.json").read_text())[part]


def opened(file):
    return pickle.loads(file.read_bytes())


def without_removed(stored):
    if not isinstance(stored, dict):
        return stored
    return {k: without_removed(v) for k, v in stored.items() if k not in breaks.REMOVED_KEYS}


def within(found, stored):
    """Return what was found without the keys that later releases have added."""
    if isinstance(stored, dict) and isinstance(found, dict):
        return {key: within(found[key], value) for key, value in stored.items() if key in found}
    return found


def comparable(name, arguments):
    """Leave out the listed breaks, and the printed form of defaults that are objects."""
    found = []
    for argument in arguments:
        declared, _, default = argument.partition("=")
        bare = declared.lstrip("*")
        if bare in breaks.CHANGED_DEFAULTS.get(name, ()):
            found.append(declared)
        elif bare not in breaks.REMOVED_ARGUMENTS.get(name, ()):
            found.append((declared, re.sub(r"(?<=\w)\(.*\)", "(...)", default)))
    return found


@pytest.fixture(scope="module")
def surface():
    return observe.surface()


@each_release
def test_public_names_keep_their_arguments(release, surface):
    promised = expected(release, "surface")
    assert set(promised) - set(surface) <= breaks.REMOVED_NAMES
    for name in (promised.keys() & surface.keys()) - breaks.CHANGED_STEPS:
        stored = promised[name]
        assert set(comparable(name, stored)) <= set(comparable(name, surface[name])), name
        if not name.endswith((" inputs", " outputs")):  # workflows name their channels
            positional = [argument for argument in stored if not argument.startswith("*")]
            now = surface[name][: len(positional)]
            assert comparable(name, now) == comparable(name, positional), name


def test_nothing_becomes_public_unrecorded(surface):
    assert surface == expected(RELEASES[-1], "surface")
    assert observe.layouts() == expected(RELEASES[-1], "layouts")


@each_release
def test_a_workflow_opens_with_its_settings_and_results(release):
    with Bench(release / "workflow.ows") as workflow:
        assert not workflow.messages(3)
        widgets = observe.widgets(workflow)
    for title, stored in expected(release, "widgets").items():
        settings = widgets[title]["settings"]
        tables = widgets[title]["tables"]
        assert set(stored["tables"]) <= set(tables), title
        if title in breaks.TUNED:
            assert settings["reducer"]["measure"] == "prediction"
            continue
        kept = without_removed(stored["settings"])
        assert within(settings, kept) == kept, title
        if not observe.is_learned(title):
            for name, (n_rows, sums) in stored["tables"].items():
                assert tables[name][0] == n_rows, (title, name)
                assert within(tables[name][1], sums) == sums, (title, name)


@each_release
def test_a_recipe_gives_the_same_reduct(release):
    text = (release / "recipe.json").read_text()
    assert observe.reduct_by_recipe(text) == expected(release, "recipe")


@each_release
@pytest.mark.parametrize("name", ["reduced", "ensemble", "neighborhood", "rules"])
def test_a_saved_model_predicts_the_same(release, name):
    model = opened(release / f"{name}.pkcls")
    stored = expected(release, "models")[name]
    np.testing.assert_allclose(observe.predictions(model), stored, atol=2e-6)


@pytest.mark.parametrize(
    "release, name",
    [
        pytest.param(file.parent, name, id=f"{file.parent.name} {name}")
        for file in sorted(HERE.glob("*/rarities.json"))
        for name in json.loads(file.read_text())
    ],
)
def test_a_model_of_an_unusual_table_predicts_the_same(release, name):
    model = opened(release / "rarities.pickle")[name]
    stored = json.loads((release / "rarities.json").read_text())[name]
    np.testing.assert_allclose(rarities.predictions(model), stored, atol=LEARNED_ROUNDING)


@each_release
def test_every_pickled_object_does_what_it_did(release):
    items = opened(release / "objects.pickle")
    behaviors = json.loads((release / "objects.json").read_text())
    assert items.keys() == behaviors.keys()
    for name in sorted(items.keys() - breaks.TUNED):
        stored = without_removed(behaviors[name])
        found = within(objects.behavior(name, items[name]), stored)
        if isinstance(found, bool):  # a learned learner has found the plain answer, or not
            assert found, name
        elif objects.is_learned(name) and np.array(found).dtype == float:
            np.testing.assert_allclose(found, stored, atol=LEARNED_ROUNDING, err_msg=name)
        else:
            assert found == stored, name


def test_a_learner_pickled_with_the_old_defaults_keeps_them():
    stored = json.loads((HERE / "2.0" / "defaults.json").read_text())
    for name, learner in opened(HERE / "2.0" / "defaults.pickle").items():
        model = learner(Table("heart_disease")[:60])
        np.testing.assert_allclose(
            observe.predictions(model), stored[name], atol=2e-6, err_msg=name
        )


def test_what_was_pickled_with_tuning_opens_as_prediction():
    with pytest.warns(rs.RoughSetWarning, match="saved with tune=True.*opens as Prediction"):
        items = opened(HERE / "2.0" / "tuned.pickle")
    reducer = items.pop("reducer")
    assert type(reducer) is rs.PredictiveReducer
    assert vars(reducer) == vars(rs.PredictiveReducer(keep=["age"], size=3))

    selector = items.pop("selector")
    assert type(selector) is PredictiveSelector
    assert selector.get_support().tolist() == [False, False, True, True]
    assert selector.fit_transform(*load_iris(return_X_y=True)).shape == (150, 2)

    assert items["reduced learner"].reducer is items["ensemble learner"].reducer is reducer
    table = objects.table_with_a_plain_answer()
    for name, learner in items.items():
        assert (learner(table)(table) == table.Y).mean() > 0.9, name

    oldest = opened(HERE / "1.0" / "objects.pickle")["tuned reducer"]
    assert vars(oldest) == vars(rs.PredictiveReducer())
