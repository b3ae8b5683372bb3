"""The steps from each stored version of a kind to the next, in a module for each feature."""

from importlib import import_module
from pkgutil import iter_modules

for module in iter_modules(__path__):
    import_module(f"{__name__}.{module.name}")
