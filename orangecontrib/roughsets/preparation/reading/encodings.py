"""The encoding of a text file, from chardet."""

import chardet


def is_certain(encoding: str) -> bool:
    """Tell the encodings that show in the bytes. A code page is a guess from its letters."""
    return encoding.lower().startswith(("ascii", "utf", "iso-2022"))


def encoding_of(content: bytes) -> str | None:
    """Return None for what is no text."""
    found = chardet.detect(
        content,
        max_bytes=len(content) + 1,  # by default it reads the start only, and misses a late accent
        encoding_era=chardet.EncodingEra.MODERN_WEB,  # no code pages of DOS or of old Macs
    )
    return found["encoding"]
