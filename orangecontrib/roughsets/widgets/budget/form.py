"""How columns are bought: the same for every case or in stages, and within which budget."""

from collections.abc import Sequence
from typing import Any

from ...core.exact.measures.losses import Losses
from ...orange.stages import MOST_STAGES
from ..shared.forms.form import Form

_DEFAULTS = {
    "way": "same",
    "limited": False,
    "budget": 0.0,
    "most_stages": MOST_STAGES,
    "most_deferred": 0.0,
    "with_losses": False,
    "target": "",
    "false_reject": 1000.0,
    "false_accept": 1000.0,
}
#: By whether it is in stages, and whether there is a budget.
_SENTENCES = {
    (False, False): (
        "It chooses a set that no cheaper one matches on unseen rows, and pays more only to keep "
        "up with all columns."
    ),
    (False, True): "It chooses the best set that costs no more.",
    (True, False): "A case stops as soon as dearer columns would hardly change its answer.",
    (True, True): "It chooses the best plan within this mean price.",
}
_BY_COST = "It chooses the plan whose price and mistakes together cost least."


class BudgetForm(Form):
    def __init__(self, values: dict[str, Any]) -> None:
        super().__init__(values, _DEFAULTS)
        self._suggested: float | None = None
        self.choice("way", "", {"same": "The same columns for every case", "stages": "In stages"})
        self.tick("limited", "Stay within a budget", "Clicking a point makes its price the budget.")
        self.number("budget", "Budget", 0, 1e12, 1.0)
        self._sentence = self.note()
        self.number("most_stages", "Most stages", 1, 12, 1)
        label = "Cases that the last stage may hand to a human"
        self.number("most_deferred", label, 0, 90, 1.0, suffix="%", specialValueText="none")
        self.tick("with_losses", "Say what mistakes cost", "In the same unit as the prices.")
        self.choice("target", "Look for", {})
        self.number("false_reject", "Missing such a case costs", 1e-6, 1e12, 100.0)
        self.number("false_accept", "A false alarm costs", 1e-6, 1e12, 100.0)

    def set_classes(self, classes: Sequence[str]) -> None:
        """The rarest class comes first."""
        self.offer("target", {name: name for name in classes})
        self.display()

    @property
    def mistakes(self) -> dict[str, Any]:
        """The arguments `losses` and `target` of a `StagedLearner`."""
        if not self.values["with_losses"]:
            return {}
        costs = {key: self.values[key] for key in ("false_reject", "false_accept")}
        return {"losses": Losses(**costs), "target": self.controls["target"].currentData()}

    @property
    def in_stages(self) -> bool:
        return bool(self.values["way"] == "stages")

    @property
    def budget(self) -> float | None:
        return self.values["budget"] if self.values["limited"] else None

    def suggest(self, price: float) -> None:
        """Without a budget, one would start from the price of the present choice."""
        self._suggested = price if self.budget is None else None

    def set(self, **values: Any) -> None:
        if values.get("limited") and self._suggested is not None:
            values.setdefault("budget", self._suggested)
        super().set(**values)

    def adapt(self) -> None:
        is_limited = self.values["limited"]
        self.reveal(budget=is_limited, most_stages=self.in_stages, most_deferred=self.in_stages)
        has_losses = self.in_stages and self.values["with_losses"]
        self.reveal(with_losses=self.in_stages)
        self.reveal(target=has_losses, false_reject=has_losses, false_accept=has_losses)
        self.labels["budget"].setText("Mean price of a case" if self.in_stages else "Budget")
        by_cost = has_losses and not is_limited
        self._sentence.setText(_BY_COST if by_cost else _SENTENCES[self.in_stages, is_limited])
