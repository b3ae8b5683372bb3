"""Guesses the role, kind and order of each column that the user left open."""

from collections.abc import Iterator, Sequence
from itertools import islice

import numpy as np
from Orange.data import Domain

from ..core.data.numerals import is_currency
from ..core.options.checks import listing
from ..core.runtime.lazy import lazy
from . import hints
from .choices import (
    CATEGORICAL,
    CONDITION,
    COST,
    DECISION,
    GAIN,
    GROUP,
    IGNORED,
    NUMERIC,
    PROTECTED,
    TIME,
    Choices,
)
from .columns import Column, oranges_most_values
from .damage import damage
from .header import extra_header, misread_header
from .hints import Hint
from .names import is_class_name, is_outcome_name, is_person_name, is_remark_name
from .order import arranged, recognised
from .recode import categories_of
from .sentinels import sentinels
from .spelling import abridged, are_codes
from .ticks import question_of

#: A numeric decision is taken for classes up to so many values, or so many repeated whole ones.
FEW_VALUES = 10
FEW_WHOLE_VALUES = 30
#: Text is taken for categories up to so many values.
FEW_WORDS = 20
#: Of one kind.
_MOST_HINTS = 5


class ColumnPlan:
    """The role, kind and order of every column, with what the user should be told."""

    def __init__(self, domain: Domain, columns: Sequence[Column], choices: Choices) -> None:
        self.columns = columns
        self.choices = choices
        self._targets = [variable.name for variable in domain.class_vars]
        self._metas = {variable.name for variable in domain.metas}
        self._header_rows, self._headings = extra_header(columns)
        self._sentinels: dict[str, tuple[str, ...]] = {}
        #: The columns of text that are converted to numbers or dates.
        self._mended = {c for c in columns if c.is_misread(self.marks(c)) and self._is_open(c)}
        self.kinds = {c.name: choices.kinds.get(c.name) or self._kind(c) for c in columns}
        self.roles = {c.name: choices.roles.get(c.name) or self._role(c) for c in columns}
        self.decisions = self._decisions()
        self.roles |= {column.name: DECISION for column in self.decisions}
        self._guessed_group = self._person()
        if self._guessed_group:
            self.roles[self._guessed_group.name] = GROUP
        if not choices.keep_sentinels:
            found = sentinels([c for c in self.having(CONDITION, DECISION) if self.is_numeric(c)])
            self._sentinels = _without(found, choices.missing)
        self._classes_by_guess = list(filter(self._takes_numbers_as_classes, self.decisions))
        self.kinds |= {column.name: CATEGORICAL for column in self._classes_by_guess}

    @property
    def decision(self) -> Column | None:
        """The decision, if there is exactly one."""
        return self.decisions[0] if len(self.decisions) == 1 else None

    def marks(self, column: Column) -> tuple[str, ...]:
        """Return the texts that mean a missing cell in a column."""
        own = self._headings.get(column.name, ()) + self._sentinels.get(column.name, ())
        return self.choices.missing + own

    def having(self, *roles: str) -> list[Column]:
        return [column for column in self.columns if self.roles[column.name] in roles]

    def is_numeric(self, column: Column) -> bool:
        return self.kinds[column.name] == NUMERIC

    def _is_open(self, column: Column) -> bool:
        """Orange makes text a meta by itself. Any other meta is the user's."""
        is_aside = column.name in self._metas and not column.variable.is_string
        return not is_aside or column.name in self.choices.roles

    def _kind(self, column: Column) -> str:
        return NUMERIC if column.variable.is_continuous or column in self._mended else CATEGORICAL

    def _could_be_condition(self, column: Column) -> bool:
        is_feature = column.name not in self._metas and not column.is_padding
        has_words = _has_few_words(column) and column.name not in self._questions
        is_padded = column.is_identifier and are_codes(column.texts)  # as 0001, 0002 is
        is_usable = is_feature or column in self._mended or has_words or is_padded
        return is_usable and column.name not in self._targets

    def _role(self, column: Column) -> str:
        question = question_of(column.variable)
        if question != column.name and question in self.choices.roles:
            return IGNORED  # the user has another use for the question as a whole
        is_identifier = column.is_identifier and self.choices.guess_identifiers
        return CONDITION if self._could_be_condition(column) and not is_identifier else IGNORED

    def _decisions(self) -> list[Column]:
        """Return the chosen columns, or the targets, or a guess."""
        chosen = self.having(DECISION)
        if chosen or self.choices.no_decision:
            return chosen
        free = [c for c in self.columns if c.distinct and c.name not in self.choices.roles]
        targets = [c for c in free if c.name in self._targets]
        if targets or not self._candidates:
            return targets
        last = self._candidates[-1]
        flags = [c for c in self._candidates if c.distinct == 2 and is_outcome_name(c.name)]
        is_amount = self.is_numeric(last) and not _has_few_values(last)
        if not is_amount:  # a column of classes yields only to a name that leaves no doubt
            flags = [c for c in flags if c.name.lower().startswith(("churn", "target"))]
        return flags[-1:] if flags and not is_outcome_name(last.name) else [last]

    @lazy
    def _candidates(self) -> list[Column]:
        """The columns that may be the decision by a guess."""

        def can_serve(column: Column) -> bool:
            is_free = column.name not in self.choices.roles and column.name not in self._metas
            is_answer = question_of(column.variable) is not None
            is_calendar = column.has_dates and not _has_few_values(column)
            is_remark = is_remark_name(column.name) and column.missing > column.known
            is_other = column.is_identifier or is_answer or is_calendar or is_remark
            return is_free and column.distinct > 0 and not is_other

        return list(filter(can_serve, self.columns))

    def _person(self) -> Column | None:
        """Return a column such as `patient` whose values repeat, unless the user has a Group.

        Otherwise a model would be scored on people whom it has seen. A shop or a tariff is only
        offered as the Group, since it may well predict.
        """
        if self.having(GROUP) or not self.choices.guess_identifiers:
            return None
        for column in self.having(CONDITION, IGNORED):
            is_set = column.name in self.choices.roles or column.name in self.choices.kinds
            is_aside = self.roles[column.name] == IGNORED
            is_open = not is_set and is_person_name(column.name)
            if is_open and hints.looks_like_groups(column, is_aside):
                return column
        return None

    def _takes_numbers_as_classes(self, column: Column) -> bool:
        is_set = self.choices.decision_bins or column.name in self.choices.kinds
        # Several decisions with many whole values are scores, as those of a questionnaire.
        is_score = len(self.decisions) > 1 and column.distinct > FEW_VALUES
        return self.is_numeric(column) and not is_set and not is_score and _has_few_values(column)

    @lazy
    def _is_decision_guessed(self) -> bool:
        given = {*self.choices.roles, *self._targets}
        is_given = any(column.name in given for column in self.decisions)
        return not is_given and not self.choices.no_decision

    @lazy
    def _misread_header(self) -> str | None:
        return misread_header(self.columns)

    @lazy
    def refusal(self) -> str | None:
        """Why there can be no table until the user acts."""
        fault = damage(self.columns)
        if fault:
            return fault
        if not self._is_decision_guessed:
            return None
        if self._misread_header:
            return self._misread_header
        if self.decision is None:
            return "No column can serve as the decision by itself. Choose one."
        rival = self._rival(self.decision)
        if rival:
            return (
                f"Either '{rival.name}' or '{self.decision.name}' may be the decision. Choose one."
            )
        return None

    def _rival(self, guess: Column) -> Column | None:
        """A short table may have one row per class, which then looks like an identifier or text.

        And Orange moves amounts of money that it cannot read, so they may have been the last.
        """
        features = [c for c in self.columns if c.distinct and c.name not in self._metas]
        last = [c for c in features[-1:] if c.is_identifier and not c.has_id_name]
        texts = [c for c in self.columns if c.variable.is_string]
        named = [c for c in texts if is_class_name(c.name)]
        rivals = last if is_class_name(guess.name) else last + named
        rivals = [c for c in rivals if c.distinct <= FEW_WHOLE_VALUES]
        if guess.variable.is_continuous and not is_outcome_name(guess.name):
            mended = [c for c in texts if c in self._mended]
            rivals += [c for c in mended if any(map(is_currency, c.spelling.units))]
        return next((c for c in rivals if c.name not in self.choices.roles), None)

    @lazy
    def directions(self) -> dict[str, str]:
        """The conditions of which more, or less, is better."""
        given = self.choices.directions
        found = {c.name: given.get(c.name) or _preference(c) for c in self.having(CONDITION)}
        return {name: str(found[name]) for name in found if found[name] in (GAIN, COST)}

    @lazy
    def _categories(self) -> dict[Column, tuple[str, ...]]:
        return {
            c: categories_of(c.variable, c.cells, self.marks(c), self.choices.merge_case)
            for c in self.having(CONDITION, DECISION)
            if not self.is_numeric(c)
        }

    @lazy
    def orders(self) -> dict[str, tuple[str, ...]]:
        """The values, from the worst or least, of the categorical columns whose order is known."""
        found = {}
        for column, values in self._categories.items():
            order = self._order(column, values)
            if order is not None:
                found[column.name] = order
        return found

    def _order(self, column: Column, values: tuple[str, ...]) -> tuple[str, ...] | None:
        if column.name in self.choices.orders:
            return arranged(values, self.choices.orders[column.name])
        preference = _preference(column)
        if preference == COST and column is self.decision:
            return values[::-1]
        return values if preference else recognised(values) or None

    @property
    def knows_good_class(self) -> bool:
        """Tell whether someone has said which end of the classes is good. Yes may mean churn."""
        column = self.decision
        if column is None or self.is_numeric(column):
            return True
        return column.name in self.choices.orders or _preference(column) is not None

    def is_ordered(self, column: Column) -> bool:
        """A recognised order is applied only where it matters, since models depend on it."""
        matters = column.name in self.directions or (column is self.decision and self.directions)
        return bool(matters) or column.name in self.choices.orders

    def values(self, column: Column) -> tuple[str, ...]:
        """Return the values of a categorical column that takes part, in the table's order."""
        values = self._categories.get(column, ())
        return self.orders.get(column.name, values) if self.is_ordered(column) else values

    @lazy
    def guesses(self) -> tuple[str, ...]:
        return (*self._on_decision(), *self._on_reading(), *self._on_roles())

    def _on_decision(self) -> Iterator[str]:
        if self._is_decision_guessed and self.decision:
            yield _on_guess(self.decision, self._candidates[-1], self.columns[-1])
        names = [column.name for column in self._classes_by_guess]
        if names:
            yield f"The numbers in {listing(names)} are taken as classes."
        column = self.decision
        is_set = self.choices.decision_bins or (column and column.name in self.choices.kinds)
        if column and self.is_numeric(column) and not is_set:
            yield f"'{column.name}' has {column.distinct:,} values, and is taken as a number."

    def _on_reading(self) -> Iterator[str]:
        if self._header_rows:
            texts = listing(dict.fromkeys(texts[0] for texts in self._headings.values()), 3)
            which = "first row" if self._header_rows == 1 else f"first {self._header_rows} rows"
            yield f"A second header stands in the {which} ({texts}), and is left empty."
        used = self.having(CONDITION, DECISION, TIME, PROTECTED)
        mended = [c for c in used if c in self._mended and self.is_numeric(c)]
        yield from abridged([_reading(column, self.marks(column)) for column in mended])
        names = [c.name for c in self.having(CONDITION) if question_of(c.variable)]
        if names:
            yield f"Each answer of a tick-all question is a yes/no column: {listing(names)}."

    def _is_ticks(self, column: Column) -> bool:
        """Tell a tick-all question, and its answers."""
        return column.name in self._questions or question_of(column.variable) is not None

    @lazy
    def _questions(self) -> set[str | None]:
        return {question_of(column.variable) for column in self.columns}

    def _is_key(self, column: Column) -> bool:
        """Tell text that names each row. In a file that has a target, its role was given too."""
        is_text = column.variable.is_string and not self._targets
        return bool(is_text and column.is_identifier and column.has_id_name)

    def _on_roles(self) -> Iterator[str]:
        guessed = [c for c in self.columns if c.name not in self.choices.roles]
        aside = [c for c in guessed if self.roles[c.name] == IGNORED and not self._is_ticks(c)]
        identifiers = [c for c in aside if self._could_be_condition(c) or self._is_key(c)]
        if identifiers:
            yield f"Set aside as an identifier: {listing(c.name for c in identifiers)}."
        words = [c for c in guessed if self.roles[c.name] == CONDITION and c.variable.is_string]
        names = [c.name for c in words if c not in self._mended]
        if names:
            yield f"The few texts in {listing(names)} are taken as categories."
        texts = [c for c in aside if c.variable.is_string and c not in identifiers]
        names = [c.name for c in texts if not (self._targets and c.is_identifier)]
        if names:
            remedy = "To use it, make it a categorical condition."
            yield f"Set aside as free text: {listing(names)}. {remedy}"

    @lazy
    def hints(self) -> tuple[Hint, ...]:
        """Doubts, each with the click that mends it if there is one."""
        header = self._misread_header if self._misread_header != self.refusal else None
        found = *self._on_cells(), *self._on_uses(), *self._on_orders()
        return (Hint(header), *found) if header else found

    def _on_cells(self) -> Iterator[Hint]:
        used = [c for c in self.having(CONDITION, DECISION) if c.texts and not self.is_numeric(c)]
        aside = [c for c in self.having(IGNORED) if not self._is_ticks(c)]
        texts = [c for c in aside if c.variable.is_string and c not in self._mended]
        headings = {text for texts in self._headings.values() for text in texts}
        yield from hints.far_values(self._sentinels)
        yield from hints.missing_marks(used + texts, {*self.choices.missing, *headings})
        if not self.choices.merge_case:
            yield from hints.case_variants(used)
        unset = (c for c in used + texts if c.name not in self.choices.kinds)
        left_as_text = (hint for c in unset for hint in hints.left_as_text(c, self.marks(c)))
        yield from islice(left_as_text, _MOST_HINTS)
        yield from hints.lost_category(used)
        yield from hints.total_row(self.columns)

    def _on_uses(self) -> Iterator[Hint]:
        conditions = [c for c in self.having(CONDITION) if c.name not in self.choices.roles]
        aside = [c for c in self.having(IGNORED) if c.name not in self._targets]
        aside = [c for c in aside if not self._is_ticks(c)]
        numeric = [c for c in conditions if self.is_numeric(c)]
        measured = [c for c in numeric if not c.has_dates and c.name not in self.choices.kinds]
        for column in self._classes_by_guess:
            if column.distinct > FEW_VALUES:
                yield hints.whole_decision(column)
        yield from hints.codes([c for c in measured if c.name not in self.directions])
        yield from hints.serial_numbers(measured if self.choices.guess_identifiers else [])
        yield from hints.day_numbers(measured)
        yield from hints.time(numeric, [*filter(self.is_numeric, aside)], not self.having(TIME))
        if self._guessed_group:
            yield hints.guessed_group(self._guessed_group, self._role(self._guessed_group))
        elif not self.having(GROUP):
            ignored = [c for c in aside if c.name in self.choices.roles]
            unset = [c for c in aside if c.name not in self.choices.roles]
            yield from hints.group(unset, ignored + conditions)

    def _on_orders(self) -> Iterator[Hint]:
        unknown = [c for c in self._categories if self.is_ordered(c) and c.name not in self.orders]
        for column in unknown[:_MOST_HINTS]:
            yield Hint(
                f"The order of the values of '{column.name}' is not known, and is taken to be "
                f"{listing(self.values(column))}, from the worst or least. Set it if it is another."
            )


