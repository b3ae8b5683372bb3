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
    1: ["Rough Reducer"],
    2: ["Decision Table", "Reduct Ensemble"],
    5: ["Neighborhood Granulation"],
    6: ["Reduct Explorer", "Rough Rules"],
    7: ["Three-Way Decisions"],
    8: ["Three-Way Accelerator"],
}


def shoot(workflow: Workflow, widget: Any) -> None:
    widget.resize(widget.sizeHint())
    widget.show()
    workflow.settle()
    image = widget.grab().toImage().convertToFormat(QImage.Format_RGB32)
    image.save(str(FOLDER / f"{widget.name.lower().replace(' ', '-')}.png"), quality=0)


def main() -> None:
    APPLICATION.setFont(QFont("DejaVu Sans", 9))
    FOLDER.mkdir(exist_ok=True)
    for number, titles in SHOWN.items():
        with Workflow(next(TUTORIALS.glob(f"roughsets-{number}-*.ows"))) as workflow:
            for title in titles:
                shoot(workflow, workflow[title])
    with Workflow() as workflow:
        workflow.add_file("iris")
        widget = workflow.add("Neighborhood Classifier")
        workflow.link("File", "Data", widget.name)
        shoot(workflow, widget)


if __name__ == "__main__":
    main()
