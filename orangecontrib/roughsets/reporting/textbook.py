"""A small table worked through as in a textbook: classes, approximations, matrix and reducts."""

from collections.abc import Iterable, Sequence
from string import ascii_lowercase

import numpy as np
from Orange.data import Table, Variable

from ..core.data.system import DecisionSystem
from ..core.exact.measures.approximations import Regions
from ..core.exact.measures.textbook import Clause, RowComparison, absorbed, equivalence_classes
from ..core.exact.relations.granulation import Granulation
from ..core.exact.search import exhaustive
from ..core.options.checks import listing
from ..core.predictive.learned_granulation import resolved
from ..core.runtime.progress import Watch
from ..orange.reducers.exact import approximate_quietly
from ..preparation.tables import rows_without_decision, system_of
from ..results.wording import counted
from .sections import ReportSection

#: Nobody reads a larger table's matrix. The attributes must not outnumber the letters.
MOST_ROWS = 50
MOST_ATTRIBUTES = 20
#: The most factors of a formula that are written out.
_MOST_FACTORS = 40
#: Attributes get letters if all their names together are longer than this.
_LONGEST_ENTRY = 40


def textbook_report(
    data: Table, granulation: Granulation, beta: float = 1.0
) -> list[ReportSection]:
    """Return the sections, or only a caution that says why this table has none."""
    n_attributes = len(data.domain.attributes)
    try:
        if len(data) > MOST_ROWS or n_attributes > MOST_ATTRIBUTES:
            raise ValueError(
                f"The textbook's objects are spelled out for up to {MOST_ROWS} rows and "
                f"{MOST_ATTRIBUTES} attributes. This table has {counted(len(data), 'row')} and "
                f"{counted(n_attributes, 'attribute')}. Take a part of it with Data Sampler or "
                "Select Columns."
            )
        system = system_of(data)
        granulation = resolved(granulation, system)
        comparison = RowComparison.of(system, granulation, Watch())
    except ValueError as error:
        return [ReportSection(lines=[str(error.args[0])], role="caution")]

    regions = approximate_quietly(data, granulation, None, beta)
    assert isinstance(regions, Regions)
    names = row_names(data)
    names_in_system = names[system.row_ids]
    symbols = _symbols(system.names)
    sections = [
        _classes(comparison, names_in_system, rows_without_decision(data)),
        _approximations(system, regions, names, data.domain.class_var.name, beta),
        _matrix(system, comparison, names_in_system, symbols),
        _function(system, granulation, comparison, symbols),
    ]
    caution = _inexact(system, granulation, comparison)
    return [caution, *sections] if caution else sections


def is_refusal(report: Sequence[ReportSection]) -> bool:
    return all(section.role == "caution" for section in report)


def row_names(data: Table) -> np.ndarray:
    """Return the texts of the first meta that names every row, or else x1, x2 and so on."""
    texts_first = sorted(data.domain.metas, key=lambda variable: variable.is_continuous)
    for variable in texts_first:
        names = _texts(data, variable)
        if all(names) and len(set(names)) == len(data):
            return np.array(names)
    return np.array([f"x{number}" for number in range(1, len(data) + 1)])


def _texts(data: Table, variable: Variable) -> list[str]:
    """A missing cell names no row, and neither does a number with a fraction."""
    cells = data.get_column(variable)
    if variable.is_string:
        return [cell if isinstance(cell, str) else "" for cell in cells]
    return [variable.str_val(cell) if float(cell).is_integer() else "" for cell in cells]


def _symbols(names: Sequence[str]) -> Sequence[str]:
    """Return what stands for each attribute in the matrix and in formulas."""
    if _are_symbols(names) or len(", ".join(names)) <= _LONGEST_ENTRY:
        return names
    return tuple(ascii_lowercase[: len(names)])


def _are_symbols(names: Sequence[str]) -> bool:
    """Tell whether all are as short as b or a12."""
    return all(len(name) <= 3 for name in names)


def _set(members: Iterable[str]) -> str:
    text = ", ".join(members)
    return f"{{{text}}}" if text else "∅"


def _inexact(
    system: DecisionSystem, granulation: Granulation, comparison: RowComparison
) -> ReportSection:
    """Name the attributes in which rows with different values are not told apart."""
    exact = RowComparison.of(system, Granulation(radius=0, missing=granulation.missing), Watch())
    is_blurred = (exact.discerning & ~comparison.discerning).any(axis=(0, 1))
    names = system.named(np.flatnonzero(is_blurred))
    if not names:
        return ReportSection()
    sentence = (
        f"In {listing(names)}, some different numbers count as alike. A textbook that compares "
        "exact values may get other results."
    )
    return ReportSection(lines=[sentence], role="caution")


def _classes(comparison: RowComparison, names: np.ndarray, remarks: list[str]) -> ReportSection:
    if comparison.is_equivalence():
        classes = [_set(names[list(rows)]) for rows in equivalence_classes(comparison.alike)]
        lines = ["The rows that no attribute tells apart:", f"U/IND = {_set(classes)}", *remarks]
        return ReportSection("Indiscernibility classes", lines)
    explanation = (
        "Under these settings a row can be like two rows that are not like each other. So there "
        "are no indiscernibility classes, and each row has a neighborhood of its own. Exact values "
        "or ranges give classes."
    )
    rows = [(name, _set(names[alike])) for name, alike in zip(names, comparison.alike, strict=True)]
    return ReportSection(
        "Neighborhoods", [explanation, *remarks], header=("Row", "Rows like it"), rows=rows
    )