def _without(found: dict[str, tuple[str, ...]], known: Sequence[str]) -> dict[str, tuple[str, ...]]:
    """Leave out the marks that the user has named already."""
    new = {name: tuple(m for m in marks if m not in known) for name, marks in found.items()}
    return {name: marks for name, marks in new.items() if marks}


def _on_guess(decision: Column, last_usable: Column, last: Column) -> str:
    if decision is not last_usable:
        return f"No target was set, so '{decision.name}' is the decision, by its name."
    which = "the last column" if decision is last else "the last column that can serve"
    return f"No target was set, so {which}, '{decision.name}', is the decision."


def _preference(column: Column) -> str | None:
    found = column.variable.attributes.get("preference")
    return found if found in (GAIN, COST) else None


def _has_few_values(column: Column) -> bool:
    """Classes repeat, unless they count the rows of a table that has one row for each."""
    if column.distinct <= FEW_VALUES:
        return column.distinct < max(column.known, 4) or column.is_identifier
    if column.distinct > FEW_WHOLE_VALUES or np.nansum(column.numbers() % 1):
        return False
    return column.distinct <= column.known / 4 or column.is_identifier


def _has_few_words(column: Column) -> bool:
    """Orange takes words for free text if the table is short, or if its first rows are numbers."""
    is_few = 1 < column.distinct <= min(FEW_WORDS, 0.8 * column.known)
    if not column.variable.is_string or not is_few:
        return False
    if column.spellings:  # such as 2, 3, 4 and "5 or more"
        n_words = np.isnan(column.numbers()).sum() - column.missing
        return bool(column.odd) and n_words > column.known / 10
    is_short = column.distinct + bool(column.missing) > oranges_most_values(len(column.cells))
    are_words = all(len(text.split()) <= 3 and not text[-1].isdigit() for text in column.texts)
    return is_short and are_words and not column.has_id_name and column.missing < column.known


def _reading(column: Column, marks: Sequence[str]) -> str:
    others = [text for text in column.odd if text not in marks]
    return column.spelling.describe(column.name, column.texts, others)
