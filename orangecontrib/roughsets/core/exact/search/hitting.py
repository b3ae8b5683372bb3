"""Minimal hitting sets by MMCS (Murakami and Uno), of a family that is discovered on the way.

Sets are Python integers used as bit sets. The family is never listed in full: a set that hits
every member known so far goes to an oracle, which returns members that it misses, if any.
"""

import math
from collections.abc import Callable, Iterator
from itertools import islice

import numpy as np

from ...data.prices import Tariff

#: Takes a set's elements. Returns some members that it misses, as members x elements booleans.
Oracle = Callable[[list[int]], np.ndarray]

#: The missed members among which branching takes the narrowest. Small ones come first.
_MEMBERS_COMPARED = 24
#: The first members that each other one is tested for containing. It bounds the time of tidying.
_ABSORBING = 2000


def bit_set(flags: np.ndarray) -> int:
    return int.from_bytes(np.packbits(flags, bitorder="little").tobytes(), "little")


def elements(bits: int) -> Iterator[int]:
    while bits:
        lowest = bits & -bits
        yield lowest.bit_length() - 1
        bits ^= lowest


class HittingSets:
    """Only sets that cost less than `bound` are looked for; it may be lowered while iterating."""

    def __init__(self, tariff: Tariff, oracle: Oracle, check: Callable[[], object]) -> None:
        self.bound = math.inf
        n_elements = len(tariff.own)
        self._tariff = tariff
        self._oracle = oracle
        self._check = check
        self._sharers = list(map(bit_set, tariff.users))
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
            node = next(stack[-1], None)
            if node is None:
                stack.pop()
                continue
            chosen, allowed = node
            spare = self.bound - self._tariff.of(chosen) if self.bound < math.inf else math.inf
            if spare <= 0 or frozenset(chosen) in found:
                continue
            missed, twice = self._coverage(chosen)
            if not missed:
                if not self._learn(self._oracle(chosen)):
                    yield chosen
                    continue
                missed, twice = self._coverage(chosen)
            further = self._tariff.further(chosen).tolist()
            if spare == math.inf or self._can_finish(chosen, missed, allowed, further, spare):
                children = self._children(chosen, len(required), allowed, missed, twice, further)
                stack.append(children)

    def _children(
        self,
        chosen: list[int],
        n_required: int,
        allowed: int,
        missed: int,
        twice: int,
        further: list[float],
    ) -> Iterator[tuple[list[int], int]]:
        """Branch on a missed member with few allowed elements, the most promising one first."""
        hit_by = self._hit_by
        compared = islice(elements(missed), _MEMBERS_COMPARED)
        branches = min((self._members[i] & allowed for i in compared), key=int.bit_count)
        # Per chosen element, the members that it alone hits. It must keep one, or it is needless.
        critical = [hit_by[element] & ~twice for element in chosen[n_required:]]

        def price_per_hit(element: int) -> float:
            return further[element] / (hit_by[element] & missed).bit_count()

        for element in sorted(elements(branches), key=price_per_hit):
            allowed &= ~(1 << element)
            spared = ~hit_by[element]
            if all(members & spared for members in critical):
                yield [*chosen, element], allowed

    def _coverage(self, chosen: list[int]) -> tuple[int, int]:
        """Return the members that no chosen element hits, and those that several do."""
        once = 0
        twice = 0
        for element in chosen:
            twice |= once & self._hit_by[element]
            once |= self._hit_by[element]
        return ((1 << len(self._members)) - 1) & ~once, twice

    def _can_finish(
        self, chosen: list[int], missed: int, allowed: int, further: list[float], spare: float
    ) -> bool:
        """Members with no element and no shared price in common each cost their cheapest one."""
        taken = sum(1 << element for element in chosen)
        unpaid = [sharers for sharers in self._sharers if not sharers & taken]
        while missed and spare > 0:
            member = self._members[next(elements(missed))] & allowed
            spare -= min((further[element] for element in elements(member)), default=math.inf)
            reach = member
            for sharers in unpaid:
                if sharers & member:
                    reach |= sharers & allowed
            for element in elements(reach):
                missed &= ~self._hit_by[element]
        return spare > 0

    def _learn(self, members: np.ndarray) -> bool:
        """Add members to the family, and tell whether there were any."""
        if len(members):
            for element in np.flatnonzero(members.any(axis=0)):
                self._hit_by[element] |= bit_set(members[:, element]) << len(self._members)
            self._members += map(bit_set, members)
        return bool(len(members))

    def _tidy(self) -> None:
        """Put small members first, where branching looks, and drop those that contain another."""
        members = sorted(set(self._members), key=int.bit_count)
        self._members = []
        self._hit_by = [0] * len(self._hit_by)
        for member in members:
            self._check()
            if all(kept & ~member for kept in self._members[:_ABSORBING]):
                for element in elements(member):
                    self._hit_by[element] |= 1 << len(self._members)
                self._members.append(member)
