"""The stored form: an object pickles as its kind, a version and its fields.

A pickle names `restore` and nothing else of this add-on, so classes can move and be renamed. This
module and that function must stay where they are.
"""

from collections.abc import Callable
from dataclasses import fields, is_dataclass
from typing import Any, TypeVar

Fields = dict[str, Any]
Class = TypeVar("Class", bound=type)

#: By kind, its class and the version of its fields.
KINDS: dict[str, tuple[type, int]] = {}
#: By kind and version, what turns those fields into the next version's.
UPGRADES: dict[tuple[str, int], Callable[[Fields], Fields]] = {}


def stored(kind: str, version: int = 1) -> Callable[[Class], Class]:
    """Give a class the stored form. A change of its fields needs a new version and an upgrade."""

    def register(cls: Class) -> Class:
        if kind in KINDS:
            raise TypeError(f"The kind '{kind}' belongs to {KINDS[kind][0].__name__} already.")
        KINDS[kind] = cls, version

        def reduce(self: Any, protocol: int) -> Any:
            if type(self) is not cls:  # a user's own subclass stays a plain pickle
                return object.__reduce_ex__(self, protocol)
            return restore, (kind, version, _fields_of(self))

        setattr(cls, "__reduce_ex__", reduce)  # noqa: B010  (mypy refuses to assign a method)
        return cls

    return register


def _fields_of(item: Any) -> Fields:
    if isinstance(item, tuple):
        return dict(item._asdict())  # type: ignore[attr-defined]
    if is_dataclass(item) and item.__dataclass_params__.frozen:  # type: ignore[union-attr]
        return {field.name: getattr(item, field.name) for field in fields(item)}
    return dict(item.__getstate__() or {})


def restore(kind: str, version: int, saved: Fields) -> Any:
    """Return the object that was stored with these fields."""
    if kind not in KINDS or version > KINDS[kind][1]:
        raise ValueError(
            "This file was saved by a newer version of Orange3-RoughSets. Update the add-on under "
            "Options > Add-ons, and open the file again."
        )
    cls, current = KINDS[kind]
    for older in range(version, current):
        saved = UPGRADES[kind, older](saved)
    if issubclass(cls, tuple):
        return cls(**saved)
    item: Any = object.__new__(cls)
    vars(item).update(saved)
    return item
