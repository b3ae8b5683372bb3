"""Offers a sample of the rows while a search runs that is expected to take over a minute."""

import numpy as np

from ...core.exact.search.sampling import quick_size
from ...core.exact.search.settings import Settings
from ...preparation.tables import levels_of
from .base.widget import RoughWidget
from .forms.form import Form


def offer_sample(widget: RoughWidget, settings: Settings, form: Form) -> None:
    """A hidden form means that the settings come from upstream."""
    data = widget.data
    if data is None or not data.domain.attributes:
        return
    size = quick_size(len(data), np.array(levels_of(data.domain.attributes)), settings)
    if not size:
        return
    if form.isHidden():
        widget.offer.fill(
            "This search may take over a minute. One of a sample takes seconds: set the most rows "
            "upstream."
        )
    else:
        widget.offer.fill(
            "This search may take over a minute. One of a sample takes seconds, and is checked "
            "against other rows.",
            f"Search {size:,} rows",
            lambda: form.set(max_rows=size),
        )
