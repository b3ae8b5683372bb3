"""What two texts share if they differ only in how they were typed."""

import re
import unicodedata


def word(text: str, merge_case: bool) -> str:
    """Return what two values share if they look the same, or on request differ only in case."""
    if merge_case:
        text = unicodedata.normalize("NFKC", text).casefold()
        text = re.sub(r"(?<=[^\W\d])\.$", "", text)
    return " ".join(unicodedata.normalize("NFC", text).replace("\ufeff", "").split())


def folded(name: str) -> str:
    """Return what the spellings of a column's name share, such as `Rest ECG` and `rest_ecg`."""
    return word(name.replace("_", " "), merge_case=True)
