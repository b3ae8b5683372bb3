"""Everything that decides what an exact reduction returns."""

from collections.abc import Iterable
from dataclasses import dataclass, fields
from typing import Annotated, Any

from ....stored import stored
from ...options.checks import listing
from ...options.settings import Checked, Count, Flag, Instance, Loss, Names, Number, declared
from ..measures.counted import Dependency, Hybrid
from ..measures.measure import Measure
from ..relations.dominance import Dominance
from ..relations.granulation import Granulation
from .forward import ForwardSearch
from .selection import Search


def search_for(measure: Measure) -> Any:
    return next((kind for kind in Search.__subclasses__() if kind.serves(measure)), ForwardSearch)


def unread(measure: Measure) -> set[str]:
    """Return the settings that belong to other searches than this measure's."""
    searches: list[Any] = Search.__subclasses__()
    others = {field.name for search in searches for field in fields(search)}
    return others - {"measure", *(field.name for field in fields(search_for(measure)))}


@stored("exact settings")
@dataclass(kw_only=True, eq=False, repr=False)
class Settings(Checked):
    measure: Annotated[Measure, Instance(kind=Measure, example="Hybrid() or Entropy()")] = Hybrid()
    granulation: Annotated[Granulation, Instance(
        kind=Granulation, example="Granulation(radius=0.5)", section="granulation",
    )] = Granulation()  # fmt: skip
    tolerance: Annotated[float, Loss(
        "Power to keep", 0, 1, exclude=1, stored="power",
        hint="Below 100%, the search stops earlier, with fewer attributes.",
        says=lambda lost: f"keeping {100 * (1 - lost):g}% of the power",
    )] = 0.0  # fmt: skip
    max_attributes: Annotated[int | None, Count(
        "Most attributes", says="at most {} attributes",
    )] = None  # fmt: skip
    max_rows: Annotated[int | None, Count(
        "Most rows to search", low=2, unset="all", flag="--max-rows",
        hint="Search a sample of so many rows, and check the result on other rows.",
        says="a sample of {:,} rows",
    )] = None  # fmt: skip
    keep: Annotated[Iterable[str], Names(says=lambda keep: f"always with {listing(keep, 3)}")] = ()
    prune: Annotated[bool, Flag(
        "Drop what became unnecessary", says="no pruning",
        hint="After the search, remove attributes that later ones made redundant.",
    )] = True  # fmt: skip
    per_class: Annotated[bool, Flag(
        "Let each class vote", says="classes vote",
        hint="Each class names the attribute that helps it most, so that small classes are heard.",
    )] = False  # fmt: skip
    three_way: Annotated[bool, Flag(
        "Skip attributes that gain nothing", section="three_way", says="three-way search",
        hint="As Three-Way Accelerator does.",
    )] = False  # fmt: skip
    reject_below: Annotated[float, Number(
        "Reject up to this share of the best gain", 0, 1, exclude=1, section="three_way",
        needs="three_way", says="rejecting at most {:.0%} of the best gain",
    )] = 0.0  # fmt: skip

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
            if (
                getattr(self, name) != (setting := declared(Settings)[name]).default
                and not setting.needs
            ):
                raise ValueError(
                    f"{type(self.measure).__name__} has a search of its own, to which {name} does "
                    f"not apply. Leave {name} at its default, or choose another measure."
                )

    @property
    def _n_kept(self) -> int:
        return len(tuple(self.keep))
