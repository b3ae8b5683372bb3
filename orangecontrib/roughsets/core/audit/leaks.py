from ..inference.leaks import Leak, find_leaks as _find  # noqa


def find_leaks(system, progress=None):  # noqa
    return _find(system, None, progress)
