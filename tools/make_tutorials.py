"""Writes the example workflows. Saved from the canvas, they would open with a security question."""

import tools.headless  # noqa: F401

# isort: split
from collections.abc import Callable
from pathlib import Path
from typing import Any

from orangecanvas.scheme import SchemeTextAnnotation

from orangecontrib.roughsets.preparation.choices import Choices

from .workflow import Workflow, wait_until

FOLDER = Path(__file__).parent.parent / "tutorials"
SCORE, TABLE = "Test and Score", "Decision Table"
_STEP_X, _STEP_Y = 165, 125


def _place(x: float, y: float) -> tuple[float, float]:
    return x * _STEP_X + 210, y * _STEP_Y + 150


class Lesson(Workflow):
    """A workflow laid out on a grid of columns and rows."""

    def start(self, table: str, x: float, y: float) -> None:
        """Put a Decision Table there and a File before it, so that any file can take its place."""
        self.add_file(table)
        self.node("File").position = _place(x - 0.9, y)
        self.put(TABLE, x, y)
        self.chain("File", TABLE)

    def put(self, name: str, x: float, y: float, title: str = "", **settings: Any) -> Any:
        widget = self.add(name, title, **settings)
        self.node(title or name).position = _place(x, y)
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
        left, top = _place(x, y)
        box = (left - 55, top - 30, width * _STEP_X, height)
        self.scheme.add_annotation(SchemeTextAnnotation(box, text, font={"size": 13}))


def _reduced_and_scored(lesson: Lesson, table: str) -> None:
    """A forest takes classes and numbers, so either kind of file can take the table's place."""
    lesson.start(table, 0, 1)
    lesson.put("Random Forest", 1.7, 2.5, n_estimators=50, use_random_state=True)
    lesson.put("Rough Reducer", 1.7, 0.3)
    lesson.put("Data Table", 3.4, 0.3)
    lesson.chain(TABLE, "Rough Reducer")
    lesson.link("Rough Reducer", "Reduced Data", "Data Table", "Data")
    lesson.score(3.4, 1.9, TABLE, "Random Forest", "Rough Reducer")
    lesson.note(4.05, 0.3, "3. The table with only the kept columns.")
    lesson.note(
        4.05, 1.8,
        "4. A forest with all columns and with the kept ones. They are chosen anew in each "
        "fold, so the score is honest.",
    )  # fmt: skip


def predicting(lesson: Lesson) -> None:
    """Which columns predict?

    Which columns tell ill patients from healthy ones, and what is lost without the others?
    """
    _reduced_and_scored(lesson, "heart_disease")
    lesson.note(
        -0.9, -0.2,
        "1. 303 patients, 13 columns. Open File to use a table of your own, and Decision Table "
        "to say which column is to be predicted.", 1.8,
    )  # fmt: skip
    lesson.note(
        1.2, -0.7,
        "2. Open Rough Reducer. It says of each column whether to keep or drop it, and why. Click "
        "its curve to keep more or fewer.", 2.0,
    )  # fmt: skip


def number(lesson: Lesson) -> None:
    """Which columns predict a number?

    What sets the price of homes in a district?
    """
    _reduced_and_scored(lesson, "housing")
    wait_until(lambda: lesson[TABLE].data is not None)
    lesson[TABLE].take(Choices(roles={"B": "ignored"}))
    lesson.note(
        -0.9, -0.2,
        "1. 506 districts. The decision, MEDV, is a price. Decision Table leaves it a number, and "
        "can cut it into ranges instead. B, a measure of race, is set aside.", 1.8,
    )  # fmt: skip
    lesson.note(
        1.2, -0.7,
        "2. Open Rough Reducer. Its score is R²: 0 for always saying the mean, and 1 for no error. "
        "“Details” gives the mean error in the price's own units.", 2.2,
    )  # fmt: skip


