"""What was written against a release, or stored with it, still works. Never edit its folder."""

import json
import pickle
from pathlib import Path

import numpy as np
import pytest

from tools.workflow import Workflow

from . import objects, observe

RELEASES = sorted(file.parent for file in Path(__file__).parent.glob("*/expected.json"))
each_release = pytest.mark.parametrize("release", RELEASES, ids=lambda folder: folder.name)


def expected(release, part):
    return json.loads((release / "expected.json").read_text())[part]


def within(found, stored):
    """Return what was found without the keys that later releases have added."""
    if isinstance(stored, dict):
        return {key: within(found[key], value) for key, value in stored.items()}
    return found


@pytest.fixture(scope="module")
def surface():
    return observe.surface()


@each_release
def test_public_names_keep_their_arguments(release, surface):
    for name, stored in expected(release, "surface").items():
        positional = [argument for argument in stored if not argument.startswith("*")]
        is_ordered = not name.endswith((" inputs", " outputs"))  # workflows name their channels
        assert surface[name][: len(positional)] == positional or not is_ordered, name
        assert set(stored) <= set(surface[name]), name


def test_nothing_becomes_public_unrecorded(surface):
    assert surface == expected(RELEASES[-1], "surface")


@each_release
def test_a_workflow_opens_with_its_settings_and_results(release):
    stored = expected(release, "widgets")
    with Workflow(release / "workflow.ows") as workflow:
        assert not workflow.messages(3)
        assert within(observe.widgets(workflow), stored) == stored


@each_release
def test_a_recipe_gives_the_same_reduct(release):
    text = (release / "recipe.json").read_text()
    assert observe.reduct_by_recipe(text) == expected(release, "recipe")


@each_release
@pytest.mark.parametrize("name", ["reduced", "ensemble", "neighborhood", "rules"])
def test_a_saved_model_predicts_the_same(release, name):
    model = pickle.loads((release / f"{name}.pkcls").read_bytes())
    stored = expected(release, "models")[name]
    np.testing.assert_allclose(observe.predictions(model), stored, atol=2e-6)


@each_release
@pytest.mark.filterwarnings("ignore::sklearn.exceptions.InconsistentVersionWarning")
def test_every_pickled_object_does_what_it_did(release):
    opened = pickle.loads((release / "objects.pickle").read_bytes())
    stored = json.loads((release / "objects.json").read_text())
    assert opened.keys() == stored.keys()
    for name, item in opened.items():
        found = within(objects.behavior(name, item), stored[name])
        if (
            name.startswith("learned")
            and isinstance(found, list)
            and np.array(found).dtype == float
        ):
            np.testing.assert_allclose(found, stored[name], atol=1e-3, err_msg=name)
        else:
            assert found == stored[name], name
