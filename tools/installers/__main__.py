"""Tests the add-on with the libraries of Orange's installers for Windows and for macOS.

It builds an environment for each, and checks that installing the add-on changes no package there.
Each of them, and the environment that runs this, then saves every kind of model and opens those of
the others. Last, the tests run in both. Further arguments go to pytest.
"""

import argparse
import json
import os
import subprocess
import sys
from pathlib import Path

HERE = Path(__file__).parent
ROOT = HERE.parent.parent
INSTALLERS = ("windows", "macos")
STEPS = ("install", "exchange", "suite")


def run(*command: str | Path) -> bool:
    environment = os.environ | {"OMP_NUM_THREADS": "1"}
    return subprocess.call(command, cwd=ROOT, env=environment) == 0


def pip_install(python: Path, *arguments: str | Path) -> None:
    if not run(python, "-m", "pip", "install", "--quiet", *arguments):
        sys.exit(f"pip failed in {python.parent.parent}.")


def versions(python: Path) -> dict[str, str]:
    command = [str(python), "-m", "pip", "list", "--format=json", "--exclude-editable"]
    return {item["name"]: item["version"] for item in json.loads(subprocess.check_output(command))}


def changes(before: dict[str, str], after: dict[str, str]) -> list[str]:
    return [
        f"{name} {version} became {after.get(name, 'absent')}"
        for name, version in before.items()
        if after.get(name) != version
    ]


def install(name: str, python: Path, base_python: str) -> bool:
    """Install Orange as its installer would, and then the add-on as a user would."""
    if not python.exists() and not run(base_python, "-m", "venv", python.parent.parent):
        sys.exit(f"{base_python} could not make an environment. Give Python 3.12 as --python.")
    pip_install(python, "--requirement", HERE / f"{name}.txt")
    before = versions(python)
    pip_install(python, "--editable", ROOT)
    changed = changes(before, versions(python))
    print(f"{name}: {len(changed)} of {len(before)} packages changed.", *changed, sep="\n  ")
    pip_install(python, "--constraint", HERE / f"{name}.txt", "--editable", f"{ROOT}[dask,dev]")
    return not changed


def exchange(pythons: dict[str, Path], folder: Path) -> bool:
    module = "tests.portability.exchange"
    files = [folder / f"{name}.pickle" for name in pythons]
    savers = zip(pythons.values(), files, strict=True)
    if not all(run(python, "-m", module, "save", file) for python, file in savers):
        return False
    opened = []
    for name, python in pythons.items():
        print(f"Opened with the libraries of {name}:", flush=True)
        others = [file for file in files if file.stem != name]
        opened.append(run(python, "-m", module, "open", *others))
    return all(opened)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument("folder", type=Path, help="where the environments are made and kept")
    parser.add_argument("--python", default="python3.12", help="the installers have Python 3.12")
    parser.add_argument("--step", action="append", choices=STEPS, help="by default all")
    options, for_pytest = parser.parse_known_args()
    steps = options.step or STEPS
    folder = options.folder.absolute()
    pythons = {name: folder / name / "bin" / "python" for name in INSTALLERS}

    passed = {}
    if "install" in steps:
        for name, python in pythons.items():
            passed[f"install, {name}"] = install(name, python, options.python)
    if "exchange" in steps:
        passed["exchange"] = exchange(pythons | {"newest": Path(sys.executable)}, folder)
    if "suite" in steps:
        pytest = "-m", "pytest", "-n", "auto", "--maxprocesses=4", "--dist=worksteal"
        for name, python in pythons.items():
            passed[f"suite, {name}"] = run(python, *pytest, *for_pytest)
    for step, has_passed in passed.items():
        print(f"{step}: {'passed' if has_passed else 'FAILED'}")
    return not all(passed.values())


if __name__ == "__main__":
    sys.exit(main())
