"""A small table worked through as in a textbook: classes, approximations, matrix and reducts."""

from collections.abc import Iterable, Sequence
from string import ascii_lowercase

import numpy as np

from ..core.data.system import DecisionSystem
from ..core.exact.measures.approximations import Regions
from ..core.exact.measures.textbook import Clause, RowComparison, absorbed, equivalence_classes
from ..core.exact.relations.granulation import Granulation
from ..core.exact.search.exhaustive import AllReducts
from ..core.options.checks import listing

#: The most factors of a formula that are written out.
MOST_FACTORS = 40
#: Attributes get letters if all their names together are longer than this.
_LONGEST_ENTRY = 40

#: A title, sentences, and a table's header and rows.
Part = tuple[str, Sequence[str], Sequence[str], Sequence[Sequence[str]]]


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


def inexact(system: DecisionSystem, comparison: RowComparison, exact: RowComparison) -> str:
    """Name the attributes in which rows with different values are not told apart, if any."""
    is_blurred = (exact.discerning & ~comparison.discerning).any(axis=(0, 1))
    names = system.named(np.flatnonzero(is_blurred))
    if not names:
        return ""
    return (
        f"In {listing(names)}, some different numbers count as alike. A textbook that compares "
        "exact values may get other results."
    )


def classes(comparison: RowComparison, names: np.ndarray, remarks: list[str]) -> Part:
    if comparison.is_equivalence():
        sets = [_set(names[list(rows)]) for rows in equivalence_classes(comparison.alike)]
        lines = ["The rows that no attribute tells apart:", f"U/IND = {_set(sets)}", *remarks]
        return "Indiscernibility classes", lines, (), ()
    explanation = (
        "Under these settings a row can be like two rows that are not like each other. So there "
        "are no indiscernibility classes, and each row has a neighborhood of its own. Exact values "
        "or ranges give classes."
    )
    rows = [(name, _set(names[alike])) for name, alike in zip(names, comparison.alike, strict=True)]
    return "Neighborhoods", [explanation, *remarks], ("Row", "Rows like it"), rows


def approximations(
    system: DecisionSystem, regions: Regions, names: np.ndarray, decision: str, beta: float
) -> Part:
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
    return "Approximations", lines, header, rows


def matrix(system: DecisionSystem, comparison: RowComparison, names: np.ndarray) -> Part:
    """The matrix is symmetric, so only the part below its diagonal is written."""
    symbols = _symbols(system.names)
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
    return "Discernibility matrix", lines, ("", *names[:last]), rows


def function(
    system: DecisionSystem,
    granulation: Granulation,
    comparison: RowComparison,
    found: AllReducts | None,
) -> Part:
    """`found` is None where the granulation does not let all reducts be listed."""
    title = "Discernibility function"
    if found is None:
        sentence = (
            f"Under the {granulation.metric.capitalize()} distance, numbers tell rows apart "
            "together, so the matrix does not give the reducts. Choose the Chebyshev distance, "
            "ranges or exact values."
        )
        return title, [sentence], (), ()
    clauses = comparison.clauses()
    if not clauses:
        sentence = "No row is certain, so there is no pair of rows that a reduct must tell apart."
        return title, [sentence], (), ()

    shortened = absorbed(clauses)
    symbols = _symbols(system.names)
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
    return title, lines, (), ()


def _formula(factors: Sequence[Clause], symbols: Sequence[str], inner: str, outer: str) -> str:
    texts = []
    for factor in factors[:MOST_FACTORS]:
        text = f" {inner} ".join(symbols[column] for column in factor)
        needs_brackets = len(factor) > 1 and len(factors) > 1
        texts.append(f"({text})" if needs_brackets else text)
    if len(factors) > MOST_FACTORS:
        texts.append(f"… ({len(factors) - MOST_FACTORS:,} more)")
    return f" {outer} ".join(texts)
