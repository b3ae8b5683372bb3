"""Imports point down the list in docs/architecture.md."""

import ast
import subprocess
import sys
from importlib.util import resolve_name
from pathlib import Path

import orangecontrib.roughsets as rs

PACKAGE = Path(rs.__file__).parent
#: From the top. A module belongs to the longest of these that it starts with.
LAYERS = [
    ["widgets"],
    ["widgets.shared"],
    ["__main__"],
    [""],
    ["estimators"],
    ["scripting"],
    ["core"],
    ["core.measures", "core.losses"],
    ["core.counting"],
    ["core.space", "core.system", "core.granulation", "core.checks"],
]


def depth(module):
    matches = [
        (len(prefix), i)
        for i, layer in enumerate(LAYERS)
        for prefix in layer
        if not prefix or f"{module}.".startswith(f"{prefix}.")
    ]
    return max(matches)[1]


def imports():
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


def test_our_imports_point_down():
    ours = [
        (module, name.removeprefix(f"{rs.__name__}."))
        for module, name in imports()
        if name.startswith(rs.__name__)
    ]
    assert len(ours) > 100
    assert [(module, name) for module, name in ours if depth(name) < depth(module)] == []


def test_libraries_stay_in_their_layers():
    def users(*libraries):
        found = (module for module, name in imports() if name.split(".")[0] in libraries)
        return {LAYERS[depth(module)][0] for module in found}

    assert users("numba", "llvmlite") == {"core.counting"}
    assert users("AnyQt", "pyqtgraph", "orangewidget") == {"widgets", "widgets.shared"}
    assert users("Orange") == {"widgets", "widgets.shared", "__main__", "scripting"}
    assert users("PyQt5", "PyQt6") == set()


def loaded_after(code):
    script = f"import sys; {code}; print(*sys.modules)"
    return set(subprocess.check_output([sys.executable, "-c", script], text=True).split())


def test_scripts_load_no_widget_and_no_numba():
    assert not loaded_after(f"import {rs.__name__}") & {"numba", f"{rs.__name__}.widgets"}


def test_the_canvas_starts_without_numba():
    names = [f"{rs.__name__}.widgets.{file.stem}" for file in PACKAGE.glob("widgets/ow*.py")]
    loaded = loaded_after(f"import {', '.join(names)}")
    assert len(names) == 9 and loaded >= set(names) and "numba" not in loaded
