"""Imports point down the list in docs/architecture.md."""

import ast
import subprocess
import sys
from functools import cache
from graphlib import TopologicalSorter
from importlib.util import resolve_name
from pathlib import Path

import orangecontrib.roughsets as rs

PACKAGE = Path(rs.__file__).parent
#: From the top. A module belongs to the longest of these that it starts with.
LAYERS = [
    "widgets",
    "widgets.shared",
    "widgets.shared.base",
    "widgets.shared.forms",
    "widgets.shared.views",
    "__main__",
    "cli",
    "",
    "estimators",
    "reporting",
    "orange",
    "preparation",
    "storage",
    "results",
    "core.threeway",
    "core.audit",
    "core.explanation",
    "core.scorecard",
    "core.words",
    "core.models",
    "core.predictive",
    "core.leaks",
    "core.inference",
    "core.additive",
    "core.exact.search",
    "core.exact.measures",
    "core.exact.relations",
    "core.history",
    "core.evaluation",
    "core.data",
    "core.options",
    "core.runtime",
    "stored",
]


def depth(module):
    matches = [layer for layer in LAYERS if not layer or f"{module}.".startswith(f"{layer}.")]
    return LAYERS.index(max(matches, key=len))


@cache
def imports():
    return list(each_import())


def each_import():
    """Yield each of our modules, by its name inside the package, with each name that it imports."""
    for file in PACKAGE.rglob("*.py"):
        parts = file.relative_to(PACKAGE).with_suffix("").parts
        module, package = ".".join(parts), ".".join([rs.__name__, *parts[:-1]])
        for node in ast.walk(ast.parse(file.read_text("utf-8"))):
            if isinstance(node, ast.Import):
                yield from ((module, alias.name) for alias in node.names)
            elif isinstance(node, ast.ImportFrom):
                source = resolve_name("." * node.level + (node.module or ""), package)
                yield from ((module, f"{source}.{alias.name}") for alias in node.names)


def our_imports():
    ours = [(module, name) for module, name in imports() if name.startswith(rs.__name__)]
    assert len(ours) > 100
    return [(module, name.removeprefix(f"{rs.__name__}.")) for module, name in ours]


def test_our_imports_point_down():
    assert [(module, name) for module, name in our_imports() if depth(name) < depth(module)] == []


def test_no_imports_go_in_a_circle():
    """Also those inside functions, and those made only for types."""
    modules, order = {module for module, _ in imports()}, TopologicalSorter()
    for module, name in our_imports():
        order.add(module, name if name in modules else name.rpartition(".")[0])
    order.prepare()


def test_libraries_stay_in_their_layers():
    def users(*libraries):
        return {module for module, name in imports() if name.split(".")[0] in libraries}

    assert {module.rpartition(".")[0] for module in users("numba", "llvmlite")} == {
        "core.runtime.compiled"
    }
    assert {m.split(".")[0] for m in users("AnyQt", "pyqtgraph", "orangewidget")} == {"widgets"}
    assert not {module.split(".")[0] for module in users("Orange")} & {
        "core",
        "results",
        "estimators",
    }
    assert users("PyQt5", "PyQt6") == set()
    assert "functools.cached_property" not in {name for _, name in imports()}  # see lazy.py


def loaded_after(code):
    script = f"import sys; {code}; print(*sys.modules)"
    return set(subprocess.check_output([sys.executable, "-c", script], text=True).split())


def test_scripts_load_no_widget_and_no_numba():
    assert not loaded_after(f"import {rs.__name__}") & {"numba", f"{rs.__name__}.widgets"}


def test_the_canvas_starts_without_numba():
    names = [f"{rs.__name__}.widgets.{file.stem}" for file in PACKAGE.glob("widgets/ow*.py")]
    loaded = loaded_after(f"import {', '.join(names)}")
    assert len(names) >= 12 and loaded >= set(names) and "numba" not in loaded
