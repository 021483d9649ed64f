"""Which method is best on each graph, by how much and how surely."""

from collections.abc import Hashable, Mapping, Sequence
from functools import cached_property
from itertools import combinations
from statistics import fmean
from typing import Generic, NamedTuple, TypeVar

import numpy as np

from eigenwalk.compare.estimate import Estimate, estimate_of, tuned
from eigenwalk.compare.inference import across_graphs, graphs_needed, means_of, significant_pairs
from eigenwalk.compare.scores import Runs, Scores, Setting, Variant
from eigenwalk.core.outcome import DIGITS
from eigenwalk.core.wording import sentences, spell_setting, titled

Column = TypeVar("Column", bound=Hashable)


class Contender(NamedTuple):
    """A row of a comparison: a method at one setting, or tuned over `pooled` settings."""

    method: str
    setting: Setting = ()
    pooled: int = 0
    title: str = ""
    uses_features: bool = False

    @property
    def name(self) -> str:
        return titled(self.title or self.method, spell_setting(self.setting))

    @property
    def label(self) -> str:
        return sentences(self.name, "†" if self.pooled else "", "‡" if self.uses_features else "")


class Contrast(NamedTuple):
    better: Contender
    worse: Contender
    difference: float | None
    half_width: float | None
    p_value: float | None
    significant: bool
    """After Holm's correction."""


class Contest(Generic[Column]):
    """Methods in rows, against any columns: graphs, or the values of a parameter."""

    def __init__(
        self,
        scores: Scores,
        task: str,
        metric: str,
        runs: Mapping[Column, Mapping[str, Runs]],
        rows: Sequence[str] = (),
    ) -> None:
        """A method gets a row for each value of the parameters in `rows`, and is tuned over its others."""
        self.scores, self.metric = scores, scores.metrics[task, metric]
        self.cells: dict[Contender, dict[Column, Estimate]] = {}
        for method in scores.methods:
            by_value: dict[Setting, dict[Column, Runs]] = {}
            for column, methods in runs.items():
                for setting, found in methods.get(method, {}).items():
                    value = tuple(pair for pair in setting if pair[0] in rows or not scores.can_tune(task))
                    by_value.setdefault(value, {}).setdefault(column, {})[setting] = found
            for value, own in by_value.items():
                settings, most = {setting for each in own.values() for setting in each}, max(map(len, own.values()))
                shown = value if len(settings) > 1 or rows else settings.pop()
                title, uses_features = scores.names.get(method, ""), method in scores.using_features
                self.cells[Contender(method, shown, most if most > 1 else 0, title, uses_features)] = {
                    column: tuned(each, scores.has_two_folds(task)) for column, each in own.items()
                }
        self.columns = [column for column in runs if any(column in row for row in self.cells.values())]

    def chance(self, column: Column) -> float | None:
        """What a random guess would score, if the task says."""
        rows = (row for cells in self.cells.values() if column in cells for row in cells[column].rows)
        found = [row["chance"] for row in rows if row.get("chance") is not None]
        return fmean(found) if found else None

    def standings(self, column: Column) -> list[tuple[Contender, Estimate]]:
        """Best first."""
        entered = [(contender, row[column]) for contender, row in self.cells.items() if column in row]
        return sorted(entered, key=lambda entry: -self._merit(entry[1]))

    @cached_property
    def contrasts(self) -> dict[Column, list[Contrast]]:
        """Every pair, those of the best first."""
        return {column: self._contrasts(column) for column in self.columns}

    def _contrasts(self, column: Column) -> list[Contrast]:
        contenders, estimates = zip(*self.standings(column), strict=True)
        missing = np.nan * next(iter(estimates[0].values.values()))
        runs = np.array([[each.values.get(at, missing) for at in range(self.scores.replicates)] for each in estimates])
        better, worse = np.triu_indices(len(contenders), 1)
        found = means_of(runs[better] - runs[worse])
        numbers = np.array([found.mean, found.half_width, found.p_value])
        # Where replicates are missing, those that a pair shares may point the other way.
        significant = significant_pairs(numbers[2], len(contenders)) & (self.metric.sign * found.mean > 0)
        facts = zip(*np.ma.masked_invalid(numbers).tolist(), significant.tolist(), strict=True)
        return [Contrast(*pair, *rest) for pair, rest in zip(combinations(contenders, 2), facts, strict=True)]

    def behind(self, column: Column) -> dict[Contender, Contrast]:
        """The best method's contrast with each other one."""
        contrasts = self.contrasts[column]
        return {each.worse: each for each in contrasts if each.better == contrasts[0].better}

    @cached_property
    def leaders(self) -> dict[Column, list[Contender]]:
        """The best of each column, and those that a test does not show to be worse.

        A method that scores below one which is shown to be worse is none of them, however wide its interval.
        """
        leaders = {}
        for column in self.columns:
            means = {contender: self._merit(estimate) for contender, estimate in self.standings(column)}
            tested = {row: each for row, each in self.behind(column).items() if each.p_value is not None}
            bar = max((means[row] for row, each in tested.items() if each.significant), default=-np.inf)
            best = max(means.values())
            leaders[column] = [row for row, mean in means.items() if mean == best or (row in tested and mean > bar)]
        return leaders

    def sole_winner(self, column: Column) -> Contender | None:
        """The best, if it is significantly ahead of every other."""
        own = list(self.behind(column).values())
        return own[0].better if own and all(each.significant for each in own) else None

    def _merit(self, estimate: Estimate) -> float:
        return self.metric.sign * round(estimate.mean, DIGITS)

    @cached_property
    def ranked(self) -> tuple[list[Contender], list[Column]]:
        """Ranks need a block without gaps. This is the largest on one row's columns, or on those that all share."""
        scored = {contender: frozenset(row) for contender, row in self.cells.items()}
        choices = dict.fromkeys([*scored.values(), frozenset(self.columns).intersection(*scored.values())])
        blocks = [
            (rows, [column for column in self.columns if column in choice])
            for choice in choices
            if choice and len(rows := [contender for contender, own in scored.items() if choice <= own]) > 1
        ]
        return max(blocks, key=lambda block: len(block[0]) * len(block[1]), default=([], []))

    @cached_property
    def ranks(self) -> dict[Contender, float]:
        """The mean rank, 1 being best. Equal means share their places."""
        rows, columns = self.ranked
        totals = dict.fromkeys(rows, 0.0)
        for group in (groups := self._rank_together(columns)):
            means = [round(fmean(self._merit(self.cells[row][column]) for column in group), DIGITS) for row in rows]
            for contender, mean in zip(rows, means, strict=True):
                totals[contender] += sum(other > mean for other in means) + (means.count(mean) + 1) / 2
        return {contender: total / len(groups) for contender, total in totals.items()}

    def _rank_together(self, columns: list[Column]) -> list[list[Column]]:
        return [[column] for column in columns]


