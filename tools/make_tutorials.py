"""Writes the example workflows. Saved from the canvas, they would open with a security question."""

import tools.headless  # noqa: F401

# isort: split
import sys
from collections.abc import Callable, Collection
from itertools import pairwise
from pathlib import Path
from typing import Any

from orangecanvas.scheme import SchemeTextAnnotation

from orangecontrib.roughsets.preparation.choices import (
    COST,
    DECISION,
    GAIN,
    IGNORED,
    PROTECTED,
    TIME,
    Choices,
)

from .tutorial_tables import QUESTIONS, write_tables
from .workflow import Workflow, wait_until

FOLDER = Path(__file__).parent.parent / "tutorials"
TABLE = "Decision Table"
HISTORY = "Case History"
GRANULATION = "Neighborhood Granulation"
REDUCER = "Rough Reducer"
CHECK = "Reduct Check"
#: The pixels of a column and of a row of the grid.
_STEP_X = 165
_STEP_Y = 125
#: Of a note's font, in pixels.
_LETTER_WIDTH = 7.6
_LINE_HEIGHT = 19


def _place(x: float, y: float) -> tuple[float, float]:
    return x * _STEP_X + 110, y * _STEP_Y + 190


class Lesson(Workflow):
    """A workflow on a grid of columns and rows. Links cross unless the lowest is made first."""

    def open(self, table: str, x: float, y: float, title: str = TABLE) -> Any:
        """Put a Decision Table there, with one of the made-up tables."""
        widget = self.put(TABLE, x, y, title)
        widget.file_form.open(FOLDER / f"{table}.csv")
        self.settle()
        return widget

    def open_shipped(self, table: str, x: float, y: float) -> Any:
        """Put a File there with one of Orange's tables, and a Decision Table after it."""
        self.add_file(table)
        self.node("File").position = _place(x, y)
        widget = self.put(TABLE, x + 0.8, y)
        self.chain("File", TABLE)
        self.settle()
        return widget

    def put(self, name: str, x: float, y: float, title: str = "", **settings: Any) -> Any:
        widget = self.add(name, title, **settings)
        self.node(title or name).position = _place(x, y)
        return widget

    def chain(self, *titles: str) -> None:
        for source, sink in pairwise(titles):
            self.link(source, "Data", sink)

    def note(self, x: float, y: float, width: float, text: str) -> None:
        """Add text whose top left corner is near a place on the grid."""
        n_lines = len(text) * _LETTER_WIDTH // (width * _STEP_X) + 2
        left, top = _place(x, y)
        box = left - 55, top - 30, width * _STEP_X, _LINE_HEIGHT * n_lines
        self.scheme.add_annotation(SchemeTextAnnotation(box, text, font={"size": 13}))


def predicting(lesson: Lesson) -> None:
    """Which columns predict?

    Which of 18 columns tell bad loans from good ones, and how? The loans are made up.
    """
    lesson.open("loans", 0, 0.3)
    lesson.put(REDUCER, 2, 0.3)
    lesson.put("Data Table", 4, 0.3, "Kept columns")
    lesson.chain(TABLE, REDUCER)
    lesson.link(REDUCER, "Reduced Data", "Kept columns", "Data")
    text = (
        "1. 1,500 made-up loans with 18 columns. Double-click Decision Table to open a file of "
        "your own, and to say which column is to be predicted."
    )
    lesson.note(-0.1, -0.9, 1.5, text)
    text = (
        "2. Most columns can go. Open Rough Reducer to see why, and select a kept column to see "
        "how it acts. Click the curve to keep more or fewer. Below it is a check on unseen rows."
    )
    lesson.note(1.6, -0.9, 1.9, text)
    lesson.note(3.8, -0.9, 1.2, "3. The table with only the kept columns.")


def scorecard(lesson: Lesson) -> None:
    """Why this answer, and what would change it?

    A table of points for made-up loans, with the reasons for each new applicant's answer.
    """
    lesson.open("loans", 0, 0.2)
    lesson.open("applicants", 1.5, 1.5, "New applicants").none_button.click()
    lesson.put(REDUCER, 1.5, 0.2)
    lesson.put("Scorecard", 3, 0.8, fixed=["late payments", "years in job"])
    lesson.put("Data Table", 4.6, 0.8, "Reasons")
    lesson.link("New applicants", "Data", "Scorecard", "New Rows")
    lesson.chain(TABLE, REDUCER, "Scorecard")
    lesson.link("Scorecard", "Reasons", "Reasons", "Data")
    lesson.note(0, -0.7, 1.9, "1. Past loans, and the columns that predict which went bad.")
    lesson.note(0.6, 2.3, 1.7, "2. 60 applicants, whose outcome is not known yet.")
    text = (
        "3. Open Scorecard. “Points” is the card, to print or copy as SQL. Under “Reasons and "
        "what-if”, select an applicant who is called bad, and see what would turn the answer. The "
        "past cannot change, so two columns are fixed."
    )
    lesson.note(2.4, -0.7, 2.2, text)
    lesson.note(4.2, 1.7, 1.3, "4. Each applicant's answer and three main reasons.")


