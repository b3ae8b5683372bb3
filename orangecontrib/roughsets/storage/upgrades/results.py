"""Earlier selections, in which every column was the file's own."""

from ...stored import Fields, upgrade


@upgrade("reduct", 1)
@upgrade("predictive reduct", 1)
def _with_sources(saved: Fields) -> Fields:
    return saved | {"sources": saved["names"]}
