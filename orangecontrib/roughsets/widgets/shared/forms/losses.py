"""The controls of `Losses`, in the words of the table's own classes."""

from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

from ....core.exact.measures.losses import Losses
from ....core.results.wording import percent
from .form import Form


class LossesForm(Form):
    """With `for_all`, the losses may also hold for every class alike, which is the target ""."""

    def __init__(self, values: dict[str, Any], *, for_all: bool) -> None:
        super().__init__(values, {**asdict(Losses()), "target": ""})
        self._for_all = for_all
        self._classes: Sequence[str] = ()
        self.choice("target", "Class", {})
        for key in asdict(Losses()):
            self.number(key, key, 1e-6, 1e9, 0.25)
        self.thresholds = self.note()
        self.set_classes(())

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
        return self._classes[0] if self._classes and not self._for_all else None

    @property
    def losses(self) -> Losses:
        given = {key: self.values[key] for key in asdict(Losses())}
        if self.target is None:
            given |= {"false_reject": given["false_accept"], "defer_other": given["defer_member"]}
        return Losses(**given)

    def adapt(self) -> None:
        target, others = self.target, [name for name in self._classes if name != self.target]
        member = f"a “{target}” row"
        other = f"a “{others[0]}” row" if len(others) == 1 else "another row"
        otherwise = f"“{others[0]}”" if len(others) == 1 else "something else"
        texts = {
            "false_accept": f"Calling {other} “{target}” costs"
            if target
            else "A wrong decision costs",
            "false_reject": f"Calling {member} {otherwise} costs",
            "defer_member": f"Deferring {member} costs" if target else "Deferring a row costs",
            "defer_other": f"Deferring {other} costs",
        }
        for key, text in texts.items():
            self.labels[key].setText(text)
        self.reveal(false_reject=bool(target), defer_other=bool(target))
        self.thresholds.setText(describe_thresholds(self.losses, target))


def describe_thresholds(losses: Losses, target: str | None) -> str:
    reject, accept = losses.thresholds
    start = (
        f"Accept {f'“{target}”' if target else 'a class'} from a probability of {percent(accept)}"
    )
    if reject == accept:
        return f"{start}, and reject it below. Deferring never pays."
    return f"{start}, reject it up to {percent(reject)}, and defer in between."
