"""The command that adds a saved model's answers and reasons to a file."""

import argparse
import pickle
from pathlib import Path

from Orange.base import Model
from Orange.data import Table
from Orange.data.table import DomainTransformationError

from ..core.data.system import require_rows
from ..core.runtime.progress import Progress
from ..orange.door.door import by_name
from ..orange.explanation.reasons import explain
from ..preparation.tables import as_metas, with_metas
from ..reporting.models import answer_rows, answer_sections
from ..results.new_rows import without_reasons
from . import history, table
from .output import write
from .terminal import Notes, Printed, flag_of, flags_given, progress_bar

#: The only flags that mean something when a saved model is applied.
_WITH_APPLY = {
    *("file", "sheet", "separator", "encoding", "decimal", "no_guess"),
    *("apply", "output", "json"),
    *history.WITH_APPLY,
}


def apply(file: Path, options: argparse.Namespace, notes: Notes) -> Printed:
    if unfit := [name for name in flags_given(options, vars(options)) if name not in _WITH_APPLY]:
        raise ValueError(
            f"{flag_of(unfit[0])} does not go with --apply, since the model holds the settings "
            "that it was fitted with. Leave it out."
        )
    model = _load(options.apply)
    opened = table.opened(file, options, notes)
    require_rows(len(opened.table))
    source = history.to_answer(opened, model, options, notes)
    answered = _answered(source.table, model, notes)
    answers = answered.domain.metas[len(source.table.domain.metas) :]
    answers += history.also_shown(source.table, opened, model, options)
    if options.output:
        notes.tell(write(options.output, source, answered, with_roles=False))
    names = ["Row", *(variable.name for variable in answers)]
    rows = answer_rows(answered, answers) if options.json else []
    facts = {"rows": [dict(zip(names, row, strict=True)) for row in rows]}
    return Printed(answer_sections(model, answered, answers), facts)


def _load(file: Path) -> Model:
    remedy = "Give a file from --save, or from Orange's Save Model."
    try:
        model = pickle.loads(file.read_bytes())
    except OSError as error:
        raise ValueError(f"Cannot read the model {file}: {error.strerror}. {remedy}") from None
    except Exception as error:  # unpickling raises all kinds
        cause = str(error).rstrip(".")
        raise ValueError(f"Cannot read the model {file}: {cause}. {remedy}") from None
    if not isinstance(model, Model):
        raise ValueError(f"{file} holds no model. {remedy}")
    return model


def _answered(rows: Table, model: Model, notes: Notes) -> Table:
    """Return the rows with the model's answers and reasons as their last metas."""
    try:
        with notes.catching(), progress_bar("Deciding") as progress:
            if hasattr(model, "decide"):
                return model.decide(rows)
            return _explained(rows, model, notes, progress)
    except DomainTransformationError as error:
        raise ValueError(str(error)) from None


def _explained(rows: Table, model: Model, notes: Notes, progress: Progress | None) -> Table:
    """A model that uses no column, or that keeps nothing of its training rows, has no reasons."""
    try:
        return explain(rows, model, progress_callback=progress)
    except ValueError as error:
        if model.domain.class_var is None:
            raise
        # Orange would number the answers by the classes of the rows' own target.
        answers = by_name(model)(as_metas(rows, rows.domain.class_vars))  # or refuses unfit rows
        cause = str(error).partition(". ")[0].rstrip(".")
        notes.tell([without_reasons(cause)])
    answer = model.domain.class_var.copy(compute_value=None, name="Answer")
    return with_metas(rows, [(answer, answers.astype(float))])
