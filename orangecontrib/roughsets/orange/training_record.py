"""What a model remembers of its training rows, so that it can tell them again once it is saved.

It keeps checksums, and no rows. Whoever has a whole row can tell whether the model learned from it.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from Orange.base import Learner, Model
from Orange.data import Domain, Table, Variable

from ..core.data.system import dense
from ..core.explanation.linked import LinkedColumns, find_linked
from ..preparation.matching import inputs_of, match, used_columns
from ..preparation.recode import texts_of
from ..preparation.tables import HORIZON
from ..storage import recipe
from ..stored import Fields, stored

#: A saved model keeps the smallest of its checksums, up to this number. They are a random sample.
SAVED_CHECKSUMS = 5_000
#: Linked columns are sought in this many rows.
_LINK_ROWS = 10_000


@stored("checksums")
@dataclass(frozen=True, eq=False)
class Checksums:
    """A set of 32-bit checksums, which is complete up to `highest` (a bottom-k sketch)."""

    values: np.ndarray  #: distinct and ascending
    repeated: float  #: the share of the items that equal another
    total: int  #: the sum of all items' checksums
    highest: int = 2**32

    @classmethod
    def of(cls, items: np.ndarray) -> "Checksums":
        sums = checksums(items)
        values, counts = np.unique(sums, return_counts=True)
        repeated = counts[counts > 1].sum() / max(len(items), 1)
        return cls(values, float(repeated), int(sums.sum(dtype=np.int64)))

    def is_of(self, items: np.ndarray) -> bool:
        """Tell whether these are the very same items, in any order."""
        return int(checksums(items).sum(dtype=np.int64)) == self.total

    def shortened(self) -> "Checksums":
        if len(self.values) <= SAVED_CHECKSUMS:
            return self
        kept = self.values[:SAVED_CHECKSUMS]
        return replace(self, values=kept, highest=int(kept[-1]))

    def membership(self, items: np.ndarray) -> np.ndarray:
        """Return 1 for the items of the set, 0 for others, and NaN where it cannot tell."""
        sums = checksums(items)
        return np.where(sums.astype(np.int64) <= self.highest, np.isin(sums, self.values), np.nan)


def checksums(items: np.ndarray) -> np.ndarray:
    """Items are texts, or rows of numbers. Those are rounded as a file may have rounded them."""
    if items.dtype != object:
        with np.errstate(over="ignore"):
            items = np.where(np.isnan(items), np.nan, items + 0.0).astype(np.float32)
    hashes = pd.util.hash_pandas_object(pd.DataFrame(items), index=False)
    return np.asarray(hashes).astype(np.uint32)


@stored("training record")
class TrainingRecord:
    """Columns are numbered as the attributes of the model's `original_domain`.

    rows: checksums of the cells and the decision: in all columns, and in those that it reads.
    groups, last_time: of the columns `group_name` and `time_name`.
    class_counts: by the decision's values; empty for a number.
    linked: the columns that move together, if the model reads any of them.
    learner: what made the model. It is not saved.
    """

    def __init__(self, data: Table, model: Model, learner: Learner | None = None) -> None:
        attributes = model.original_domain.attributes
        used = used_columns(model)
        read = [v for v in model.domain.attributes if used is None or v.name in used]
        names = {v.name for v in inputs_of(read, model.original_domain, model.original_domain)}
        inputs = tuple(i for i, variable in enumerate(attributes) if variable.name in names)
        cells = cells_with_decision(data, model)
        self.rows = {
            columns: Checksums.of(cells[:, [*columns, -1]])
            for columns in dict.fromkeys([tuple(range(len(attributes))), inputs])
        }
        roles = recipe.read(data)[0]
        groups, times = group_names(data, roles.groups), known_times(data, roles.time)
        self.group_name = None if groups is None else roles.groups
        self.groups = None if groups is None else Checksums.of(groups[groups != ""])
        self.time_name = None if times is None else roles.time
        self.last_time = None
        if times is not None:  # a decision from a log is settled only after its horizon
            horizon = float(data.domain[roles.time].attributes.get(HORIZON, 0))
            self.last_time = float(np.nanmax(times)) + horizon
        decision = model.domain.class_var
        classes = cells[~np.isnan(cells[:, -1]), -1] if decision.is_discrete else np.empty(0)
        self.class_counts = np.bincount(classes.astype(int))
        linked = linked_in(data, attributes, model.original_domain)
        self.linked = [each for each in linked if set(each.columns) & set(inputs)]
        self.learner = learner

    def __getstate__(self) -> Fields:
        return vars(self) | {
            "rows": {columns: own.shortened() for columns, own in self.rows.items()},
            "groups": self.groups and self.groups.shortened(),
            "learner": None,
        }


def has_record(model: Model) -> bool:
    return "training_record" in vars(model) or getattr(model, "original_data", None) is not None


def record_of(model: Model) -> TrainingRecord | None:
    """Our learners give their models one. Another model has its training rows until it is saved."""
    record: TrainingRecord | None = vars(model).get("training_record")
    training = getattr(model, "original_data", None)
    return TrainingRecord(training, model) if record is None and training is not None else record


def cells_in(data: Table, columns: Sequence[Variable], original: Domain) -> np.ndarray:
    """Return some of the columns that a model learned from. Absent ones are all missing."""
    domain = Domain(columns)
    return dense(match(data, domain, original, used=()).table.transform(domain).X)


def classes_in(data: Table, decision: Variable) -> np.ndarray:
    """Return each row's decision in the model's terms; NaN if the table does not say."""
    wanted = Domain([], decision)
    return dense(match(data, wanted, wanted).table.transform(wanted).Y).ravel()


def cells_with_decision(data: Table, model: Model) -> np.ndarray:
    cells = cells_in(data, model.original_domain.attributes, model.original_domain)
    return np.column_stack([cells, classes_in(data, model.domain.class_var)])


def group_names(data: Table, name: str | None) -> np.ndarray | None:
    """Return each row's group as text, which is empty if missing; None without such a column."""
    if name is None or name not in data.domain:
        return None
    texts, codes = texts_of(data.domain[name], data.get_column(name))
    return np.array([*texts, ""], object)[codes]


def known_times(data: Table, name: str | None) -> np.ndarray | None:
    if name is None or name not in data.domain or not data.domain[name].is_continuous:
        return None
    times = data.get_column(name).astype(float)
    return None if np.isnan(times).all() else times


def linked_in(
    data: Table,
    variables: Sequence[Variable],
    original: Domain,
    given: Sequence[Sequence[int]] = (),
) -> list[LinkedColumns]:
    """Return the columns that move together. Only one row of a group is evidence of that."""
    if len(data) > _LINK_ROWS:
        data = data[np.random.default_rng(0).permutation(len(data))[:_LINK_ROWS]]
    roles = recipe.read(data)[0]
    groups = group_names(data, roles.groups)
    witnesses = np.arange(len(data))
    if groups is not None:
        witnesses = witnesses[~pd.Series(groups).duplicated().to_numpy() | (groups == "")]
    values = cells_in(data, variables, original).copy()
    values[:, [v.name in (roles.groups, roles.time, *roles.protected) for v in variables]] = np.nan
    is_numeric = np.array([variable.is_continuous for variable in variables], bool)
    return find_linked(values, is_numeric, witnesses, given)
