"""What the columns of a table look like: identifiers, marks for missing cells, a misread header."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from Orange.data import Table, Variable

from ..core.checks import listing
from ..core.progress import Progress
from ..core.system import dense
from .recode import as_number, texts_of

MISSING_MARKS = frozenset(
    {"*", "-", "--", "–", "—", "??", "n/a", "na", "n.a.", "#n/a", "#na", "null", "nan", "(null)"}
    | {"#value!", "#div/0!", "#ref!", "(blank)", "missing", r"\n"}
)
_ID_NAME = re.compile(
    r"(?i:(^|[\W_])(id|key|index|uid)$|^id[\W_]|^(no|nr|row|#|number|case)\.?$)|[a-z]I[dD]$|编号|序号"
)
_AS_TEXT = {
    "dates": re.compile(
        r"(\d{4}([/.-]\d\d?){2}|(\d\d?[/.-]){2}(\d\d){1,2}"
        r"|(\d\d?[ -]\w{3,9}|\w{3,9} \d\d?,?)[ -]\d{4})([ T][\d:]+( ?[AP]M)?)?"
    ),
    "numbers": re.compile(r"[-+−(]?\s*[$€£¥]?\s*[-+−]?\d[\d\s.,'’]*\s*[$€£¥%]?[-)]?"),
}
_REMEDY = "Load the file with CSV File Import, where that can be set, or mend the file."


@dataclass(frozen=True, eq=False)
class Column:
    variable: Variable
    cells: np.ndarray
    distinct: int
    missing: int
    texts: tuple[str, ...]  #: the values that occur, unless it is numeric
    is_identifier: bool

    @property
    def name(self) -> str:
        return str(self.variable.name)

    @property
    def is_unnamed(self) -> bool:
        return bool(re.fullmatch(r"Feature \d+", self.name))

    @property
    def is_padding(self) -> bool:
        """Tell whether it is only a separator at the start or the end of each line."""
        return self.is_unnamed and not self.distinct

    def holds_numbers(self, marks: Collection[str]) -> bool:
        """Tell whether it is numeric, or would be without some marks for missing cells."""
        numbers = (as_number(text) for text in self.texts if text not in marks)
        return all(map(np.isfinite, numbers))


def survey(data: Table, progress: Progress | None = None) -> list[Column]:
    """Describe the attributes, the targets and the metas, in that order."""
    domain = data.domain
    targets = dense(data.Y).reshape(len(data), len(domain.class_vars))
    metas = data.metas if isinstance(data.metas, np.ndarray) else dense(data.metas)
    columns: list[Column] = []
    variables = (*domain.variables, *domain.metas)
    for variable, cells in zip(variables, [*dense(data.X).T, *targets.T, *metas.T], strict=True):
        columns.append(_describe(variable, cells))
        if progress:
            progress(len(columns) / len(variables))
    return columns


def _describe(variable: Variable, cells: np.ndarray) -> Column:
    if variable.is_continuous:
        cells = cells.astype(float, copy=False)
        known = cells[~np.isnan(cells)]
        distinct, texts = len(np.unique(known)), []
        is_identifier = not variable.is_time and _counts_rows(variable.name, known, distinct)
    else:
        values, rows = texts_of(variable, cells)
        known = rows[rows >= 0]
        texts = [values[i] for i in np.flatnonzero(np.bincount(known))]
        distinct = len(texts)
        is_identifier = distinct >= max(5, 0.9 * len(known))
    is_identifier = is_identifier and 2 * len(known) > len(cells)
    return Column(variable, cells, distinct, len(cells) - len(known), tuple(texts), is_identifier)


def _counts_rows(name: str, known: np.ndarray, distinct: int) -> bool:
    """Tell whole numbers that name or count the rows from measurements that happen to differ."""
    if distinct < max(4, 0.9 * len(known)) or (known != np.floor(known)).any():
        return False
    steps, span = np.diff(known), known.max() - known.min() + 1
    in_order = (steps > 0).all() or (steps < 0).all()
    crowded = span <= distinct * (1.25 if distinct >= 20 else 1)
    return bool(_ID_NAME.search(name) or crowded or (in_order and np.median(abs(steps)) <= 2))


def misread_header(columns: Sequence[Column]) -> str | None:
    """Say so if the names of the columns cannot be the file's real header."""
    if len(columns) == 1:
        return (
            f"Only one column was read, '{columns[0].name}'. Perhaps Orange missed the separator, "
            f"or took a title line for the header. {_REMEDY}"
        )
    filled = [column for column in columns if column.distinct]
    unnamed = [c for c in filled if c.is_unnamed]
    if 2 * len(unnamed) >= len(filled) > 0 and all(c.texts for c in filled):
        cells = [texts_of(c.variable, c.cells)[1] for c in unnamed]
        for row in range(min(10, len(cells[0]))):
            if all(rows[row] >= 0 and (rows == rows[row]).sum() == 1 for rows in cells):
                return (
                    "Orange has misread the header: the column names seem to stand in a row of "
                    f"data, as when a title line is above them. {_REMEDY}"
                )
    echoes = [c for c in filled if _bare_name(c) in c.texts]
    numbers = [c for c in filled if not c.texts and np.isfinite(as_number(_bare_name(c)))]
    judged = [c for c in filled if c.variable.is_primitive()]
    worded = any(np.isnan(as_number(_bare_name(c))) for c in echoes)
    if worded and len(echoes) + len(numbers) >= max(2, 0.7 * len(judged)):
        return (
            f"Orange has misread the header: the column names ({listing(c.name for c in echoes)}) "
            "are also values in their columns. The file seems to have no header line, or to "
            f"repeat it. {_REMEDY}"
        )
    return None


def _bare_name(column: Column) -> str:
    """Return the name without the number that Orange adds to a repeated one."""
    return re.sub(r" \(\d+\)$", "", column.name)


def missing_marks(columns: Sequence[Column], known: Collection[str]) -> dict[str, list[str]]:
    """Return the values that look like a missing cell, each with the columns that have it."""
    found = defaultdict(list)
    for column in columns:
        marks = [t for t in column.texts if t.casefold() in MISSING_MARKS and t not in known]
        # A dash is a real value beside a plus, and among other dashes or stars.
        if marks and not {"+", "**"}.intersection(column.texts):
            for mark in marks:
                found[mark].append(column.name)
    return found


def case_variants(columns: Sequence[Column]) -> Iterator[str]:
    """Yield the values of a column that differ only in letter case."""
    for column in columns:
        spellings = defaultdict(list)
        for text in column.texts:
            spellings[text.casefold()].append(text)
        for same in spellings.values():
            if len(same) > 1:
                yield f"{listing(same)} in '{column.name}'"


def read_as_text(columns: Sequence[Column], marks: Collection[str]) -> Iterator[str]:
    """Yield sentences on numbers and dates that a few cells or their format turned into text."""
    found: dict[str, dict[str, str]] = {kind: {} for kind in _AS_TEXT}
    for column in columns:
        texts = [t for t in column.texts if t not in marks and t.casefold() not in MISSING_MARKS]
        texts = texts[:2000]
        odd = next((text for text in texts if np.isnan(as_number(text))), None)
        for kind, look in _AS_TEXT.items() if odd else ():
            if sum(bool(look.fullmatch(text)) for text in texts) >= max(3, 0.7 * len(texts)):
                found[kind][column.name] = str(odd)
                break
    for kind, examples in found.items():
        if examples:
            yield (
                f"The {kind} in {listing(examples)} were read as text because of cells such as "
                f"'{next(iter(examples.values()))}'. {_REMEDY}"
            )
