"""What the user knows about three-way decisions: errors, capacity, or costs."""

from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

from ...core.exact.measures.losses import Losses
from ...core.threeway.promise import Promise
from ...orange.decisions.top_cases import Capacity
from ...results.promises import Question
from ..shared.forms.losses import LossesForm

#: Shares are saved as the percentages that are shown. An error of 0 means no such answer.
DEFAULTS: dict[str, Any] = {
    **asdict(Losses()),
    "target": "",
    "way": "suited",
    "reject_error": 5.0,
    "accept_error": 5.0,
    "most_deferred": 10.0,
    "confidence": 90.0,
    "n_cases": 100,
    "with_values": False,
    "hit_value": 100.0,
    "action_cost": 10.0,
    "assume_unseen": False,
}
_WAYS = {
    "suited": "By errors that suit the table",
    "errors": "By the errors that I allow",
    "review": "By how many doubtful cases we can review",
    "costs": "By what mistakes cost",
    "top": "The top cases: we can act on only some",
}
#: The way that a value belongs to. Setting the value chooses it.
_WAY_OF = {
    "reject_error": "errors",
    "accept_error": "errors",
    "most_deferred": "review",
    **dict.fromkeys(("n_cases", "with_values", "hit_value", "action_cost"), "top"),
    **dict.fromkeys(asdict(Losses()), "costs"),
}


class PolicyForm(LossesForm):
    def __init__(self, values: dict[str, Any]) -> None:
        values.update({**DEFAULTS, **values})
        self._rarest: str | None = None
        self.asks_if_unseen = False
        super().__init__(values, for_all=False)

    def add_before_losses(self) -> None:
        self.choice("way", "", _WAYS)
        self.number("reject_error", "…", 0, 99, 1.0, suffix="%", specialValueText="pass none")
        self.number("accept_error", "…", 0, 99, 1.0, suffix="%", specialValueText="flag none")
        self.number("most_deferred", "A human can review at most", 0, 99, 1.0, suffix="%")
        self.number("confidence", "How sure the promise must be", 50, 99.9, 1.0, suffix="%")
        self.number("n_cases", "We can act on", 1, 10**9, 10)
        self.tick("with_values", "Propose a number that pays", "From a hit's value and a cost.")
        self.number("hit_value", "A hit is worth", 1e-6, 1e12, 10.0)
        self.number("action_cost", "Acting on a case costs", 0, 1e12, 1.0)
        hint = "This saved model does not say which rows it learned from."
        self.tick("assume_unseen", "The model has seen none of the labelled rows", hint)

    def set_question(self, classes: Sequence[str], rarest: str | None) -> None:
        self._rarest = rarest
        self.set_classes(classes)

    @property
    def target(self) -> str | None:
        return super().target or self._rarest

    @property
    def wish(self) -> Promise | Losses | Capacity:
        way = self.values["way"]
        if way == "top":
            amounts = self.values["hit_value"], self.values["action_cost"]
            return Capacity(self.values["n_cases"], *amounts * self.values["with_values"])
        if way == "costs":
            return self.losses
        confidence = self._share("confidence")
        if way == "suited":
            return Promise(confidence=confidence)
        if way == "review":
            return Promise(most_deferred=self._share("most_deferred"), confidence=confidence)
        accept, reject = self._share("accept_error"), self._share("reject_error")
        if not (accept or reject):
            raise ValueError("No case may be passed or flagged. Allow some errors for one of them.")
        return Promise(
            accept_error=accept or None, reject_error=reject or None, confidence=confidence
        )

    def _share(self, key: str) -> float:
        return float(round(self.values[key] / 100, 12))

    def suggest(self, accept_error: float | None, reject_error: float | None) -> None:
        """Show the errors that were chosen for the table, as a start for the user's own."""
        self.values["accept_error"] = round(100 * (accept_error or 0), 10)
        self.values["reject_error"] = round(100 * (reject_error or 0), 10)
        self.display()

    def set(self, **values: Any) -> None:
        """What the user sets is meant for the class that is shown, whichever is rarest later."""
        for key in values.keys() & _WAY_OF.keys():
            values.setdefault("way", _WAY_OF[key])
        values.setdefault("target", self.target or "")
        super().set(**values)

    def adapt(self) -> None:
        super().adapt()
        if self.target is not None:
            self.controls["target"].setCurrentText(self.target)
        member = Question(self.target, ()).member if self.target else "Misses"
        self.labels["target"].setText("Look for")
        self.labels["reject_error"].setText(f"{member} among the passed, at most")
        self.labels["accept_error"].setText("False alarms among the flagged, at most")
        way = "errors" if self.values["way"] == "suited" else self.values["way"]
        self.reveal(**{key: own == way for key, own in _WAY_OF.items()})
        has_values = way == "top" and self.values["with_values"]
        self.reveal(hit_value=has_values, action_cost=has_values)
        self.reveal(confidence=way in ("errors", "review"), assume_unseen=self.asks_if_unseen)
        self.thresholds.setVisible(way == "costs")