def cases_for_a_human(lesson: Lesson) -> None:
    """Which cases should a human decide?

    Let a model pass the clear cases of made-up loans, with a promise of how few bad ones get by.
    """
    decisions = "Three-Way Decisions"
    promise = {"target": "bad", "way": "errors", "reject_error": 8.0, "accept_error": 0.0}
    lesson.open("loans", 0, 0.8)
    lesson.open("applicants", 1.5, 1.7, "New applicants").none_button.click()
    lesson.put("Scorecard", 1.5, 0)
    lesson.put(decisions, 3.2, 0.8, losses=promise)
    lesson.put("Data Table", 4.7, 0.2, "All decisions")
    lesson.put("Data Table", 4.7, 1.4, "For a human")
    lesson.link(decisions, "Deferred", "For a human", "Data")
    lesson.chain("New applicants", decisions, "All decisions")
    lesson.link(TABLE, "Data", decisions, "Calibration Data")
    lesson.link("Scorecard", "Learner", decisions)
    text = "1. Any learner will do. It learns from the past loans, and is tested on them in folds."
    lesson.note(0, -0.8, 1.9, text)
    text = (
        "2. Open Three-Way Decisions. At most 8% of the loans that it passes may be bad. Change "
        "that, or say how many cases you can review, or what mistakes cost."
    )
    lesson.note(2.4, -0.8, 2, text)
    lesson.note(4.2, 2.2, 1.4, "3. The most doubtful cases come first, each with its reasons.")


def budget(lesson: Lesson) -> None:
    """Which tests are worth their price?

    The same tests for every heart patient, or dear ones only for the doubtful? The prices are
    Turney's (JAIR 2, 1995), in Canadian dollars.
    """
    blood = ["blood", "2.10"]
    scan = ["thallium scan", "101.90"]
    exercise = ["exercise test", "86.30"]
    prices = [
        ["age", "1", "", ""],
        ["gender", "1", "", ""],
        ["chest pain", "1", "", ""],
        ["rest SBP", "1", "", ""],
        ["cholesterol", "5.17", *blood],
        ["fasting blood sugar > 120", "3.10", *blood],
        ["rest ECG", "15.50", "", ""],
        ["max HR", "1", *scan],
        ["thal", "1", *scan],
        ["exerc ind ang", "1", *exercise],
        ["ST by exercise", "1", *exercise],
        ["slope peak exc ST", "1", *exercise],
        ["major vessels colored", "100.90", "", ""],
    ]
    lesson.open_shipped("heart_disease", 0, 0.5)
    widget = lesson.put("Reduct Budget", 2.3, 0.5, limit={"way": "stages"})
    lesson.chain(TABLE, "Reduct Budget")
    wait_until(lambda: widget.data is not None)  # prices belong to a table
    widget.typed_prices = prices
    widget.refresh()
    lesson.note(0, -0.6, 1.3, "1. 303 patients. All 13 columns cost 323.97 a patient.")
    text = (
        "2. Open Reduct Budget. A few questions cost next to nothing, and settle the clear cases. "
        "The others go on to dearer tests. Click a plan in the plot to spend more or less, or "
        "choose “The same columns for every case”."
    )
    lesson.note(1.7, -0.8, 2.5, text)
    text = (
        "3. Under “Type or paste prices”, the three columns of the exercise test share one price, "
        "which is paid once."
    )
    lesson.note(1.7, 1.4, 2.5, text)


def questionnaire(lesson: Lesson) -> None:
    """Which questions can a survey do without?

    Which 8 of 20 questions keep all four scores? The answers are made up.
    """
    table = lesson.open("questionnaire", 0, 0.3)
    table.take(Choices(roles=dict.fromkeys(QUESTIONS, DECISION)))
    lesson.put(REDUCER, 2, 0.3, reducer={"size": 8})
    lesson.put("Data Table", 4, 0.3, "Short form")
    lesson.chain(TABLE, REDUCER)
    lesson.link(REDUCER, "Reduced Data", "Short form", "Data")
    text = "1. Each of four scores sums five questions. All four are marked as Decision."
    lesson.note(-0.1, -0.8, 1.5, text)
    text = (
        "2. Rough Reducer finds one set of 8 for all four. Its tab “Decisions” says what each "
        "score loses, and which questions serve it. Click the curve for another length."
    )
    lesson.note(1.6, -0.8, 2.2, text)


