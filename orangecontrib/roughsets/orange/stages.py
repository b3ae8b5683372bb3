"""Dear columns only for the doubtful cases, as an Orange learner and its model."""

from collections.abc import Iterable, Mapping, Sequence
from copy import copy
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from Orange.base import Learner, Model
from Orange.data import ContinuousVariable, DiscreteVariable, Domain, StringVariable, Table

from ..core.data.prices import Prices, as_prices, tariff
from ..core.data.system import DecisionSystem, dense, require_rows
from ..core.evaluation.scores import TITLES
from ..core.exact.measures.losses import Losses
from ..core.exact.relations.granulation import Granulation
from ..core.inference.chance import critical_z
from ..core.options import checks
from ..core.options.settings import Points
from ..core.runtime.progress import Progress, part
from ..core.threeway.stages.plan import Plan
from ..core.threeway.stages.planning import (
    Figures,
    Planner,
    best_within,
    default_plan,
    find_plans,
    has_dominant_class,
    measure_plans,
)
from ..preparation.made.sources import as_attributes, priced_by_sources, sources_behind, with_made
from ..preparation.matching import in_file, match
from ..preparation.roles import with_roles
from ..preparation.tables import decision_of, require_table, system_of, warn, with_metas
from ..results import stages as words
from ..results.stages import Stage, StageRule
from ..results.wording import money, percent
from ..stored import stored
from .counts import one_row_a_case
from .door.door import door_of
from .evaluation.folds import Folds
from .learners.base import RoughLearner, RoughModel
from .legend import legend_of
from .words import Reads

#: The plans that a budget chooses from, by the accuracy that their early stops may cost.
TOLERANCES = (0.0005, 0.001, 0.0025, 0.005, 0.01, 0.02, 0.04, 0.08, 1.0)
#: On the tuning tables, twice this saved a tenth of the price, and cost 0.25 points more.
TOLERANCE = 0.0025
#: Six lines fit a page. On the tuning tables, four stages cost about a tenth more.
MOST_STAGES = 6


