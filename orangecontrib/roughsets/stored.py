"""The stored form: an object pickles as its kind, a version and its fields.

A pickle names `restore` and nothing else of this add-on, so classes can move and be renamed. This
module and that function must stay where they are.
"""

from collections.abc import Callable
from dataclasses import fields, is_dataclass
from typing import Any, NamedTuple, TypeVar

Fields = dict[str, Any]
#: Returns the next version's fields, or a finished object if the kind has become another.
Upgrade = Callable[[Fields], Any]
Class = TypeVar("Class", bound=type)


class StoredKind(NamedTuple):
    cls: type
    version: int


KINDS: dict[str, StoredKind] = {}
#: By kind and the version that it reads. storage/ fills this.
UPGRADES: dict[tuple[str, int], Upgrade] = {}


def stored(kind: str, version: int = 1) -> Callable[[Class], Class]:
    """Give a class the stored form. A change of its fields needs a new version and an upgrade."""

    def register(cls: Class) -> Class:
        if kind in KINDS:
            raise TypeError(f"The kind '{kind}' belongs to {KINDS[kind].cls.__name__} already.")
        KINDS[kind] = StoredKind(cls, version)

        def reduce(self: Any, protocol: int) -> Any:
            if type(self) is not cls:  # a user's own subclass stays a plain pickle
                return object.__reduce_ex__(self, protocol)
            return restore, (kind, version, fields_of(self))

        setattr(cls, "__reduce_ex__", reduce)  # noqa: B010  (mypy refuses to assign a method)
        return cls

    return register


def upgrade(kind: str, version: int) -> Callable[[Upgrade], Upgrade]:
    """Register what turns the fields of this version into those of the next."""

    def register(function: Upgrade) -> Upgrade:
        UPGRADES[kind, version] = function
        return function

    return register


def fields_of(item: Any) -> Fields:
    """Return what is stored of an object. What a frozen dataclass has cached is left out."""
    if isinstance(item, tuple):
        return dict(item._asdict())  # type: ignore[attr-defined]
    if is_dataclass(item) and item.__dataclass_params__.frozen:  # type: ignore[union-attr]
        return {field.name: getattr(item, field.name) for field in fields(item)}
    return dict(item.__getstate__() or {})


def restore(kind: str, version: int, saved: Fields) -> Any:
    """Return the object that was stored with these fields."""
    while kind not in KINDS or version != KINDS[kind].version:
        if (kind, version) not in UPGRADES:
            raise ValueError(
                "This file was saved by a newer version of Orange3-RoughSets. Update the add-on "
                "under Options > Add-ons, and open the file again."
            )
        upgraded = UPGRADES[kind, version](saved)
        if not isinstance(upgraded, dict):
            return upgraded
        saved = upgraded
        version += 1
    return _built(KINDS[kind].cls, saved)


def _built(cls: type, saved: Fields) -> Any:
    if issubclass(cls, tuple):
        return cls(**saved)
    item: Any = object.__new__(cls)
    if hasattr(item, "__setstate__"):  # Orange's transformations rebuild their caches there
        item.__setstate__(saved)
    else:
        vars(item).update(saved)
    return item
