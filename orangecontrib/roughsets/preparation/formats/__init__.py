"""Readers of the field's files. Importing this registers them with Orange."""

from Orange.data.io import FileFormat

from .arff import ArffReader
from .isf import IsfReader
from .lers import LersReader
from .rses import RsesReader

READERS = (ArffReader, IsfReader, RsesReader, LersReader)

# Orange remembers which readers there were when it first opened a file.
type(FileFormat)._ext_to_attr_if_attr2.cache_clear()
