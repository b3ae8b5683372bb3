"""How earlier models read new rows."""

from ...stored import Fields, upgrade


@upgrade("recode", 1)
def _with_units(saved: Fields) -> Fields:
    reads_text = saved["values"] is None and not saved["variable"].is_continuous
    units = ("$", "€", "£", "¥", "₹", "%") if reads_text else ()
    return saved | {"units": units, "limits": False, "typical": 0.0}


@upgrade("column matcher", 1)
def _using_every_column(saved: Fields) -> Fields:
    return saved | {"used": None}


@upgrade("column matcher", 2)
def _without_a_profile(saved: Fields) -> Fields:
    return saved | {"profile": None, "model": None}


@upgrade("ticked answer", 1)
def _without_the_other_answers(saved: Fields) -> Fields:
    return saved | {"offered": ()}


@upgrade("leak", 1)
def _nearly_perfect_alone(saved: Fields) -> Fields:
    return saved | {"together": None, "only_in": None}