def _approximations(
    system: DecisionSystem, regions: Regions, names: np.ndarray, decision: str, beta: float
) -> ReportSection:
    rows = []
    for name in system.classes:
        lower = regions.lower(name)
        upper = regions.upper(name)
        members = system.row_ids[system.labels == system.label(name)]
        sets = [_set(names[chosen]) for chosen in (members, lower, upper, upper & ~lower)]
        rows.append((name, *sets, f"{lower.sum()}/{upper.sum()}"))

    dependency = f"{regions.dependency:.3g}"
    if not np.ptp(system.weights):
        dependency = f"{regions.positive.sum()}/{len(system.labels)} = {dependency}"
    lines = [
        "A class certainly has the rows of its lower approximation, and possibly those of its "
        "upper one.",
        f"Positive region: POS = {_set(names[regions.positive])}. Dependency: γ = {dependency}.",
    ]
    if beta < 1:
        lines.append(f"A row is certain here if a share of β = {beta:g} of its neighbors agree.")
    header = (decision, "Rows", "Lower", "Upper", "Boundary", "Accuracy")
    return ReportSection("Approximations", lines, header=header, rows=rows)


def _matrix(
    system: DecisionSystem, comparison: RowComparison, names: np.ndarray, symbols: Sequence[str]
) -> ReportSection:
    """The matrix is symmetric, so only the part below its diagonal is written."""
    binding = comparison.binding_pairs()
    comma = "," if _are_symbols(symbols) else ", "  # without a space, an entry keeps to one line

    def entry(row: int, other: int) -> str:
        if other >= row:
            return ""
        if not comparison.differ_in_class[row, other]:
            return "–"
        text = comma.join(symbols[i] for i in np.flatnonzero(comparison.discerning[row, other]))
        if not text:
            return "∅"
        return text if binding[row, other] else f"({text})"

    last = len(names) - 1
    rows = [
        (names[row], *(entry(row, other) for other in range(last))) for row in range(1, last + 1)
    ]
    lines = [
        "The attributes that tell two rows of different classes apart. A dash marks rows of one "
        "class, and ∅ rows that no attribute tells apart."
    ]
    if (comparison.differ_in_class & comparison.discerning.any(axis=2) & ~binding).any():
        lines.append(
            "An entry in brackets belongs to two uncertain rows. A reduct keeps the positive "
            "region, so it need not tell those apart."
        )
    if symbols is not system.names:
        legend = (f"{letter} = {name}" for letter, name in zip(symbols, system.names, strict=True))
        lines.append(", ".join(legend))
    return ReportSection("Discernibility matrix", lines, header=("", *names[:last]), rows=rows)


def _function(
    system: DecisionSystem,
    granulation: Granulation,
    comparison: RowComparison,
    symbols: Sequence[str],
) -> ReportSection:
    title = "Discernibility function"
    numeric = system.named(np.flatnonzero(system.levels == 0))
    if not exhaustive.can_enumerate(numeric, granulation):
        sentence = (
            f"Under the {granulation.metric.capitalize()} distance, numbers tell rows apart "
            "together, so the matrix does not give the reducts. Choose the Chebyshev distance, "
            "ranges or exact values."
        )
        return ReportSection(title, [sentence])
    clauses = comparison.clauses()
    if not clauses:
        sentence = "No row is certain, so there is no pair of rows that a reduct must tell apart."
        return ReportSection(title, [sentence])

    shortened = absorbed(clauses)
    found = exhaustive.all_reducts(system, granulation, limit=_MOST_FACTORS, time_limit=None)
    terms = [system.columns(reduct) for reduct in found.reducts]
    core = system.named(clause[0] for clause in shortened if len(clause) == 1)
    more = "" if found.complete else " ∨ …"
    reducts = ", ".join(map(_set, found.reducts))
    lines = [
        "One attribute of every entry must be kept:",
        f"f = {_formula(clauses, symbols, inner='∨', outer='∧')}",
        "An entry that contains another is absorbed:",
        f"f = {_formula(shortened, symbols, inner='∨', outer='∧')}",
        "Multiplied out, each term is a reduct:",
        f"f = {_formula(terms, symbols, inner='∧', outer='∨')}{more}",
        f"Reducts: {reducts}" if found.complete else f"Some of the reducts: {reducts}",
        f"Core, from the entries with one attribute: {_set(core)}",
    ]
    return ReportSection(title, lines)


def _formula(factors: Sequence[Clause], symbols: Sequence[str], inner: str, outer: str) -> str:
    texts = []
    for factor in factors[:_MOST_FACTORS]:
        text = f" {inner} ".join(symbols[column] for column in factor)
        needs_brackets = len(factor) > 1 and len(factors) > 1
        texts.append(f"({text})" if needs_brackets else text)
    if len(factors) > _MOST_FACTORS:
        texts.append(f"… ({len(factors) - _MOST_FACTORS:,} more)")
    return f" {outer} ".join(texts)
