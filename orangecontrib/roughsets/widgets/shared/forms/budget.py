"""How columns are bought: the same for every case or in stages, and within which budget."""

from typing import Any

from ....orange.decisions.staged import MOST_STAGES
from .form import Form

_DEFAULTS = {
    "way": "same",
    "limited": False,
    "budget": 0.0,
    "most_stages": MOST_STAGES,
    "most_deferred": 0.0,
}
#: By whether it is in stages, and whether there is a budget.
_SENTENCES = {
    (False, False): "It chooses the cheapest set that predicts about as well as any.",
    (False, True): "It chooses the best set that costs no more.",
    (True, False): "A case stops as soon as dearer columns would hardly change its answer.",
    (True, True): "It chooses the plan that comes closest to this mean price, from below.",
}


class BudgetForm(Form):
    def __init__(self, values: dict[str, Any]) -> None:
        super().__init__(values, _DEFAULTS)
        self.choice("way", "", {"same": "The same columns for every case", "stages": "In stages"})
        self.tick("limited", "Stay within a budget", "Clicking a point makes its price the budget.")
        self.number("budget", "Budget", 0, 1e12, 1.0)
        self._sentence = self.note()
        self.number("most_stages", "Most stages", 1, 12, 1)
        label = "Cases that the last stage may hand to a human"
        self.number("most_deferred", label, 0, 90, 1.0, suffix="%", specialValueText="none")

    @property
    def in_stages(self) -> bool:
        return bool(self.values["way"] == "stages")

    @property
    def budget(self) -> float | None:
        return self.values["budget"] if self.values["limited"] else None

    def suggest(self, price: float) -> None:
        """Without a budget, one would start from the price of the present choice."""
        if self.budget is None:
            self.values["budget"] = price
            self.display()

    def adapt(self) -> None:
        is_limited = self.values["limited"]
        self.reveal(budget=is_limited, most_stages=self.in_stages, most_deferred=self.in_stages)
        self.labels["budget"].setText("Mean price of a case" if self.in_stages else "Budget")
        self._sentence.setText(_SENTENCES[self.in_stages, is_limited])
