"""A property that is computed once, and takes no lock.

In Python 3.11, `functools.cached_property` has one lock for all instances. A thread that waits for
a core inside one search would hold it against another search that has the core, for ever.
"""

from collections.abc import Callable
from typing import Any, Generic, TypeVar

Value = TypeVar("Value")


class lazy(Generic[Value]):
    def __init__(self, compute: Callable[[Any], Value]) -> None:
        self._compute = compute
        self.__doc__ = compute.__doc__

    def __get__(self, instance: object, _owner: type | None = None) -> Value:
        if instance is None:
            return self  # type: ignore[return-value]
        value = self._compute(instance)
        vars(instance)[self._compute.__name__] = value
        return value