def budget(lesson: Lesson) -> None:
    """Which columns are worth their price?

    Which tests are worth their price? The prices are Turney's (JAIR 2, 1995), in Canadian dollars.
    """
    lesson.start("heart_disease", 0, 1)
    lesson.put("Logistic Regression", 0, 2.1)
    widget = lesson.put("Reduct Budget", 1.7, 0.3, limit={"limited": True, "budget": 150.0})
    lesson.chain(TABLE, "Reduct Budget")
    lesson.link("Logistic Regression", "Learner", "Reduct Budget")
    wait_until(lambda: widget.data is not None)  # prices belong to a table
    blood, scan, exercise = ["blood", "2.10"], ["thallium scan", "101.90"], ["exercise", "86.30"]
    widget.typed_prices = [
        *([name, "1", "", ""] for name in ("age", "gender", "chest pain", "rest SBP")),
        ["cholesterol", "5.17", *blood],
        ["fasting blood sugar > 120", "3.10", *blood],
        ["rest ECG", "15.50", "", ""],
        *([name, "1", *scan] for name in ("max HR", "thal")),
        *([n, "1", *exercise] for n in ("exerc ind ang", "ST by exercise", "slope peak exc ST")),
        ["major vessels colored", "100.90", "", ""],
    ]
    widget.refresh()
    lesson.score(3.4, 1.7, TABLE, "Logistic Regression", "Reduct Budget")
    lesson.note(0, -0.2, "303 patients. All 13 columns cost 323.97 a patient.", 1.1)
    lesson.note(
        1.2, -0.8,
        "1. Open Reduct Budget. A few questions cost next to nothing and tell much. See what the "
        "next 90 dollars buy, and click a point to choose it. The three columns of the exercise "
        "test share one price, which is paid once.", 2.6,
    )  # fmt: skip
    lesson.note(
        4.05, 1.6,
        "2. All columns, against the best for 150. The columns are chosen anew in each fold, so "
        "the score is honest.",
    )  # fmt: skip


def evaluation(lesson: Lesson) -> None:
    """Can I trust the score?

    The classes are shuffled, so no honest score can beat guessing. The wrong way does.
    """
    lesson.start("brown-selected", 0, 1)
    lesson.put("Data Sampler", 0.9, 1, sampling_type=1, sampleSizeNumber=40, use_seed=True)
    lesson.put("Randomize", 1.9, 1, shuffle_class=True, scope_prop=100, random_seed=True)
    lesson.put("kNN", 1.9, 0)
    lesson.put("Rough Reducer", 3.1, 1, reducer={"measure": "hybrid"})
    lesson.put(SCORE, 4.4, 0, "Wrong")
    lesson.put(SCORE, 4.4, 2, "Right")
    lesson.chain(TABLE, "Data Sampler")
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


def core_and_rules(lesson: Lesson) -> None:
    """What are the rules?

    Which traits of an animal are indispensable, which can be swapped, and what are the rules?
    """
    lesson.start("zoo", 0, 0.8)
    for x, name in enumerate(("Reduct Explorer", "Rough Rules", "CN2 Rule Viewer"), 1):
        lesson.put(name, 1.4 * x, 0.8)
    lesson["Rough Rules"].form.set(mode="exact")
    lesson.chain(TABLE, "Reduct Explorer")
    lesson.link("Reduct Explorer", "Reduced Data", "Rough Rules", "Data")
    lesson.link("Rough Rules", "Model", "CN2 Rule Viewer", "Classifier")
    lesson.note(
        0.7, -0.3,
        "All 33 reducts. “aquatic” and “legs” are in each: they are the core. Click a reduct, "
        "or forbid a column to see what can replace it.", 1.7,
    )  # fmt: skip
    lesson.note(2.4, 1.5, "Exact rules in the columns of the selected reduct.", 1.3)
    lesson.note(3.8, 0.1, "Select a rule to get its animals.", 1.1)
    lesson.put("Rough Rules", 1.4, 2.4, "Few rules")
    lesson.chain(TABLE, "Few rules")
    lesson.note(2.1, 2.4, "A few general rules from all columns. Start here on a noisy table.", 1.8)


