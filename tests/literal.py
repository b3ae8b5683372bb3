"""docs/methods.md word for word, with n x n matrices and no shortcuts. It shares no code."""

from itertools import combinations, permutations

import numpy as np

from orangecontrib import roughsets as rs

SHARE = 1e-12


class Literal:
    def __init__(self, table, granulation, measure=None):
        weights = table.W if table.has_weights() else np.ones(len(table))
        self.rows = np.flatnonzero(~np.isnan(table.Y) & (weights > 0))
        self.w, self.y = weights[self.rows], table.Y[self.rows]
        self.alike = 1.0 * (self.y[:, None] == self.y)
        if table.domain.has_continuous_class:
            std = np.cov(self.y, aweights=self.w, ddof=0) ** 0.5
            self.alike = np.maximum(0, 1 - abs(self.y[:, None] - self.y) / std)
            quarter = (self.y[:, None] > np.quantile(self.y, [0.25, 0.5, 0.75])).sum(axis=1)
            self.y = quarter if quarter.any() else 1 * (self.y == self.y.max())
        self.classes = np.unique(self.y)
        self.class_names = [table.domain.class_var.str_val(c) for c in self.classes]
        self.granulation, self.measure = granulation, measure
        self.slack = 1e-13 if isinstance(measure, rs.Discernibility) else 1e-9
        self.gaps = [
            self._gaps(variable, x)
            for variable, x in zip(table.domain.attributes, table.X[self.rows].T, strict=True)
        ]
        self.all = list(range(len(self.gaps)))

    def _gaps(self, variable, x):
        """Return distances in radii under one attribute; infinite for a mismatch."""
        g, missing = self.granulation, np.isnan(x)
        known, w, unit = x[~missing], self.w[~missing], 0
        if variable.is_continuous and len(known) and np.ptp(known):
            if g.bins:
                x = np.minimum(
                    g.bins - 1, np.floor(g.bins * (x - known.min()) / np.ptp(known) + 1e-9)
                )
            else:
                std = np.average((known - np.average(known, weights=w)) ** 2, weights=w) ** 0.5
                robust = (self._quantile(known, w, 0.75) - self._quantile(known, w, 0.25)) / 1.349
                robust = robust if robust > 1e-9 * std else std
                unit = {"std": std, "robust": robust, "range": np.ptp(known), "none": 1}[g.scale]
                unit *= (g.radii or {}).get(variable.name, g.radius)
        gaps = abs(x[:, None] - x) / unit if unit else np.where(x[:, None] == x, 0, np.inf)
        gaps[missing[:, None] | missing] = 0 if g.missing == "any" else np.inf
        gaps[missing[:, None] & missing] = 0
        return gaps

    def _quantile(self, x, w, share):
        """Lay the rows end to end, each as long as its weight, and average over one copy."""
        order, copy = x.argsort(), min(self.w.min(), 1)
        ends, start = w[order].cumsum(), share * (w.sum() - copy)
        covered = np.minimum(ends, start + copy) - np.maximum(ends - w[order], start)
        return np.average(x[order], weights=np.maximum(covered, 0))

    def neighbors(self, columns):
        return self.distances(columns) <= 1 + 1e-9

    def distances(self, columns):
        gaps = np.array([np.zeros((len(self.y),) * 2), *(self.gaps[c] for c in columns)])
        order = {"euclidean": 2, "manhattan": 1, "chebyshev": np.inf}[self.granulation.metric]
        return np.linalg.norm(gaps, order, axis=0)

    def shares(self, columns):
        counts = (self.neighbors(columns) * self.w) @ (self.y[:, None] == self.classes)
        return counts / counts.sum(axis=1, keepdims=True)

    def purity(self, columns):
        return self.shares(columns)[self.y[:, None] == self.classes]

    def positive(self, columns, beta=1):
        return (self.purity(columns) >= beta - SHARE) & bool(columns)

    def mean(self, scores, rows=slice(None)):
        return np.average(scores[rows], weights=self.w[rows])

    def surprise(self, columns):
        return -self.mean(np.log2(self.purity(columns)))

    def foes(self, columns):
        return (self.neighbors(columns) & (self.y[:, None] != self.y)) @ self.w

    def cost(self, columns):
        p, losses = self.shares(columns), self.measure.losses
        defer = p * losses.defer_member + (1 - p) * losses.defer_other
        cost = np.min([(1 - p) * losses.false_accept, defer, p * losses.false_reject], axis=0)
        target = self.measure.target
        return cost.mean(axis=1) if target is None else cost[:, self.class_names.index(target)]

    def scores(self, columns, measure=None):
        match measure or self.measure:
            case rs.Dependency(beta=beta) | rs.AttributeQuality(beta=beta):
                return self.positive(columns, beta) * 1.0
            case rs.Entropy():
                return 1 + np.log2(self.purity(columns)) / self.surprise([])
            case rs.Discernibility():
                return 1 - self.foes(columns) / self.mean(self.foes([]))
            case rs.Hybrid(alpha=alpha):
                return alpha * self.positive(columns) + (1 - alpha) * self.scores(
                    columns, rs.Entropy()
                )
            case rs.FuzzyDependency():
                return np.minimum(1, self.distances(columns) + self.alike).min(axis=1)
            case rs.DecisionCost():
                return 1 - self.cost(columns) / self.mean(self.cost([]))

    def value(self, columns, measure=None):
        return self.mean(self.scores(columns, measure))

    def best(self, merits):
        tied = [a for a in merits if merits[a] >= max(merits.values()) - self.slack]
        alone = {a: self.value([a], rs.Entropy()) for a in tied}
        return min(a for a in tied if alone[a] >= max(alone.values()) - 1e-9)

    def gains(self, chosen, candidates, rows=slice(None)):
        before = self.scores(chosen)
        return {a: self.mean(self.scores([*chosen, a]) - before, rows) for a in candidates}

    def reduct(self, keep=(), prune=True, max_attributes=None, **search):
        """Return the columns and the number of evaluations."""
        self.evaluations, chosen = 0, list(keep)
        if isinstance(self.measure, rs.AttributeQuality):
            goal = self._by_quality(chosen)
        elif isinstance(self.measure, rs.DecisionCost):
            goal = self._by_cost(chosen)
        else:
            goal = self._to_goal(chosen, **search)
        while prune:
            before = len(chosen)
            for a in chosen[len(keep) :][::-1]:
                rest = [b for b in chosen if b != a]
                if rest and self.value(rest) >= goal - self.slack:
                    chosen = rest
            prune = len(chosen) < before
        return chosen[:max_attributes], self.evaluations

    def _to_goal(self, chosen, tolerance=0, per_class=False, three_way=False, reject_below=0):
        full = self.value(self.all)
        goal = (1 - tolerance) * full if full > self.slack else -np.inf
        rejected = []
        while not chosen or self.value(chosen) < goal - self.slack:
            gains = self.gains(chosen, [a for a in self.all if a not in chosen + rejected])
            if max(gains.values(), default=0) <= self.slack:
                gains, rejected = gains | self.gains(chosen, rejected), []
            self.evaluations += len(gains)
            votes = dict.fromkeys(gains, 0)
            for c in self.classes if per_class else ():
                own = self.gains(chosen, gains, self.y == c)
                votes[self.best(own)] += max(own.values()) > self.slack
            chosen.append(
                self.best({a: gains[a] for a in gains if votes[a] == max(votes.values())})
            )
            bar = reject_below * max(0, *gains.values()) + self.slack
            rejected += [a for a in gains if three_way and a not in chosen and gains[a] <= bar]
        return goal

    def _by_quality(self, chosen):
        measure = self.measure

        def purity(columns):
            rows = self.positive(columns, measure.beta)
            return self.mean(self.purity(columns), rows) if rows.any() else 0

        while gains := self.gains(chosen, [a for a in self.all if a not in chosen]):
            self.evaluations += len(gains)
            before = purity(chosen)
            growth = {a: (purity([*chosen, a]) - before) / (before or 1) for a in gains}
            best = self.best({a: gains[a] * max(growth[a], measure.min_growth) for a in gains})
            if chosen and self.value(chosen) >= measure.min_gain - 1e-9 > gains[best]:
                break
            chosen.append(best)
        return self.value(chosen)

    def _by_cost(self, chosen):
        def eta(columns):
            pairs = [
                self.surprise([b]) - self.surprise([a, b]) for a, b in permutations(columns, 2)
            ]
            relevance = [self.surprise([]) - self.surprise([a]) for a in columns]
            return np.mean(relevance) + np.mean(pairs or 0)

        shortest = max(len(chosen), 1)
        while len(chosen) < len(self.all) and not (chosen and self.value(chosen) >= 1 - 1e-9):
            merits = {a: eta([*chosen, a]) for a in self.all if a not in chosen}
            self.evaluations += len(merits)
            best = self.best(merits)
            if chosen and self.value([*chosen, best]) < self.value(chosen) - 1e-9:
                break
            chosen.append(best)
        values = {size: self.value(chosen[:size]) for size in range(shortest, len(chosen) + 1)}
        goal = max(values.values())
        del chosen[min(size for size in values if values[size] >= goal - 1e-9) :]
        return goal

    def all_reducts(self):
        wanted, found = self.positive(self.all), []
        for size in range(1, len(self.all) + 1):
            for columns in combinations(self.all, size):
                same = (self.positive(columns) == wanted).all()
                if same and not any(set(other) < set(columns) for other in found):
                    found.append(columns)
        return found

    def core(self):
        wanted = self.positive(self.all).sum()
        return [
            a for a in self.all if self.positive([b for b in self.all if b != a]).sum() < wanted
        ]


