"""The examples in docs/architecture.md, applied to a copy of the package."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import orangecontrib.roughsets as rs

ROOT = Path(__file__).parent.parent
TRIAL = """
import tools.headless, pytest
from AnyQt.QtWidgets import QApplication
from Orange.data import Table
import orangecontrib.roughsets as rs
from orangecontrib.roughsets.__main__ import main
from orangecontrib.roughsets.core.predictive.soft import judges
from orangecontrib.roughsets.estimators import RoughSetSelector
from orangecontrib.roughsets.storage import recipe
from orangecontrib.roughsets.reporting.labels import describe_section
from orangecontrib.roughsets.widgets.shared.forms.reducer import ReducerForm

application, zoo = QApplication([]), Table("zoo")
form = ReducerForm({}, {})
form.set(measure="caution")
form.controls["rounds"].setValue(2)
assert not form.controls["per_class"].isEnabled() and form.controls["power"].isEnabled()
section = recipe.loads(recipe.dumps(recipe.Recipe(reducer=form.section()))).reducer
assert describe_section(section) == "Caution, at most 2 rounds"
assert rs.RoughReducer(**section).find(zoo).names == ("legs", "milk")
found = rs.RoughReducer(measure=rs.Caution()).find(zoo)
assert (found.value, found.stop_reason, found.evaluations) == (1, "goal", 0)
assert RoughSetSelector(rounds=3).fit(zoo.X, zoo.Y).get_support().sum() == 3
for bad in ({"rounds": 0}, {"measure": rs.Caution(), "per_class": True}):
    pytest.raises(ValueError, rs.RoughReducer, **bad)

judged = rs.PredictiveReducer().find(zoo).curve
judges.JUDGES.remove(judges.nearest_row)
unjudged = rs.PredictiveReducer().find(zoo).curve
assert max(judged[size].score - unjudged[size].score for size in judged) > 1e-3
main(["zoo", "--measure", "caution", "--rounds", "2"])
"""


def test_each_example_is_all_that_it_takes(tmp_path):
    package = tmp_path / "orangecontrib" / "roughsets"
    shutil.copytree(Path(rs.__file__).parent, package)
    examples = re.findall(r"```diff\n(.*?)```", (ROOT / "docs/architecture.md").read_text(), re.S)
    assert len(examples) == 5
    for example in examples:
        for part in example.split("+++ ")[1:]:
            name, *lines = part.splitlines(keepends=True)
            file = package / name.strip()
            text = file.read_text("utf-8") if file.exists() else ""
            context = "".join(line[1:] for line in lines if line.startswith(" "))
            assert text.count(context) == 1
            file.write_text(text.replace(context, "".join(line[1:] for line in lines)), "utf-8")
    environment = {**os.environ, "PYTHONPATH": os.pathsep.join(map(str, (tmp_path, ROOT)))}
    run = subprocess.run(
        [sys.executable, "-c", TRIAL], cwd=tmp_path, env=environment, capture_output=True, text=True
    )
    assert "2 of 16" in run.stdout and "1,414 cells can go." in run.stdout, run.stderr