def order(lesson: Lesson) -> None:
    """Is a better case ever rated worse?

    Districts with larger homes and less crime should not be cheaper. Which are, and by what rules?
    """
    granulation = "Neighborhood Granulation"
    lesson.start("housing", 1.1, 1)
    table = lesson[TABLE]
    lesson.put("Data Table", 2.5, 0, "Conflicts")
    lesson.put(granulation, 2.5, 1, granulation={"mode": "order"})
    lesson.put("Reduct Explorer", 3.9, 0)
    lesson.put("Rough Rules", 3.9, 1)
    lesson.put("Tree", 3.9, 2.9)
    lesson.chain(TABLE, granulation, "Rough Rules")
    lesson.chain(granulation, "Reduct Explorer")
    lesson.link(TABLE, "Conflicts", "Conflicts", "Data")
    lesson.settle()
    directions = {"RM": "gain", **dict.fromkeys(("CRIM", "NOX", "PTRATIO", "TAX"), "cost")}
    others = [name for name in table.attribute_names() if name not in directions]
    table.cut_decision = True
    table.take(Choices(roles=dict.fromkeys(others, "ignored"), directions=directions))
    lesson.settle()
    lesson.score(5.2, 2.2, TABLE, "Tree", "Rough Rules")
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


def cases_for_a_human(lesson: Lesson) -> None:
    """Which cases should a human decide?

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
    lesson.chain(TABLE, "Data Sampler")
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


def boundary(lesson: Lesson) -> None:
    """Which rows are hard to tell apart?

    See the rows that cannot be told from another class.
    """
    granulation = "Neighborhood Granulation"
    lesson.start("iris", 0, 1)
    lesson.put(
        granulation, 1.4, 1, granulation={"radius": 0.6}, selection=["Iris-virginica", "boundary"]
    )
    plot = lesson.put("Scatter Plot", 3, 0.3)
    lesson.put("Data Table", 3, 1.7)
    lesson.chain(TABLE, granulation, "Scatter Plot")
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


def wide_data(lesson: Lesson) -> None:
    """Which of very many columns matter?

    A handful of 79 measurements tells the function of a gene.
    """
    accelerator = "Three-Way Accelerator"
    lesson.start("brown-selected", 0, 1)
    lesson.put(
        accelerator, 1.5, 0.2, three_way={"reject_below": 0.25}, reducer={"measure": "hybrid"}
    )
    lesson.put("Reduct Ensemble", 3, 0.2, ensemble={"diversity": "random"})
    lesson.put("Data Table", 4.6, 0.2, "Votes")
    lesson.chain(TABLE, accelerator, "Reduct Ensemble")
    lesson.link("Reduct Ensemble", "Attribute Votes", "Votes", "Data")
    lesson.score(4.6, 1.7, TABLE, accelerator, "Reduct Ensemble")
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


def whole_chain(lesson: Lesson) -> None:
    """What model do I get?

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
        "50 reducts, a tree on each, and a vote.",
    )
    settings: dict[str, dict[str, Any]] = {
        "Rough Reducer": {"reducer": {"measure": "hybrid"}},
        "Reduct Ensemble": {"ensemble": {"diversity": "random", "n_members": 50}},
    }
    lesson.start("heart_disease", 0, 0.2)
    for x, (title, note) in enumerate(zip(titles, notes, strict=True)):
        if x:
            lesson.put(title, x, 0.2, **settings.get(title, {}))
        lesson.note(x - 0.05, -0.55, note, 0.9)
    lesson.chain(*titles)
    lesson.put("Tree", 3, 2.2)
    lesson.score(4.4, 1.7, TABLE, "Tree", "Reduct Ensemble")
    lesson.note(
        -0.7, 1.7,
        "Test and Score gets the whole table and an unfitted learner, so that nothing is learnt "
        "from the test rows. Change the radius or the measure, and the score follows.", 2.6,
    )  # fmt: skip


LESSONS: tuple[Callable[[Lesson], None], ...] = (
    predicting, number, budget, evaluation, core_and_rules, order, cases_for_a_human, boundary,
    wide_data, whole_chain,
)  # fmt: skip


def main() -> None:
    for place, build in enumerate(LESSONS, 1):
        with Lesson() as lesson:
            title, description = map(str.strip, str(build.__doc__).split("\n\n"))
            lesson.scheme.title, lesson.scheme.description = f"Rough Sets: {title}", description
            build(lesson)
            lesson.settle()
            lesson.save(FOLDER / f"roughsets-{place:02}-{build.__name__.replace('_', '-')}.ows")


if __name__ == "__main__":
    main()
