"""Some hours, weekdays or months in words. A run may wrap around, as "22:00 to 06:00" does."""

from collections.abc import Collection, Sequence

from ..core.data.cycles import CYCLES, HOUR


def cycle_phrases(values: Sequence[str], members: Collection[int]) -> list[str] | None:
    """Return the runs of these categories, or None if the column is no cycle."""
    values = tuple(values)
    if values not in CYCLES.values():
        return None
    size = len(values)
    if len(members) == size:
        return ["any"]
    phrases = []
    for first in sorted(place for place in members if (place - 1) % size not in members):
        length = next(n for n in range(size) if (first + n) % size not in members)
        if values == CYCLES[HOUR]:
            phrases.append(f"{values[first]} to {values[(first + length) % size]}")
        elif length > 2:
            phrases.append(f"{values[first]} to {values[(first + length - 1) % size]}")
        else:
            phrases += [values[(first + n) % size] for n in range(length)]
    return phrases
