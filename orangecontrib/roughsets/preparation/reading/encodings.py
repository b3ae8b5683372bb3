"""The encoding of a text file, from chardet."""

import io
import re
from itertools import islice

import chardet

#: So many lines with letters beyond ASCII show their language.
_LINES = 2000


def is_certain(encoding: str) -> bool:
    """Tell the encodings that show in the bytes. A code page is a guess from its letters."""
    return encoding.lower().startswith(("ascii", "utf", "iso-2022"))


def encoding_of(content: bytes) -> str | None:
    """Return None for what is no text."""
    era = chardet.EncodingEra.MODERN_WEB  # no code pages of DOS or of old Macs
    return chardet.detect(_words(content), encoding_era=era)["encoding"]


def _words(content: bytes) -> bytes:
    """Return each cell of words once. chardet's models are of prose, not of repeated cells."""
    header = io.BytesIO(content).readline()
    lines = islice((line for line in io.BytesIO(content) if not line.isascii()), _LINES)
    cells = dict.fromkeys(re.split(rb"[\r\n,;\t]+", b"".join([header, *lines])))
    return b" ".join(cell for cell in cells if re.search(rb"[A-Za-z\x80-\xff]", cell))
