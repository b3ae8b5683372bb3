"""The learner of rough rules."""

from typing import Any

from Orange.base import Learner
from Orange.data import Table

from ...core.exact.relations.dominance import Dominance
from ...core.exact.relations.granulation import Granulation
from ...core.models.rulesets.domlem import induce_ordered
from ...core.models.rulesets.general import FEWEST_ROWS, Strictness, induce_general
from ...core.models.rulesets.lem2 import induce
from ...core.models.rulesets.recoding import code_spans, cuts_of, on_own_columns, recoded
from ...core.models.rulesets.trials import MOST_RULES
from ...core.options import checks
from ...core.runtime.progress import Progress, Watch
from ...preparation.order import out_of_order
from ...preparation.recode import holds_dates
from ...preparation.roles import with_roles
from ...preparation.tables import select, system_of, warn
from ...results.rules import too_few_rows
from ...stored import stored
from ..learners.base import RoughLearner
from ..reducers.cuts import DiscernibilityDiscretizer
from ..reducers.exact import RoughReducer
from ..words import Reads
from .model import RoughRulesModel


@stored("rough rules learner")
class RoughRulesLearner(RoughLearner):
    """Induces if-then rules: a short list of general ones, or exact ones by LEM2.

    general: few rules that bear noise. The first that a row meets decides; the last is a default.
        This is the default, unless `possible`, an `order` or an exact preprocessor is named
        without a limit. Under 20 rows are too few to test, and get exact rules with a warning.
    possible: exact rules also cover the rows that another row contradicts.
    min_support, min_confidence: the least rows that a general rule gets right, and their least
        share of its rows.
    max_rules: the most rules before the default. Held-out rows choose within the limits.
    order: rules then say "at least" or "at most" a class, and a better row never gets a worse one.
    granulation: its cuts or bins are the only thresholds of the columns that have them.

    >>> for rule in RoughRulesLearner()(Table("titanic")).rules_table():
    ...     print(rule["Rule"])
    IF sex = female AND status ≠ third THEN survived = yes
    IF no rule applies THEN survived = no
    """

    follows_level = False  # a rule about a period would never hold again

    def __init__(
        self,
        *,
        possible: bool = False,
        general: bool | None = None,
        min_support: int | None = None,
        min_confidence: float | None = None,
        max_rules: int | None = None,
        order: Dominance | None = None,
        granulation: Granulation | None = None,
        preprocessors: Any = None,
    ) -> None:
        super().__init__(preprocessors)
        self.possible = checks.flag("possible", possible)
        self.min_support = min_support
        self.min_confidence = min_confidence
        self.max_rules = max_rules
        if order is not None:
            checks.instance("order", order, Dominance, "Dominance(gain=['income'], cost=['debt'])")
        self.order = order
        if granulation is not None:
            checks.instance("granulation", granulation, Granulation, "Granulation(bins=4)")
        self.granulation = granulation

        has_limits = self._asked() != Strictness()
        if general is None:
            general = not possible and (has_limits or not self._names_exact_method())
        self.general = checks.flag("general", general)
        if has_limits and not general:
            raise ValueError(
                "Exact rules take no min_support, min_confidence or max_rules. Leave those out, "
                "or use general=True without possible."
            )
        if possible and general:
            raise ValueError("General rules bear exceptions by themselves. Leave possible out.")

    def _names_exact_method(self) -> bool:
        exact_steps = RoughReducer | DiscernibilityDiscretizer
        return bool(self.order) or any(isinstance(s, exact_steps) for s in self.preprocessors)

    def _asked(self) -> Strictness:
        return Strictness(
            min_support=self.min_support,
            min_confidence=self.min_confidence,
            max_rules=self.max_rules,
        )

    @property
    def fitted_parameters(self) -> list[Learner.FittedParameter]:
        """What Orange's Parameter Fitter may vary. Exact rules have nothing of the kind."""
        if not self.general:
            return []
        return [
            self.FittedParameter("max_rules", "Most rules", int, 1, MOST_RULES),
            self.FittedParameter("min_support", "Least rows that a rule gets right", int, 1, 1000),
        ]

    def __call__(self, data: Table, progress_callback: Progress | None = None) -> RoughRulesModel:
        if self.order:
            self.order._directions(system_of(data))  # preprocessors may drop some of its columns
            warn(out_of_order(data, self.order))
        model: RoughRulesModel = super().__call__(data, progress_callback)
        model.instances = data  # for CN2 Rule Viewer
        warn(model._notes)
        return model

    @property
    def reads_text(self) -> Reads:
        return Reads.WORDS

    def _learn(self, data: Table, progress: Progress | None) -> RoughRulesModel:
        system = system_of(data)
        if self.general:
            system = with_roles(system, data)
        domain = select(data[:0], system.names).domain
        cuts = cuts_of(system, self.granulation)
        times = [i for i, v in enumerate(domain.attributes) if holds_dates(v) and i not in cuts]
        order = self.order._among(system.names) if self.order else None
        directions = order._directions(system) if order else None
        coarse = recoded(system, cuts, has_order=bool(order))

        n_rows = len(system.labels)
        is_too_small = self.general and n_rows < FEWEST_ROWS and self._asked() == Strictness()
        watch = Watch(progress)
        limits = None
        if self.general and not is_too_small:
            limits = self._asked()
            rules = induce_general(coarse, limits, directions, times, watch)
        elif order:
            rules = induce_ordered(coarse, order, self.possible, times, watch)
        else:
            rules = induce(coarse, self.possible, watch)
        return RoughRulesModel(
            domain,
            system,
            on_own_columns(rules, system, cuts),
            limits=limits,
            directions=None if directions is None else tuple(directions.tolist()),
            code_spans=code_spans(system),
            notes=(too_few_rows(n_rows),) if is_too_small else (),
        )