@stored("staged model", version=2)
class StagedModel(RoughModel):
    """Reads a stage's columns only for the cases that the stages before it leave in doubt.

    stages: for each, the `names` that it adds, the `price` so far, the share of the cases that it
        has `decided`, and their `error`. `print(model)` adds the stopping rule.
    mean_price, deferred, score: a case's price, the share that go to a human, and the accuracy. If
        one class has over 80% of the rows, that is the balanced accuracy, and with `losses` it is
        what a case's mistakes cost: see `score_title`.
    Errors and scores are of held-out rows, in folds that each chose their own columns.
    """

    def __init__(
        self,
        domain: Domain,
        system: DecisionSystem,
        learner: "StagedLearner",
        is_balanced: bool,
        plans: Sequence[tuple[Plan, Figures]],
        chosen: int,
    ) -> None:
        super().__init__(domain, system)
        self.prices = learner.prices
        self.by_cost = learner.losses is not None
        self.max_loss = learner.max_loss
        self.is_balanced = is_balanced
        self.warnings: tuple[str, ...] = ()
        self._plans = tuple(plans)
        self._chosen = chosen

    def __str__(self) -> str:
        lines = [self.summary, *words.plan_lines(self.stages, self.deferred, self.prices)]
        return "\n".join([*lines, *(f"\n{rule}" for rule in self.rules)])

    @property
    def rules(self) -> list[StageRule]:
        """For each stage, when to stop. With two classes, also the points to add up for that."""
        names = [variable.name for variable in self.domain.attributes]
        classes = [self.domain.class_var.values[i] for i in self._class_ids]
        return words.stage_rules(self._plan, self.stages, names, classes, legend_of(self.domain))

    @property
    def _plan(self) -> Plan:
        return self._plans[self._chosen][0]

    @property
    def figures(self) -> Figures:
        return self._plans[self._chosen][1]

    @property
    def mean_price(self) -> float:
        return self.figures.mean_price

    @property
    def deferred(self) -> float:
        return self.figures.deferred

    @property
    def score(self) -> float:
        return self.figures.score

    @property
    def score_title(self) -> str:
        if self.by_cost:
            return "cost of mistakes per case"
        return TITLES["balanced_accuracy" if self.is_balanced else "accuracy"]

    @property
    def stages(self) -> tuple[Stage, ...]:
        figures = zip(self._plan.prices, self.figures.shares, self.figures.errors, strict=True)
        return tuple(
            Stage(self._bought(stage), float(price), float(decided), float(error))
            for stage, (price, decided, error) in enumerate(figures)
        )

    @property
    def summary(self) -> str:
        score = money(self.score) if self.by_cost else percent(self.score)
        summary = words.plan_summary(self.stages, self.mean_price, self.score_title, score)
        if self.max_loss is None:
            return summary
        return f"{summary} {words.loss_bound(self.figures.most_lost, self.max_loss)}"

    @property
    def alternatives(self) -> dict[float, float]:
        """The scores of the plans of several stages, by their mean prices."""
        return self._scores(is_fixed=False)

    @property
    def fixed_sets(self) -> dict[float, float]:
        """The scores of the plans that buy the same columns for every case, by their prices."""
        return self._scores(is_fixed=True)

    def _scores(self, is_fixed: bool) -> dict[float, float]:
        own = (figures for plan, figures in self._plans if (len(plan.stages) == 1) == is_fixed)
        return dict(sorted((figures.mean_price, figures.score) for figures in own))

    def within(self, budget: float) -> "StagedModel":
        """Return the model with the best plan whose mean price is within a budget."""
        figures = [own for _, own in self._plans]
        least = min(own.mean_price for own in figures)
        if least > budget:
            raise ValueError(
                f"The cheapest plan costs {money(least)} a case, which is more than the "
                f"budget of {money(budget)}. Raise the budget, or keep fewer columns."
            )
        model = copy(self)
        model.original_data = getattr(self, "original_data", None)  # which a copy leaves behind
        model._chosen = best_within(figures, budget, self.by_cost, self.max_loss)
        return model

    def decide(self, rows: Table) -> Table:
        """Return the rows with the metas "Decision", "Stage", "Price" and "Next".

        The cells of later stages may be empty, and their columns absent. "Next" is "decided",
        "a human", or the columns to measure now; "Decision" is then missing. "Stage" and "Price"
        say how far the case has come. A column that was often empty in training is waited for only
        while the table lacks it altogether; after that, "Next" merely suggests it.
        """
        require_table(rows)
        require_rows(len(rows))
        plan = self._plan
        match(rows, self.domain, self.original_domain, self.required_columns())
        # Even the first stage's columns may be empty, for cases that have only just come in.
        matched = replace(door_of(self), used=()).matched(rows)
        values = dense(self._converted(matched).X)
        walk = plan.walk(values)
        is_named = [in_file(variable).name in rows.domain for variable in self.domain.attributes]
        is_absent = np.isnan(values).all(axis=0) & ~np.array(is_named)
        awaited, skipped = plan.waits(values, walk.stages, is_absent)
        is_waiting = awaited >= 0
        completed = np.where(is_waiting, awaited, walk.stages + 1)

        classes = self.domain.class_var.values
        answers = np.where(walk.is_deferred, len(classes), self._class_ids[walk.answers])
        following = np.where(walk.is_deferred, words.A_HUMAN, words.DECIDED).astype(object)
        for row in np.flatnonzero(is_waiting):
            empty = [c for c in plan.added(awaited[row]) if np.isnan(values[row, c])]
            following[row] = ", ".join(self._bought(awaited[row], empty))
        for row in np.flatnonzero(skipped >= 0):
            following[row] = words.next_step(self._bought(skipped[row]), following[row])
        deferral = "defer" if "defer" not in classes else "defer to a human"
        labels = (*classes, deferral) if plan.defer_below else classes
        columns = [
            (DiscreteVariable("Decision", labels), np.where(is_waiting, np.nan, answers)),
            (ContinuousVariable("Stage", 0), completed.astype(float)),
            (ContinuousVariable("Price", 2), np.append(0, plan.prices)[completed]),
            (StringVariable("Next"), following),
        ]
        return with_metas(rows, columns)

    def used_columns(self) -> tuple[str, ...]:
        return self._names(self._plan.stages[-1].columns)

    def required_columns(self) -> tuple[str, ...]:
        return self._names(self._plan.added(0))

    def _names(self, columns: Iterable[int]) -> tuple[str, ...]:
        return tuple(self.domain[column].name for column in columns)

    def _bought(self, stage: int, columns: Sequence[int] = ()) -> tuple[str, ...]:
        """Name the file's own columns that a stage adds, for all of its columns or for some."""
        earlier = self._plan.stages[stage - 1].columns if stage else ()
        known = sources_behind(self.domain, self._names(earlier))
        needed = sources_behind(self.domain, self._names(columns or self._plan.added(stage)))
        return tuple(name for name in needed if name not in known) or needed

    def _classify(self, values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Every row gets an answer here: an empty cell counts as missing, and none is deferred."""
        walk = self._plan.walk(values)
        return walk.answers, walk.probabilities


@stored("staged learner", version=2)
class StagedLearner(RoughLearner):
    """Finds a few stages of columns, so that a case pays only until its answer is clear.

    prices: `Prices`, or a price by column.
    tolerance: the accuracy that stopping early may cost, by the last stage's own probabilities.
        A cheaper plan is taken if it is as accurate on held-out rows.
    max_loss: take the cheapest plan for which held-out rows rule out a greater loss to buying all
        useful columns, in points of its score (0 is guessing, 100 no mistakes).
    losses, target: what the two mistakes about a class cost, in the unit of the prices. The plan
        is then the one whose price and mistakes together cost least. By default the rarest class.
    budget: the greatest mean price of a case, in place of the tolerance.
    most_stages, size: the most stages, and the most columns in all of them.
    most_deferred: the share of all cases that the last stage may hand to a human.
    keep, never: names of columns that the first stage has, and that no stage has.
    granulation: its cuts, radii and order bind each stage's model.

    >>> iris = Table("iris")
    >>> prices = {"sepal length": 1, "sepal width": 1, "petal length": 20, "petal width": 20}
    >>> model = StagedLearner(prices)(iris)
    >>> model.stages[0].price <= 2 < model.mean_price < model.stages[-1].price
    True
    """

    name = "stages"
    follows_level = False  # every column of a plan has a price, and is measured

    @property
    def reads_text(self) -> Reads:
        return Reads.WORDS  # a sum over all words could not be worked out by hand

    def __init__(
        self,
        prices: Prices | Mapping[str, Any],
        *,
        tolerance: float = TOLERANCE,
        max_loss: float | None = None,
        losses: Losses | None = None,
        target: str | None = None,
        budget: float | None = None,
        most_stages: int = MOST_STAGES,
        size: int | None = None,
        most_deferred: float = 0.0,
        keep: Iterable[str] = (),
        never: Iterable[str] = (),
        granulation: Granulation | None = None,
        preprocessors: Any = None,
    ) -> None:
        super().__init__(preprocessors=preprocessors)
        self.prices = as_prices(prices)
        self.tolerance = checks.number("tolerance", tolerance, 0, 1)
        self.max_loss = Points().check("max_loss", max_loss)
        if losses is not None:
            checks.instance("losses", losses, Losses, "Losses(false_reject=900, false_accept=200)")
        if target is not None:
            checks.instance("target", target, str, "'ill', the name of a class")
        self.losses = losses
        self.target = target
        self.budget = None if budget is None else checks.number("budget", budget, 0)
        self.most_stages = checks.whole("most_stages", most_stages, 1)
        self.size = None if size is None else checks.whole("size", size, 1)
        self.most_deferred = checks.number("most_deferred", most_deferred, 0, 1, exclude=1)
        self.keep = checks.names("keep", keep)
        self.never = checks.names("never", never)
        if granulation is not None:
            checks.instance("granulation", granulation, Granulation, "Granulation(bins=5)")
        self.granulation = granulation
        checks.marks(self.keep, self.never, self.size)

    @property
    def fitted_parameters(self) -> list[Learner.FittedParameter]:
        return [self.FittedParameter("most_stages", "Most stages", int, 1, 12)]

    def training_table(self, data: Table, progress: Progress | None = None) -> Table:
        """Words and preprocessors see the decision, so `_learn` fits them in each fold."""
        return one_row_a_case(data)

    def _learn(self, cases: Table, progress: Progress | None) -> Model:
        decision_of(cases.domain)
        folds = Folds(super().training_table(cases, part(progress, 0, 0)))
        data = folds.data
        marked = as_attributes(data.domain, (*self.keep, *self.never))
        folds.system.columns(marked)  # refuses unknown names
        system, planner = self._planner(data)
        tolerances = sorted({*TOLERANCES, self.tolerance})
        plans = find_plans(system, planner, tolerances, part(progress, 0, 0.3))
        set_up = partial(self._fold_planner, cases[np.isin(cases.ids, data.ids)])
        figures = measure_plans(
            system, planner, plans, folds.splits, set_up, part(progress, 0.3, 1)
        )
        domain = Domain([data.domain[name] for name in system.names], data.domain.class_var)
        measured = list(zip(plans, figures, strict=True))
        aimed_at = tolerances.index(self.tolerance)
        chosen = default_plan(figures, aimed_at, self.losses is not None, self.max_loss)
        model = StagedModel(domain, system, self, planner.is_balanced, measured, chosen)
        model.warnings = tuple(folds.doubts(part(progress, 1, 1)))
        if figures[0].z_score <= critical_z():
            model.warnings += (words.NO_SKILL,)
        warn(model.warnings)
        return model if self.budget is None else model.within(self.budget)

    def _fold_planner(self, cases: Table, train: np.ndarray) -> tuple[DecisionSystem, Planner]:
        return self._planner(cases.transform(super().training_table(cases[train]).domain))

    def _planner(self, data: Table) -> tuple[DecisionSystem, Planner]:
        """Return the columns that may be bought, by name, so that their order changes nothing."""
        domain = data.domain
        system = with_roles(system_of(data), data)
        never = with_made(domain, self.never)
        allowed = sorted(name for name in system.names if name not in never)
        if not allowed:
            raise ValueError("All columns are marked as never kept. Allow at least one.")
        system = system.restrict(system.columns(allowed))
        planner = Planner(
            tariff=tariff(priced_by_sources(self.prices, domain), system.names),
            most_stages=self.most_stages,
            is_balanced=self.losses is None and has_dominant_class(system),
            most_deferred=self.most_deferred,
            granulation=self.granulation,
            keep=system.columns(
                name for name in as_attributes(domain, self.keep) if name in domain
            ),
            size=self.size,
            mistake_costs=self._mistake_costs(system),
        )
        return system, planner

    def _mistake_costs(self, system: DecisionSystem) -> np.ndarray | None:
        if self.losses is None:
            return None
        target = self.target or system.classes[int(system.class_weights.argmin())]
        is_target = np.array(system.classes) == checks.choice("target", target, system.classes)
        return np.where(is_target, self.losses.false_reject, self.losses.false_accept)
