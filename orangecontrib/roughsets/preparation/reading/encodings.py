"""The encoding of a text file, from chardet."""

import io
import re
from itertools import islice

import chardet

#: So many lines with letters beyond ASCII show their language.
_LINES = 2000
#: A lone £ or ° fits several code pages about equally. The Western one is by far the commonest.
_WESTERN = "windows-1252"
_ABOUT_EQUAL = 0.9


def is_certain(encoding: str) -> bool:
    """Tell the encodings that show in the bytes. A code page is a guess from its letters."""
    return encoding.lower().startswith(("ascii", "utf", "iso-2022"))


def encoding_of(content: bytes) -> str | None:
    """Return None for what is no text."""
    # By default chardet looks at the start only, and would miss a late accent.
    found = chardet.detect(content, max_bytes=len(content) + 1)["encoding"]
    if found is None or is_certain(found):
        return found
    ranked = chardet.detect_all(
        _words(content), ignore_threshold=True, encoding_era=chardet.EncodingEra.MODERN_WEB
    )
    least = _ABOUT_EQUAL * ranked[0]["confidence"]
    close = [str(guess["encoding"]).lower() for guess in ranked if guess["confidence"] >= least]
    return _WESTERN if _WESTERN in close else ranked[0]["encoding"]


def _words(content: bytes) -> bytes:
    """Return each cell of words once. chardet's models are of prose, not of repeated cells."""
    lines = islice((line for line in io.BytesIO(content) if not line.isascii()), _LINES)
    header = io.BytesIO(content).readline()
    cells = dict.fromkeys(re.split(rb"[\r\n,;\t]+", b"".join([header, *lines])))
    return b" ".join(cell for cell in cells if re.search(rb"[A-Za-z\x80-\xff]", cell))