class Comparison(Contest[Variant]):
    """Methods against graphs, in one metric at one setting of a task."""

    def __init__(self, scores: Scores, task: Variant, metric: str, rows: Sequence[str] = ()) -> None:
        super().__init__(scores, task.name, metric, scores.values[task.name, metric][task], rows)
        self.task = task

    def _rank_together(self, columns: list[Variant]) -> list[list[Variant]]:
        return self.copies_together(columns)

    def at_best_setting(self, row: Contender, graph: Variant) -> Estimate:
        """The score of the one setting that is best on validation, whereas a cell mixes the choices of its folds."""
        runs = self.scores.values[self.task.name, self.metric.name][self.task][graph][row.method]
        return estimate_of(runs[self.cells[row][graph].setting])

    def copies_together(self, graphs: list[Variant]) -> list[list[Variant]]:
        """A graph and its perturbed copies count as one."""
        groups: dict[Variant, list[Variant]] = {}
        for graph in graphs:
            groups.setdefault(self.scores.original(graph), []).append(graph)
        return list(groups.values())

    @cached_property
    def independent_graphs(self) -> list[list[Variant]]:
        """The ranked ones. A sweep of a generator draws new graphs, but any other reuses its data and counts once."""
        groups: dict[Hashable, list[Variant]] = {}
        for graph in self.ranked[1]:
            original, is_generated = self.scores.original(graph), self.scores.graphs[graph.name]["generator"]
            groups.setdefault(original if is_generated else original.name, []).append(graph)
        return list(groups.values())

    @cached_property
    def overall(self) -> tuple[float | None, list[Contrast]]:
        """Friedman's p-value, and every pair's test across graphs, the better mean rank first."""
        if len(self.independent_graphs) < graphs_needed(2) or not self.scores.has_tests:
            return None, []
        rows = sorted(self.ranks, key=self.ranks.__getitem__)
        means = np.array(
            [
                [fmean(self.cells[row][graph].mean for graph in group) for group in self.independent_graphs]
                for row in rows
            ]
        )
        found = across_graphs(means)
        pairs = means_of(np.array([one - other for one, other in combinations(means, 2)])[:, :, None])
        columns = (pairs.mean, pairs.half_width, found.p_values, found.significant)
        facts = zip(combinations(rows, 2), *(each.tolist() for each in columns), strict=True)
        return found.friedman_p, [Contrast(*pair, *rest) for pair, *rest in facts]

    @property
    def overall_winner(self) -> Contender | None:
        """The best mean rank, if the tests across graphs put it ahead of every other."""
        contrasts = self.overall[1]
        own = [each for each in contrasts if each.better == contrasts[0].better]
        ahead = own and all(each.significant and self.metric.sign * (each.difference or 0) > 0 for each in own)
        return own[0].better if ahead else None


def compare(scores: Scores, task: str, metric: str, rows: Sequence[str] = ()) -> Sequence[Comparison]:
    """One for each setting of the task that has a score."""
    comparisons = (Comparison(scores, variant, metric, rows) for variant in scores.values[task, metric])
    return [each for each in comparisons if each.cells]
