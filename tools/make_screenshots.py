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
    "predicting": ["Decision Table"],
    "number": ["Rough Reducer"],
    "budget": ["Reduct Budget"],
    "core-and-rules": ["Reduct Explorer", "Few rules"],
    "cases-for-a-human": ["Three-Way Decisions"],
    "boundary": ["Neighborhood Granulation"],
    "wide-data": ["Three-Way Accelerator"],
}
#: The widgets to show on a table alone, with their settings.
ALONE: dict[str, dict[str, Any]] = {
    "Neighborhood Classifier": {"neighborhoods": {"mode": "learned"}},
    "Reduct Ensemble": {},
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
    for name, titles in SHOWN.items():
        with Workflow(next(TUTORIALS.glob(f"roughsets-*-{name}.ows"))) as workflow:
            for title in titles:
                shoot(workflow, workflow[title])
    for name, settings in ALONE.items():
        with Workflow() as workflow:
            workflow.add_file("heart_disease")
            widget = workflow.add(name, **settings)
            workflow.link("File", "Data", name)
            shoot(workflow, widget)


if __name__ == "__main__":
    main()
