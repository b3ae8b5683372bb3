"""Minimal hitting sets by MMCS (Murakami and Uno), of a family that is discovered on the way.

Sets are Python integers used as bit sets. The family is never listed in full: a set that hits
every member known so far goes to an oracle, which returns members that it misses, if any.
"""

from collections.abc import Callable, Iterator

import numpy as np

#: Takes a set's elements. Returns some members that it misses, as members x elements booleans.
Oracle = Callable[[list[int]], np.ndarray]

_MEMBERS_COMPARED = 24


def bit_set(flags: np.ndarray) -> int:
    return int.from_bytes(np.packbits(flags, bitorder="little").tobytes(), "little")


def elements(bits: int) -> Iterator[int]:
    while bits:
        lowest = bits & -bits
        yield lowest.bit_length() - 1
        bits ^= lowest


class HittingSets:
    """`bound` is the greatest size that is looked for; it may be lowered while iterating."""

    def __init__(self, n_elements: int, oracle: Oracle, check: Callable[[], object]) -> None:
        self.bound = n_elements
        self._oracle, self._check = oracle, check
        self._members: list[int] = []
        self._hit_by = [0] * n_elements  # per element, the members that hold it

    def __call__(self, required: list[int], allowed: int) -> Iterator[list[int]]:
        """Yield each hitting set of `required` and `allowed` elements that needs all the latter.

        An element looks needless while the member that needs it is unknown, so a pass that learns
        a member may have missed sets. Passes repeat until one learns nothing.
        """
        found: set[frozenset[int]] = set()
        while True:
            n_known = len(self._members)
            for chosen in self._pass(required, allowed, found):
                found.add(frozenset(chosen))
                yield chosen
            if len(self._members) == n_known:
                return
            self._tidy()

    def _pass(
        self, required: list[int], allowed: int, found: set[frozenset[int]]
    ) -> Iterator[list[int]]:
        # Depth first without recursion, as a set may have more elements than the stack has frames.
        stack = [iter([(list(required), allowed)])]
        while stack:
            self._check()
            if (node := next(stack[-1], None)) is None:
                stack.pop()
                continue
            chosen, allowed = node
            if len(chosen) > self.bound or frozenset(chosen) in found:
                continue
            missed, twice = self._coverage(chosen)
            if not missed:
                if not self._learn(self._oracle(chosen)):
                    yield chosen
                    continue
                missed, twice = self._coverage(chosen)
            if self._can_finish(missed, allowed, self.bound - len(chosen)):
                stack.append(self._children(chosen, len(required), allowed, missed, twice))

    def _children(
        self, chosen: list[int], n_required: int, allowed: int, missed: int, twice: int
    ) -> Iterator[tuple[list[int], int]]:
        """Branch on a missed member with few allowed elements, the most promising one first."""
        hit_by, compared = (
            self._hit_by,
            zip(range(_MEMBERS_COMPARED), elements(missed), strict=False),
        )
        branches = min((self._members[i] & allowed for _, i in compared), key=int.bit_count)
        critical = [hit_by[element] & ~twice for element in chosen[n_required:]]
        for element in sorted(elements(branches), key=lambda e: -(hit_by[e] & missed).bit_count()):
            allowed &= ~(1 << element)
            spared = ~hit_by[element]
            if all(members & spared for members in critical):
                yield [*chosen, element], allowed

    def _coverage(self, chosen: list[int]) -> tuple[int, int]:
        """Return the members that no chosen element hits, and those that several do."""
        once = twice = 0
        for element in chosen:
            twice |= once & self._hit_by[element]
            once |= self._hit_by[element]
        return ((1 << len(self._members)) - 1) & ~once, twice

    def _can_finish(self, missed: int, allowed: int, spare: int) -> bool:
        """Rule out what takes over `spare` more elements: disjoint members need one each."""
        if spare >= allowed.bit_count():
            return True
        while missed and spare > 0:
            for element in elements(self._members[next(elements(missed))] & allowed):
                missed &= ~self._hit_by[element]
            spare -= 1
        return not missed

    def _learn(self, members: np.ndarray) -> bool:
        if len(members):
            for element in np.flatnonzero(members.any(axis=0)):
                self._hit_by[element] |= bit_set(members[:, element]) << len(self._members)
            self._members += map(bit_set, members)
        return bool(len(members))

    def _tidy(self) -> None:
        """Put small members first, where branching looks, and drop those that contain another."""
        members, self._members = sorted(set(self._members), key=int.bit_count), []
        self._hit_by = [0] * len(self._hit_by)
        for member in members:
            self._check()
            if all(kept & ~member for kept in self._members[:2000]):
                for element in elements(member):
                    self._hit_by[element] |= 1 << len(self._members)
                self._members.append(member)
