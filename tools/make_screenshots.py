"""Takes the pictures for the help pages."""

import tools.headless  # noqa: F401

# isort: split
from pathlib import Path
from typing import Any

from AnyQt.QtGui import QFont, QImage

from .make_tutorials import FOLDER as TUTORIALS
from .workflow import APPLICATION, Workflow

FOLDER = Path(__file__).parent.parent / "orangecontrib" / "roughsets" / "help" / "images"

#: Per example workflow, the widgets to show.
SHOWN = {
    "predicting": ["Decision Table", "Rough Reducer"],
    "scorecard": ["Scorecard"],
    "cases-for-a-human": ["Three-Way Decisions"],
    "budget": ["Reduct Budget"],
    "changes": ["Reduct Check"],
    "log": ["Case History"],
    "whole-chain": ["Neighborhood Granulation", "Three-Way Accelerator", "Reduct Ensemble"],
}
#: The widgets to show on one of Orange's tables alone.
ALONE = {
    "Reduct Explorer": "zoo",
    "Rough Rules": "heart_disease",
    "Neighborhood Classifier": "heart_disease",
}
#: The tab to show, where it is not the one that is open.
TABS = {"Scorecard": 0, "Reduct Check": 1}


def shoot(workflow: Workflow, widget: Any) -> None:
    widget.resize(widget.sizeHint())
    if widget.name in TABS:
        widget.tabs.setCurrentIndex(TABS[widget.name])
    widget.show()
    workflow.settle()
    image = widget.grab().toImage().convertToFormat(QImage.Format_RGB32)
    image.save(str(FOLDER / f"{widget.name.lower().replace(' ', '-')}.png"), quality=0)


def main() -> None:
    APPLICATION.setFont(QFont("DejaVu Sans", 9))
    FOLDER.mkdir(exist_ok=True)
    for name, titles in SHOWN.items():
        with Workflow(next(TUTORIALS.glob(f"roughsets-*-{name}.ows"))) as workflow:
            for title in titles:
                shoot(workflow, workflow[title])
    for name, table in ALONE.items():
        with Workflow() as workflow:
            workflow.add_file(table)
            widget = workflow.add(name)
            workflow.link("File", "Data", name)
            if name == "Neighborhood Classifier":
                workflow.link("File", "Data", name, "Test Data")
            shoot(workflow, widget)


if __name__ == "__main__":
    main()
