"""No requirement of ours excludes a version that Orange's installers ship."""

import tomllib

import pytest
from packaging.requirements import Requirement

from tools.installers.__main__ import HERE, INSTALLERS, ROOT, changes


def excluded(requirements, name):
    lines = "".join((HERE / f"{part}.txt").read_text() for part in ("shared", name)).splitlines()
    pins = dict(line.strip().lower().split("==") for line in lines if "==" in line)
    return [
        wanted.name
        for wanted in map(Requirement, requirements)
        if wanted.name.lower() in pins
        and pins[wanted.name.lower()].replace("*", "99") not in wanted.specifier
    ]


@pytest.mark.parametrize("name", INSTALLERS)
def test_the_requirements_admit_the_installers_versions(name):
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    assert excluded(project["dependencies"], name) == []
    assert excluded(["chardet>=7", "numpy>=2"], name) == ["chardet"]


def test_a_changed_package_is_named():
    before = {"chardet": "5.2.0", "numpy": "2.1.3"}
    after = {"chardet": "7.8.0", "numpy": "2.1.3", "numba": "0.62"}
    assert changes(before, after) == ["chardet 5.2.0 became 7.8.0"]