def changes(lesson: Lesson) -> None:
    """What has changed?

    Do the same sensors explain a made-up plant's faulty batches as a year ago?
    """
    lesson.open("plant", 0, 0.3).take(Choices(roles={"date": TIME}))
    lesson.put(CHECK, 2, 0.3)
    lesson.chain(TABLE, CHECK)
    text = "1. Two batches a day. The date is marked as the Time, so later rows are held out."
    lesson.note(-0.1, -0.8, 1.5, text)
    text = (
        "2. Open Reduct Check, and its tab “What has changed?”. Halfway, humidity took over from "
        "pressure. The belt also runs faster since then, which does no harm."
    )
    lesson.note(1.6, -0.8, 2.2, text)
    text = "To compare two files instead, connect the second to the input Later Data."
    lesson.note(1.6, 1.2, 2.2, text)


def audit(lesson: Lesson) -> None:
    """Can I trust the score?

    Made-up loans with a leak, which flatters the score, and a column that stands in for sex.
    """
    lesson.open("loans-with-traps", 0, 0.3).take(Choices(roles={"sex": PROTECTED}))
    lesson.put(REDUCER, 1.7, 0.3)
    lesson.put(CHECK, 3.4, 0.3)
    lesson.chain(TABLE, REDUCER, CHECK)
    lesson.note(-0.1, -0.9, 1.2, "1. Sex is marked as Protected, so no model uses it.")
    text = (
        "2. Rough Reducer asks when “reminders” is recorded. Reminders follow a bad loan, so set "
        "it aside there, and watch the score fall to the truth."
    )
    lesson.note(1.2, -0.9, 1.7, text)
    text = (
        "3. Reduct Check finds that “part time” tells the sex. Its tab “Protected columns” shows "
        "how women and men are treated."
    )
    lesson.note(3.1, -0.9, 1.8, text)


def textbook(lesson: Lesson) -> None:
    """What does the textbook get?

    Pawlak's six patients: indiscernibility classes, approximations, matrix, reducts and rules.
    """
    lesson.open("flu", 0, 0.8)
    lesson.put(GRANULATION, 1.5, 0.8, granulation={"mode": "exact"})
    lesson.put("Reduct Explorer", 3, 0.1)
    lesson.put("Rough Rules", 3, 1.5, rules={"mode": "exact", "possible": True})
    lesson.chain(TABLE, GRANULATION, "Rough Rules")
    lesson.chain(GRANULATION, "Reduct Explorer")
    text = (
        "1. The tab “Textbook” works the table through, and “Copy all” copies it. Open an exercise "
        "of your own in Decision Table."
    )
    lesson.note(0.5, -0.4, 1.8, text)
    lesson.note(3.7, 0.1, 1.5, "2. Two reducts. Temperature is in both: it is the core.")
    text = "3. The rules. Those for p2 and p5, who contradict each other, are only possible."
    lesson.note(3.7, 1.5, 1.5, text)


def order(lesson: Lesson) -> None:
    """Is a better case ever rated worse?

    Districts with larger homes and less crime should not be cheaper. Which are, and by what rules?
    """
    table = lesson.open_shipped("housing", 0, 1)
    directions = {"RM": GAIN, **dict.fromkeys(("CRIM", "NOX", "PTRATIO", "TAX"), COST)}
    others = [name for name in table.attribute_names() if name not in directions]
    table.cut_decision = True
    table.take(Choices(roles=dict.fromkeys(others, IGNORED), directions=directions))
    lesson.put("Data Table", 2.2, 0, "Conflicts")
    lesson.put(GRANULATION, 2.2, 1, granulation={"mode": "order"})
    lesson.put("Reduct Explorer", 3.6, 0)
    lesson.put("Rough Rules", 3.6, 1)
    lesson.chain(TABLE, GRANULATION, "Rough Rules")
    lesson.chain(GRANULATION, "Reduct Explorer")
    lesson.link(TABLE, "Conflicts", "Conflicts", "Data")
    text = (
        "1. Prices become three classes. More rooms (RM) are better, and so are less crime, "
        "pollution, tax and pupils a teacher."
    )
    lesson.note(0, 1.8, 1.6, text)
    text = "2. Pairs that break the order: the first is as good in everything, yet cheaper."
    lesson.note(1.5, -0.8, 1.6, text)
    lesson.note(1.9, 1.9, 1.3, "3. Which districts are certainly at least, or at most, in a class.")
    lesson.note(4.3, 0, 1.2, "4. The columns that keep those districts certain.")
    lesson.note(4.3, 1, 1.3, "5. Rules by which a better district never gets a lower class.")


