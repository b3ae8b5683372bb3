"""Everything that decides what an exact reduction returns."""

from collections.abc import Iterable
from dataclasses import dataclass, fields
from typing import Annotated, Any

from ....stored import stored
from ...options.settings import Checked, Count, Flag, Instance, Names, Number, declared
from ..measures.counted import Dependency, Hybrid
from ..measures.measure import Measure
from ..relations.dominance import Dominance
from ..relations.granulation import Granulation
from .forward import ForwardSearch
from .selection import Search


def search_for(measure: Measure) -> Any:
    """Return the class of the search that claims the measure, or else the forward search."""
    return next((kind for kind in Search.__subclasses__() if kind.serves(measure)), ForwardSearch)


def unread(measure: Measure) -> set[str]:
    """Return the settings that belong to other searches than this measure's."""
    searches: list[Any] = Search.__subclasses__()
    of_any = {field.name for search in searches for field in fields(search)}
    of_its_own = {field.name for field in fields(search_for(measure))}
    return of_any - of_its_own - {"measure"}


@stored("exact settings", version=2)
@dataclass(kw_only=True, eq=False, repr=False)
class Settings(Checked):
    """`RoughReducer` says what each of them means."""

    measure: Annotated[Measure, Instance(kind=Measure, example="Hybrid() or Entropy()")] = Hybrid()
    granulation: Annotated[
        Granulation,
        Instance(kind=Granulation, example="Granulation(radius=0.5)", section="granulation"),
    ] = Granulation()
    tolerance: Annotated[float, Number(high=1, exclude=1)] = 0.0
    max_attributes: Annotated[int | None, Count()] = None
    max_rows: Annotated[int | None, Count(low=2)] = None
    keep: Annotated[Iterable[str], Names()] = ()
    prune: Annotated[bool, Flag()] = True
    per_class: Annotated[bool, Flag()] = False
    three_way: Annotated[bool, Flag(section="three_way")] = False
    reject_below: Annotated[
        float, Number(high=1, exclude=1, section="three_way", needs="three_way")
    ] = 0.0
    sampled_rounds: Annotated[bool, Flag(section="three_way")] = False

    def __post_init__(self) -> None:
        super().__post_init__()
        if isinstance(self.granulation, Dominance):
            if self.measure != Dependency() and not isinstance(self.measure, Hybrid):
                raise ValueError(
                    "Under an order, a reduct keeps the dependency. Choose the measure Dependency "
                    "with a precision of 1, and allow exceptions in the order's own settings."
                )
            self.measure = Dependency()
        if self.max_attributes is not None and self.max_attributes < self._n_kept:
            raise ValueError(
                f"{self._n_kept} attributes must be kept, but at most {self.max_attributes} "
                "are allowed. Keep fewer, or allow more."
            )
        for name in sorted(unread(self.measure)):
            setting = declared(Settings)[name]
            if getattr(self, name) != setting.default and not setting.needs:
                raise ValueError(
                    f"{type(self.measure).__name__} has a search of its own, to which {name} does "
                    f"not apply. Leave {name} at its default, or choose another measure."
                )

    @property
    def _n_kept(self) -> int:
        return len(tuple(self.keep))
