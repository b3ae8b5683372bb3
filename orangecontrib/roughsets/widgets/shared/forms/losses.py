"""The controls of `Losses`, in the words of the table's own classes."""

from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

from ....core.exact.measures.losses import Losses
from ....results.wording import percent
from .form import Form


class LossesForm(Form):
    """With `for_all`, the losses may also hold for every class alike, which is the target ""."""

    def __init__(self, values: dict[str, Any], *, for_all: bool) -> None:
        super().__init__(values, {**asdict(Losses()), "target": ""})
        self._for_all = for_all
        self._classes: Sequence[str] = ()
        self.choice("target", "Class", {})
        self.add_before_losses()
        for key in asdict(Losses()):
            self.number(key, key, 1e-6, 1e9, 0.25)
        self.thresholds = self.note()
        self.set_classes(())

    def add_before_losses(self) -> None:
        """Add a subclass's controls, between the class and its losses."""

    def set_classes(self, classes: Sequence[str]) -> None:
        self._classes = classes
        every = {"": "(all alike)"} if self._for_all else {}
        self.offer("target", every | {name: name for name in classes})
        self.display()

    @property
    def target(self) -> str | None:
        """The saved class if this table has it, or there is no table yet."""
        saved = self.values["target"]
        if saved and (saved in self._classes or not self._classes):
            return str(saved)
        return None

    @property
    def losses(self) -> Losses:
        given = {key: self.values[key] for key in asdict(Losses())}
        if self.target is None:
            given |= {"false_reject": given["false_accept"], "defer_other": given["defer_member"]}
        return Losses(**given)

    def adapt(self) -> None:
        for key, text in _labels(self.target, self._classes).items():
            self.labels[key].setText(text)
        has_target = self.target is not None
        self.reveal(false_reject=has_target, defer_other=has_target)
        self.thresholds.setText(describe_thresholds(self.losses, self.target))


def _labels(target: str | None, classes: Sequence[str]) -> dict[str, str]:
    if target is None:
        return {"false_accept": "A wrong decision costs", "defer_member": "Deferring a row costs"}
    others = [name for name in classes if name != target]
    member = f"a “{target}” row"
    other = f"a “{others[0]}” row" if len(others) == 1 else "another row"
    otherwise = f"“{others[0]}”" if len(others) == 1 else "something else"
    return {
        "false_accept": f"Calling {other} “{target}” costs",
        "false_reject": f"Calling {member} {otherwise} costs",
        "defer_member": f"Deferring {member} costs",
        "defer_other": f"Deferring {other} costs",
    }


def describe_thresholds(losses: Losses, target: str | None) -> str:
    reject, accept = losses.thresholds
    name = "a class" if target is None else f"“{target}”"
    start = f"A row is taken for {name} from a probability of {percent(accept)}"
    if reject == accept:
        return f"{start}, and for something else below. Deferring never pays."
    return f"{start}, for something else up to {percent(reject)}, and deferred in between."
