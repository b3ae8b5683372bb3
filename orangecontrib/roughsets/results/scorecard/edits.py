"""A scorecard's edits in words, and what the user should know about their effect."""

from collections.abc import Iterator, Sequence

from ...core.options.checks import listing
from ...core.scorecard.edits import DOWN, UP, Cell, Edits, as_amount
from ..legend import Legend, bound
from .lines import CardText

#: A line may have thousands of categories.
_MOST_NAMED = 6


def described(edits: Edits, legend: Legend, classes: Sequence[str]) -> str:
    return " ".join(_sentences(edits, legend, classes))


def _sentences(edits: Edits, legend: Legend, classes: Sequence[str]) -> Iterator[str]:
    if len(edits.drop) == len(edits.keep) == 1:
        yield f"'{edits.drop[0]}' is swapped for '{edits.keep[0]}'."
    else:
        yield from (f"'{name}' is dropped." for name in edits.drop)
        yield from (f"'{name}' is kept on the card." for name in edits.keep)
    for first, second in edits.drop_pairs:
        yield f"'{first}' and '{second}' have no line together."
    for name, cuts in edits.cuts.items():
        written = "; ".join(map(legend.dates.get(name, bound), cuts))
        yield f"'{name}' is cut at {written}." if cuts else f"'{name}' has one line."
    for name, groups in edits.categories.items():
        yield f"'{name}' is grouped as {'; '.join(listing(g, _MOST_NAMED) for g in groups)}."
    for name, way in edits.directions.items():
        yield f"'{name}': {direction_words(way, legend, classes)}."
    for name, typed in edits.points.items():
        if not typed:
            yield "Its typed points are gone."
        for cell, points in typed.items():
            line = f"The line of '{name}' that holds {_written(name, cell, legend)}"
            yield f"{line} gets {bound(points)}{' points' if classes else ''}."


def direction_words(way: str | None, legend: Legend, classes: Sequence[str]) -> str:
    if way is None:
        return "may rise and fall"
    if len(classes) == 2:
        way = way if way in classes else {DOWN: classes[0], UP: classes[1]}.get(way, way)
    if way in classes or way not in (UP, DOWN):
        return f"higher speaks for {legend.decision} = {way}"
    return f"higher means a {'higher' if way == UP else 'lower'} {legend.decision}"


def _written(name: str, cell: Cell, legend: Legend) -> str:
    if cell is None:
        return "missing cells"
    if name in legend.categories:
        return f"'{cell}'"
    return legend.dates.get(name, bound)(as_amount(name, cell))


def remarks(
    text: CardText, edits: Edits, contradicted: Sequence[str], turned: Sequence[str]
) -> Iterator[str]:
    """Yield where the card is not as its settings may lead one to expect.

    contradicted, turned: the columns whose direction the rows go against, or the typed points.
    """
    if contradicted:
        it = "it gets" if len(contradicted) == 1 else "they get"
        yield (
            f"These rows go against the direction that is set for {listing(contradicted, 20)}, so "
            f"{it} no points. Check the direction, and which class is the good one."
        )
    if turned:
        yield f"The typed points of {listing(turned)} go against the direction that is set there."
    for name in dict.fromkeys([*edits.categories, *edits.points]):
        known = set(text.legend.categories.get(name, ()))
        named = [member for group in edits.categories.get(name, ()) for member in group]
        named += [str(cell) for cell in edits.points.get(name, ()) if cell is not None]
        unknown = [member for member in dict.fromkeys(named) if member not in known]
        if known and unknown:
            yield f"An edit of '{name}' names {listing(unknown)}, which this table does not have."
    wanted = text.card.scale.wanted
    if wanted and wanted.nonnegative and text.card.start[0] < 0:
        yield (
            "The start is negative, since the worst possible row lies below 0 on this scale. "
            f"Raise the scale's points by {-text.card.start[0]:,}, or let fewer points double the "
            "odds."
        )


def passed_over(names: Sequence[str]) -> str:
    return f"The edits of {listing(names)} do not apply here. The column is absent, or set aside."
