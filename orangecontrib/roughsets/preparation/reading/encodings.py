"""The encoding of a text file, from chardet."""

import codecs
import io
import re
from itertools import islice

import chardet

#: This many lines with letters beyond ASCII show their language.
_LINES = 2000
#: chardet 5, which Orange's installers ship, trusts UTF-8 only after six such letters.
_REPEATS = 6
#: The code pages of DOS and of old Macs. They fit a few letters by luck, and no office writes them.
_RETIRED = re.compile(r"mac|ibm|hp|johab|cp(?!874)[4-8]\d\d$", re.IGNORECASE)


def is_certain(encoding: str) -> bool:
    """Tell the encodings that show in the bytes. A code page is a guess from its letters."""
    return encoding.lower().startswith(("ascii", "utf", "iso-2022"))


def encoding_of(content: bytes) -> str | None:
    """Return None for what is no text."""
    sample = _sample(content)
    names = [guess["encoding"] for guess in chardet.detect_all(sample, ignore_threshold=True)]
    return next((name for name in names if name and _is_possible(name, sample)), None)


def _is_possible(encoding: str, sample: bytes) -> bool:
    """chardet 5 also lists encodings that it has ruled out, or that Python lacks."""
    try:
        codecs.getincrementaldecoder(encoding)().decode(sample)
    except (UnicodeError, LookupError):
        return False
    return not _RETIRED.match(encoding)


def _sample(content: bytes) -> bytes:
    """Return each cell of words once. chardet's models are of prose, not of repeated cells."""
    header = io.BytesIO(content).readline()
    if b"\0" in header:  # UTF-16 and UTF-32 cannot be cut into cells byte by byte
        return content[:_LINES]
    lines = islice((line for line in io.BytesIO(content) if not line.isascii()), _LINES)
    cells = dict.fromkeys(re.split(rb"[\r\n,;\t]+", b"".join([header, *lines])))
    words = [cell for cell in cells if re.search(rb"[A-Za-z\x80-\xff]", cell)]
    return b" ".join(words * _REPEATS) or b"only digits"