def whole_chain(lesson: Lesson) -> None:
    """What is the best model?

    The five main widgets in a row, on the price of homes. What each one sets holds for the rest.
    """
    notes = {
        GRANULATION: "Which values count as alike? Type a column's cuts to bind what follows.",
        REDUCER: "Which columns predict? Set a size, and the model keeps to it.",
        "Three-Way Accelerator": "Which were settled early? Say how sure that must be.",
        "Reduct Ensemble": "Many models on those columns and their stand-ins, with a test.",
    }
    lesson.open_shipped("housing", 0, 0.3).take(Choices(roles={"B": IGNORED}))
    text = "The decision, MEDV, is a price. B, a measure of race, is set aside."
    lesson.note(0, -0.8, 1.3, text)
    for x, (title, note) in enumerate(notes.items(), 2):
        lesson.put(title, x, 0.3)
        lesson.note(x - 0.1, -0.8, 0.92, note)
    lesson.chain(TABLE, *notes)
    text = (
        "For new rows, connect the ensemble's Model to Predictions. To compare it with other "
        "learners, connect its Learner and the whole table to Reduct Check."
    )
    lesson.note(2.9, 1.3, 2.8, text)


def log(lesson: Lesson) -> None:
    """Who will buy in the next half year?

    From a made-up shop's log of purchases to a list of today's customers, with reasons.
    """
    history = lesson.put(HISTORY, 0, 0.3, question={"horizon": 180})
    history.file_form.open(FOLDER / "purchases.csv")
    lesson.put("Scorecard", 2.2, 0.3)
    lesson.put("Data Table", 4.2, 0.3, "Who will buy")
    lesson.link(HISTORY, "Today's Cases", "Scorecard", "New Rows")
    lesson.chain(HISTORY, "Scorecard")
    lesson.link("Scorecard", "Reasons", "Who will buy", "Data")
    text = (
        "1. A row for each purchase. Open Case History to see what it looks at and what it "
        "predicts, to ask something else, or to open a log of your own."
    )
    lesson.note(-0.1, -0.9, 1.6, text)
    text = (
        "2. Scorecard learns from the past dates, and keeps the few columns that matter. The "
        "second link brings every customer as of today."
    )
    lesson.note(1.7, -0.9, 1.7, text)
    lesson.note(3.8, -0.9, 1.3, "3. Each customer's answer and three main reasons.")


def dates_and_text(lesson: Lesson) -> None:
    """What do dates and comments tell?

    Which made-up support tickets are escalated? The file has two timestamps and a message.
    """
    lesson.open("tickets", 0, 0.3)
    lesson.put(REDUCER, 2, 0.3)
    lesson.put("Scorecard", 4, 0.3)
    lesson.chain(TABLE, REDUCER, "Scorecard")
    text = (
        "1. Decision Table makes the hour, the weekday and the days between the two dates, and "
        "lets the message's words take part."
    )
    lesson.note(-0.1, -0.9, 1.6, text)
    text = (
        "2. The night, a slow answer and the message predict. Select “message” to see its "
        "weightiest words."
    )
    lesson.note(1.7, -0.9, 1.6, text)
    lesson.note(3.6, -0.9, 1.4, "3. The card has a line for the word “refund”.")


LESSONS: tuple[Callable[[Lesson], None], ...] = (
    predicting,
    scorecard,
    cases_for_a_human,
    budget,
    questionnaire,
    changes,
    audit,
    textbook,
    order,
    whole_chain,
    log,
    dates_and_text,
)


def main(names: Collection[str]) -> None:
    """Write the lessons of these names, or all."""
    write_tables(FOLDER)
    for place, build in enumerate(LESSONS, 1):
        if names and build.__name__ not in names:
            continue
        with Lesson() as lesson:
            title, description = str(build.__doc__).split("\n\n")
            lesson.scheme.title = f"Rough Sets: {title}"
            lesson.scheme.description = " ".join(description.split())
            lesson.scheme.set_runtime_env("basedir", str(FOLDER.resolve()))
            build(lesson)
            lesson.settle()
            lesson.save(FOLDER / f"roughsets-{place:02}-{build.__name__.replace('_', '-')}.ows")


if __name__ == "__main__":
    main(sys.argv[1:])