class LiteralOrder:
    def __init__(self, table, order):
        weights = table.W if table.has_weights() else np.ones(len(table))
        self.rows = np.flatnonzero(~np.isnan(table.Y) & (weights > 0))
        self.w, self.y, self.order = weights[self.rows], table.Y[self.rows], order
        self.as_good = []
        for variable, x in zip(table.domain.attributes, table.X[self.rows].T, strict=True):
            gap, name = np.nan_to_num(x[:, None] - x), variable.name
            self.as_good.append(
                gap >= 0 if name in order.gain else gap <= 0 if name in order.cost else gap == 0
            )
        self.all = list(range(len(self.as_good)))

    def dominates(self, columns):
        return np.all([np.ones((len(self.y),) * 2), *(self.as_good[c] for c in columns)], axis=0)

    def lower(self, columns, sign, label):
        union = self.y >= label if sign > 0 else self.y <= label
        against = (self.w * ~union) @ (
            self.dominates(columns) if sign > 0 else self.dominates(columns).T
        )
        return union & (against <= self.order.consistency * self.w[~union].sum() + 1e-9)

    def positive(self, columns):
        return np.all(
            [
                self.lower(columns, s, t) | (s * self.y < s * t)
                for s in (1, -1)
                for t in set(self.y)
            ],
            axis=0,
        )

    def reducts(self):
        goal = self.positive(self.all).sum()
        sets = (set(c) for size in self.all for c in combinations(self.all, size + 1))
        enough = [c for c in sets if self.positive(c).sum() == goal]
        return [tuple(sorted(c)) for c in enough if not any(other < c for other in enough)]


def literal_cuts(table, tolerance):
    """Yield per cut its column, the rows above it, and the rows that were still in a pair."""
    literal = Literal(table, rs.Granulation(radius=0))
    x, numeric = table.X[literal.rows], [v.is_continuous for v in table.domain.attributes]
    pairs = np.outer(literal.w, literal.w) * (literal.y[:, None] < literal.y)
    for column, is_numeric in zip(x.T, numeric, strict=True):
        code = np.isnan(column) if is_numeric else np.nan_to_num(column, nan=-1)
        pairs = pairs * (code[:, None] == code)
    cuts = [(c, x[:, c] >= v) for c in np.flatnonzero(numeric) for v in np.unique(x[:, c])]
    at_first = pairs.sum()
    while cuts and pairs.sum() > tolerance * at_first:
        gains = np.array([pairs[above[:, None] != above].sum() for _, above in cuts])
        if not gains.any():
            break
        column, above = cuts[np.argmax(gains > gains.max() * (1 - 1e-11))]
        yield column, above, pairs.any(axis=0) | pairs.any(axis=1)
        pairs = pairs * (above[:, None] == above)
