"""Writes the example workflows. Saved from the canvas, they would open with a security question."""

import tools.headless  # noqa: F401

# isort: split
from collections.abc import Callable
from pathlib import Path
from typing import Any

from orangecanvas.scheme import SchemeTextAnnotation

from orangecontrib.roughsets.scripting.choices import Choices

from .workflow import Workflow

FOLDER = Path(__file__).parent.parent / "tutorials"
SCORE = "Test and Score"
_STEP_X, _STEP_Y = 165, 125


class Lesson(Workflow):
    """A workflow laid out on a grid of columns and rows."""

    def start(self, table: str, x: float, y: float) -> None:
        self.add_file(table)
        self.node("File").position = (x * _STEP_X + 60, y * _STEP_Y + 150)

    def put(self, name: str, x: float, y: float, title: str = "", **settings: Any) -> Any:
        widget = self.add(name, title, **settings)
        self.node(title or name).position = (x * _STEP_X + 60, y * _STEP_Y + 150)
        return widget

    def chain(self, *titles: str) -> None:
        for source, sink in zip(titles, titles[1:], strict=False):
            self.link(source, "Data", sink)

    def score(self, x: float, y: float, data: str, *learners: str) -> None:
        self.put(SCORE, x, y)
        self.chain(data, SCORE)
        for learner in learners:
            self.link(learner, "Learner", SCORE)

    def note(self, x: float, y: float, text: str, width: float = 1.4) -> None:
        """Add text whose top left corner is near a place on the grid."""
        height = 19 * (len(text) * 7.6 // (width * _STEP_X) + 2)
        box = (x * _STEP_X + 5, y * _STEP_Y + 120, width * _STEP_X, height)
        self.scheme.add_annotation(SchemeTextAnnotation(box, text, font={"size": 13}))


def first_reduct(lesson: Lesson) -> None:
    """Your first reduct

    Which columns tell ill patients from healthy ones, and what is lost without the others?
    """
    lesson.start("heart_disease", 0, 1)
    lesson.put("Naive Bayes", 0, 2.1)
    lesson.put("Rough Reducer", 1.7, 0.3)
    lesson.put("Data Table", 3.4, 0.3)
    lesson.chain("File", "Rough Reducer")
    lesson.link("Naive Bayes", "Learner", "Rough Reducer")
    lesson.link("Rough Reducer", "Reduced Data", "Data Table", "Data")
    lesson.score(3.4, 1.7, "File", "Naive Bayes", "Rough Reducer")
    lesson.note(0, -0.2, "303 patients, 13 columns. Open File to use a table of your own.", 1.1)
    lesson.note(
        1.2, -0.8,
        "1. Open Rough Reducer. It lists a reduct: columns that tell the classes apart as well "
        "as all of them. Then tick “Best for prediction” for a shorter list that does better "
        "on unseen rows.", 2.2,
    )  # fmt: skip
    lesson.note(4.05, 0.3, "2. The table with only those columns.")
    lesson.note(
        4.05, 1.6,
        "3. Naive Bayes with all columns and on a reduct. The reduct is found anew in each fold, "
        "so the score is honest.",
    )  # fmt: skip


def whole_chain(lesson: Lesson) -> None:
    """From a table to a model

    The five main widgets in a row. Each passes its settings on with the data.
    """
    titles = (
        "Decision Table", "Neighborhood Granulation", "Rough Reducer", "Three-Way Accelerator",
        "Reduct Ensemble",
    )  # fmt: skip
    notes = (
        "Which column is the decision? Is the table sound?",
        "When are two rows alike? Drag the radius.",
        "Which columns are enough, and by what measure?",
        "The same search, skipping weak columns.",
        "100 reducts, a tree on each, and a vote.",
    )
    lesson.start("heart_disease", 0, 0.2)
    for x, (title, note) in enumerate(zip(titles, notes, strict=True), 1):
        lesson.put(title, x, 0.2)
        lesson.note(x - 0.05, -0.55, note, 0.9)
    lesson.chain("File", *titles)
    lesson.put("Tree", 4, 2.2)
    lesson.score(5.4, 1.7, "Decision Table", "Tree", "Reduct Ensemble")
    lesson.note(
        0.5, 1.7,
        "Test and Score gets the whole table and an unfitted learner, so that nothing is learnt "
        "from the test rows. Change the radius or the measure, and the score follows.", 2.6,
    )  # fmt: skip


def measures(lesson: Lesson) -> None:
    """Comparing measures

    A measure says what “as well as all columns” means. Measures may choose different columns.
    """
    names = "Dependency", "Entropy", "Discernibility"
    lesson.start("heart_disease", 0, 2.8)
    for y, name in enumerate(names):
        reducer = {"measure": name.lower(), "max_attributes": 4}
        lesson.put("Rough Reducer", 1.7, y - 0.2, name, reducer=reducer)
        lesson.chain("File", name)
    lesson.score(3.4, 2.8, "File", *names)
    lesson.note(
        2.3, -0.6,
        "Each reducer may keep four columns. Dependency counts rows that are certain, Entropy "
        "also values rows that are nearly certain, and Discernibility counts pairs told apart.",
        2.6,
    )  # fmt: skip
    lesson.note(4.05, 2.9, "One line for each measure.")


def evaluation(lesson: Lesson) -> None:
    """The wrong and the right way to evaluate

    The classes are shuffled, so no honest score can beat guessing. The wrong way does.
    """
    lesson.start("brown-selected", 0, 1)
    lesson.put("Data Sampler", 0.9, 1, sampling_type=1, sampleSizeNumber=40, use_seed=True)
    lesson.put("Randomize", 1.9, 1, shuffle_class=True, scope_prop=100, random_seed=True)
    lesson.put("kNN", 1.9, 0)
    lesson.put("Rough Reducer", 3.1, 1)
    lesson.put(SCORE, 4.4, 0, "Wrong")
    lesson.put(SCORE, 4.4, 2, "Right")
    lesson.chain("File", "Data Sampler")
    lesson.link("Data Sampler", "Data Sample", "Randomize", "Data")
    lesson.chain("Randomize", "Rough Reducer")
    lesson.chain("Randomize", "Right")
    for sink in ("Rough Reducer", "Wrong"):
        lesson.link("kNN", "Learner", sink)
    lesson.link("Rough Reducer", "Reduced Data", "Wrong", "Data")
    lesson.link("Rough Reducer", "Learner", "Right")
    lesson.note(0, 1.8, "40 rows, 79 columns and shuffled classes: there is nothing to find.", 1.8)
    lesson.note(
        5.0, -0.1,
        "The columns were chosen with all rows in view, the test rows too. The AUC is above "
        "0.5, though there is nothing to find.", 1.3,
    )  # fmt: skip
    lesson.note(
        5.0, 2, "The Learner output reduces inside each fold. The AUC tells the truth.", 1.3
    )


def boundary(lesson: Lesson) -> None:
    """Boundary cases

    See the rows that cannot be told from another class.
    """
    granulation = "Neighborhood Granulation"
    lesson.start("iris", 0, 1)
    lesson.put(
        granulation, 1.4, 1, granulation={"radius": 0.6}, selection=["Iris-virginica", "boundary"]
    )
    plot = lesson.put("Scatter Plot", 3, 0.3)
    lesson.put("Data Table", 3, 1.7)
    lesson.chain("File", granulation, "Scatter Plot")
    lesson.link(granulation, "Selected Data", "Data Table", "Data")
    lesson.settle()
    domain = plot.data.domain
    plot.attr_x, plot.attr_y = domain["petal length"], domain["petal width"]
    plot.attr_color, plot.attr_shape = domain["Region"], domain.class_var
    lesson.note(
        0.5, -0.4,
        "A row is in the boundary if a row of another class lies within the radius. Drag the "
        "radius and watch the boundary grow.", 1.9,
    )  # fmt: skip
    lesson.note(3.65, 0.3, "Color is the region and shape is the class.")
    lesson.note(3.65, 1.7, "The rows of the bar that you click in Neighborhood Granulation.")


def core_and_rules(lesson: Lesson) -> None:
    """Core, reducts and rules

    Which traits of an animal are indispensable, which can be swapped, and what are the rules?
    """
    lesson.start("zoo", 0, 0.8)
    for x, name in enumerate(("Reduct Explorer", "Rough Rules", "CN2 Rule Viewer"), 1):
        lesson.put(name, 1.4 * x, 0.8)
    lesson["Rough Rules"].form.set(mode="exact")
    lesson.chain("File", "Reduct Explorer")
    lesson.link("Reduct Explorer", "Reduced Data", "Rough Rules", "Data")
    lesson.link("Rough Rules", "Model", "CN2 Rule Viewer", "Classifier")
    lesson.note(
        0.7, -0.3,
        "All 33 reducts. “aquatic” and “legs” are in each: they are the core. Click a reduct, "
        "or forbid a column to see what can replace it.", 1.7,
    )  # fmt: skip
    lesson.note(2.4, 1.5, "If-then rules in the columns of the selected reduct.", 1.3)
    lesson.note(3.8, 0.1, "Select a rule to get its animals.", 1.1)


def cases_for_a_human(lesson: Lesson) -> None:
    """The cases for a human

    When a mistake costs more than asking, let the model decide only the clear cases.
    """
    decisions = "Three-Way Decisions"
    losses = {
        "target": "1", "false_accept": 2.0, "false_reject": 5.0, "defer_member": 0.5,
        "defer_other": 0.5,
    }  # fmt: skip
    lesson.start("heart_disease", 0, 1)
    lesson.put("Data Sampler", 1, 1, use_seed=True)
    lesson.put("Rough Reducer", 2.2, 0.2)
    lesson.put("Logistic Regression", 3.4, 0.2)
    lesson.put(decisions, 4.4, 1, losses=losses)
    lesson.put("Data Table", 5.4, 1, "For a doctor")
    lesson.chain("File", "Data Sampler")
    lesson.link("Data Sampler", "Data Sample", "Rough Reducer", "Data")
    lesson.link("Rough Reducer", "Reduced Data", "Logistic Regression", "Data")
    lesson.link("Logistic Regression", "Model", decisions)
    lesson.link("Data Sampler", "Remaining Data", decisions, "Data")
    lesson.link(decisions, "Deferred", "For a doctor", "Data")
    lesson.note(1.9, -0.45, "The reduct and the model come from 70% of the patients.", 2.2)
    lesson.note(
        3.2, 1.7,
        "The other 30% get “is 1” (ill), “is not 1” or “defer”. Missing an ill patient costs 5, a "
        "false alarm 2, and asking a doctor 0.5. Change these to move the thresholds.", 2.6,
    )  # fmt: skip


def wide_data(lesson: Lesson) -> None:
    """Wide data

    A handful of 79 measurements tells the function of a gene.
    """
    accelerator = "Three-Way Accelerator"
    lesson.start("brown-selected", 0, 1)
    lesson.put(
        accelerator, 1.5, 0.2, three_way={"reject_below": 0.25}, reducer={"measure": "hybrid"}
    )
    lesson.put("Reduct Ensemble", 3, 0.2, ensemble={"diversity": "random"})
    lesson.put("Data Table", 4.6, 0.2, "Votes")
    lesson.chain("File", accelerator, "Reduct Ensemble")
    lesson.link("Reduct Ensemble", "Attribute Votes", "Votes", "Data")
    lesson.score(4.6, 1.7, "File", accelerator, "Reduct Ensemble")
    lesson.note(
        0.6, -0.65,
        "Watch weak columns drop out round by round. “Reduct and check” shows how often each "
        "chosen column recurs.", 1.8,
    )  # fmt: skip
    lesson.note(
        2.7, -0.65,
        "A wide table has many equally good reducts, so do not trust one list too far. The votes "
        "show which columns keep coming back.", 2.3,
    )  # fmt: skip
    lesson.note(3.6, 2.5, "One tree on one reduct, against the ensemble.", 2)


def order(lesson: Lesson) -> None:
    """Is a better case ever rated worse?

    Districts with larger homes and less crime should not be cheaper. Which are, and by what rules?
    """
    granulation = "Neighborhood Granulation"
    lesson.start("housing", 0, 1)
    table = lesson.put("Decision Table", 1.1, 1)
    lesson.put("Data Table", 2.5, 0, "Conflicts")
    lesson.put(granulation, 2.5, 1, granulation={"mode": "order"})
    lesson.put("Reduct Explorer", 3.9, 0)
    lesson.put("Rough Rules", 3.9, 1)
    lesson.put("Tree", 3.9, 2.9)
    lesson.chain("File", "Decision Table", granulation, "Rough Rules")
    lesson.chain(granulation, "Reduct Explorer")
    lesson.link("Decision Table", "Conflicts", "Conflicts", "Data")
    lesson.settle()
    directions = {"RM": "gain", **dict.fromkeys(("CRIM", "NOX", "PTRATIO", "TAX"), "cost")}
    others = [name for name in table.attribute_names() if name not in directions]
    table.cut_decision = True
    table.take(Choices(roles=dict.fromkeys(others, "ignored"), directions=directions))
    lesson.settle()
    lesson.score(5.2, 2.2, "Decision Table", "Tree", "Rough Rules")
    notes = (
        (0.2, 1.7, "1. Prices become three classes. More rooms (RM) are better, and so are less "
         "crime, pollution, tax and pupils a teacher.", 1.6),
        (1.7, -0.8, "2. Pairs that break the order: the first is as good in everything, yet "
         "cheaper.", 1.6),
        (2.0, 1.8, "3. Which districts are certainly at least, or at most, in a class.", 1.3),
        (4.5, -0.3, "4. The columns that keep those districts certain.", 1.2),
        (4.5, 0.7, "5. Rules by which a better district never gets a lower class.", 1.3),
    )  # fmt: skip
    for note in notes:
        lesson.note(*note)


LESSONS: tuple[Callable[[Lesson], None], ...] = (
    first_reduct, whole_chain, measures, evaluation, boundary, core_and_rules, cases_for_a_human,
    wide_data, order,
)  # fmt: skip


def main() -> None:
    for number, build in enumerate(LESSONS, 1):
        with Lesson() as lesson:
            title, description = map(str.strip, str(build.__doc__).split("\n\n"))
            lesson.scheme.title, lesson.scheme.description = f"Rough Sets: {title}", description
            build(lesson)
            lesson.settle()
            lesson.save(FOLDER / f"roughsets-{number}-{build.__name__.replace('_', '-')}.ows")


if __name__ == "__main__":
    main()
