"""Link prediction: rank held-out edges against non-edges, having seen only the split's training graph."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import cache
from statistics import mode
from typing import Any

import numpy as np
import pyarrow as pa

from eigenwalk.core.answer import ids_of
from eigenwalk.core.code import accepted
from eigenwalk.core.embedding import Embedding
from eigenwalk.core.errors import ImpossibleError
from eigenwalk.core.graph import Graph
from eigenwalk.core.outcome import LITTLE_LEFT, DegreeGroup, Evidence, Outcome, Pairs, PairScorer
from eigenwalk.core.split import Split, overlap_of
from eigenwalk.tasks.degree_groups import degrees_of, groups_by_degree, score_groups
from eigenwalk.tasks.folds import Floats, influence_of_pairs, measurement_of, two_fold_scores
from eigenwalk.tasks.links.negatives import (
    EvaluationSet,
    FullRanking,
    Mask,
    PerEdgeNegatives,
    Ranking,
    SharedNegatives,
    halves_of,
)
from eigenwalk.tasks.links.pair_scores import FEATURES, fitted_scorer, geometric_scorers
from eigenwalk.tasks.links.pairs import NonEdges, as_arcs, edge_pairs, ends_of, from_first_side, known_pairs, pair_codes
from eigenwalk.tasks.links.split import UNDECLARED_SIDES

FITTED_EDGES = 50_000
MOST_RANKED_PAIRS, FEWEST_RANKED_SOURCES = 2 * 10**9, 2000
_FEW_SOURCES = 50
_TESTED_PAIRS = 5000
_ORDER = ("auc", "average_precision", "mrr", "hits", "recall", "ndcg")


def score_embedding(
    graph: Graph,
    embedding: Embedding,
    *,
    seed: int,
    threads: int,
    split: Split,
    non_edges: str,
    top: int,
    score: str,
    **reports: Any,
) -> Outcome:
    scorers = scorers_of(embedding, split, score, non_edges, seed)
    undirected = graph.directed and "target" not in embedding.node_data
    notes = ["pairs are scored without direction"] if undirected else []
    outcome = _evaluate(split, scorers, non_edges, top, seed, threads, notes, **reports)
    return replace(outcome, protocol=outcome.protocol | {"score": score})


def score_baseline(
    graph: Graph,
    baseline: Callable[..., PairScorer],
    *,
    seed: int,
    threads: int,
    split: Split,
    non_edges: str,
    top: int,
    **reports: Any,
) -> Outcome:
    assert split.graph
    scorer = baseline(replace(split.graph, features=graph.features), **accepted(baseline, seed=seed, threads=threads))
    outcome = _evaluate(split, {"": lambda: scorer}, non_edges, top, seed, threads, [*scorer.notes], **reports)
    return replace(outcome, details={**scorer.details, **outcome.details})


def scorers_of(
    embedding: Embedding, split: Split, score: str, scheme: str, seed: int
) -> dict[str, Callable[[], PairScorer]]:
    assert split.graph
    if score in FEATURES:
        return {score: cache(lambda: fitted_scorer(embedding, score, *fitted_pairs(split, scheme, seed)))}
    return geometric_scorers(embedding, split.graph, score)


def fitted_pairs(split: Split, scheme: str, seed: int) -> tuple[Pairs, Pairs]:
    """The edges and non-edges to fit a regression on. No validation or test pair is among them."""
    graph, random = split.graph, np.random.default_rng([seed, 2])
    assert graph
    edges = np.column_stack(graph.adjacency.tocoo().coords) if graph.directed else edge_pairs(graph)
    edges = edges[edges[:, 0] != edges[:, 1]]
    used = [
        part.reshape(-1, 2) for name, part in split.parts.items() if name.partition("_")[2] in ("", "given", scheme)
    ]
    others = NonEdges(graph, np.sort(pair_codes(np.concatenate([edges, *used]), len(graph.nodes))), random)
    if len(edges) > FITTED_EDGES:
        edges = random.choice(edges, FITTED_EDGES, replace=False)
    if scheme == "reversed":
        return edges, edges[:, ::-1]
    edges = from_first_side(graph, edges)
    edges, drawn = others.by_degree(edges, graph) if scheme == "degree" else (edges, others.uniform(len(edges)))
    if not len(drawn):
        raise ImpossibleError("too few non-edges: all are needed for testing, and none is left for training")
    return edges, drawn


def _evaluation_set(split: Split, part: str, scheme: str, top: int, seed: int) -> tuple[EvaluationSet, list[str]]:
    """The edges and negatives of the split's `part`, and any notes on them."""
    edges = split.parts[part]
    if (given := split.parts.get(f"{part}_given")) is not None:
        kind = SharedNegatives if given.ndim == 2 else PerEdgeNegatives
        return kind(edges, given, top, seed), ["the graph's own non-edges"]
    if scheme == "all":
        return _full_ranking(split, part, top, seed)
    if scheme == "reversed":
        if (one_way := split.parts.get(f"{part}_one_way")) is None:
            raise ImpossibleError("`non_edges: reversed` needs a directed graph")
        return SharedNegatives(one_way, one_way[:, ::-1], top, seed), []
    others = split.parts[f"{part}_{scheme}"]
    if scheme == "degree" and len(others):
        unmatched = len(edges) - len(others)
        notes = [f"{unmatched:,} of {len(edges):,} held-out pairs are dropped, since no non-edge has their degrees"]
        return SharedNegatives(split.parts[f"{part}_matched"], others, top, seed), notes if unmatched else []
    if len(others) < len(edges):
        raise ImpossibleError(f"too few non-edges: {len(edges)} are needed and {len(others)} can be drawn")
    return SharedNegatives(edges, others, top, seed), []


def _full_ranking(split: Split, part: str, top: int, seed: int) -> tuple[EvaluationSet, list[str]]:
    graph, notes = split.graph, []
    assert graph
    edges = split.parts[part][~graph.isolated[split.parts[part]].any(axis=1)]
    if dropped := len(split.parts[part]) - len(edges):
        notes.append(f"{dropped:,} held-out pairs are dropped, since one of their nodes has no training edge")
    half, targets = halves_of(len(edges), seed), ends_of(graph)[1]
    known = (
        known_pairs(graph, split.parts["valid"]) if part == "test" and "valid" in split.parts else known_pairs(graph)
    )
    if graph.directed:  # Of a pair that is listed both ways, one arc is tested. The other is no negative.
        tested, one_way = (as_arcs(split.parts[name], len(graph.nodes)) for name in (part, f"{part}_one_way"))
        known = known + (tested < (tested > one_way).T)
    # In an undirected graph without declared sides, each edge is ranked from both of its ends.
    if not graph.directed and (graph.sides is None or UNDECLARED_SIDES in split.notes):
        edges, half, targets = np.concatenate([edges, edges[:, ::-1]]), np.tile(half, 2), np.arange(len(graph.nodes))
    whole = FullRanking(edges, half, known, targets, top)
    evaluation_set = whole.subsample(max(FEWEST_RANKED_SOURCES, MOST_RANKED_PAIRS // len(targets)))
    if evaluation_set is not whole:
        notes.append(f"on a sample of {len(evaluation_set.sources):,} of {len(whole.sources):,} sources")
    elif len(evaluation_set.sources) < _FEW_SOURCES:
        notes.append(f"{LITTLE_LEFT}: only {len(evaluation_set.sources)} sources")
    return evaluation_set, notes


def _evaluate(
    split: Split,
    scorers: Mapping[str, Callable[[], PairScorer]],
    scheme: str,
    top: int,
    seed: int,
    threads: int,
    notes: list[str],
    by_degree: int | None = None,
    predictions: bool = False,
) -> Outcome:
    """Choose the best scorer on the validation edges, and score it on the test edges.

    Without validation edges, this is two-fold cross-validation on the halves of the test edges.
    """
    graph = split.graph
    assert graph
    if "shortfall" in split.protocol:
        raise ImpossibleError(split.protocol["shortfall"])
    test, remarks = _evaluation_set(split, "test", scheme, top, seed)
    valid = _evaluation_set(split, "valid", scheme, top, seed)[0] if "valid" in split.parts else test
    valid = valid if len(valid.pairs) else test
    if min(np.bincount(test.half, minlength=2)) == 0:
        raise ImpossibleError("fewer than 2 held-out edges can be scored; raise test_fraction")
    nodes = len(graph.nodes)

    @cache
    def ranked(evaluation_set: EvaluationSet, name: str) -> Ranking:
        return evaluation_set.rank(_blind_to_order(scorers[name](), graph), threads)

    def validation(evaluation_set: EvaluationSet, name: str, fold: int) -> float:
        kept = evaluation_set.half != fold if valid is test else np.ones(len(evaluation_set.half), bool)
        return ranked(evaluation_set, name).metric(evaluation_set.metrics[0], kept).value

    def folds(metric: str, kept: Mask) -> Floats:
        by_scorer = {name: _folds(ranked(test, name), test, metric, kept, nodes, valid is test) for name in set(chosen)}
        return np.array([by_scorer[name][fold] for fold, name in enumerate(chosen)])

    chosen = [next(iter(scorers))] * (2 if valid is test else 1)
    if len(scorers) > 1:
        sample = valid.sample()
        chosen = [max(scorers, key=lambda name: validation(sample, name, fold)) for fold in range(len(chosen))]
    measurements = [
        measurement_of(metric, folds(metric, np.ones(len(test.half), bool)), *notes, *split.notes, *remarks)
        for metric in sorted(test.metrics, key=_ORDER.index)
    ]
    details = {"test_edges": len(split.parts["test"])} | ({"chosen_score": mode(chosen)} if len(scorers) > 1 else {})
    protocol = split.protocol | {"non_edges": "given" if "test_given" in split.parts else scheme}
    protocol["validation"] = "halves" if valid is test else "own edges"
    validated = [validation(valid, name, fold) for fold, name in enumerate(chosen)]
    is_tested = isinstance(test, FullRanking) and len(split.parts["test_uniform"]) > 0
    evidence = _evidence(split, _blind_to_order(scorers[mode(chosen)](), graph)) if is_tested else None
    groups = _by_degree(graph, test, by_degree, folds) if by_degree else []
    table = _predictions(graph, test, ranked(test, mode(chosen))) if predictions else None
    return Outcome(measurements, details, None, validated, protocol, evidence, groups, table)


def _folds(ranking: Ranking, test: EvaluationSet, metric: str, kept: Mask, nodes: int, in_halves: bool) -> Floats:
    whole = ranking.metric(metric, kept)
    influence = influence_of_pairs(whole.influence, test.pairs[kept], nodes)
    if not in_halves:
        return np.append(whole.value, influence)[None]
    halves = [ranking.metric(metric, kept & (test.half == half)).value for half in range(2)]
    return two_fold_scores(whole.value, halves, influence)


def _by_degree(
    graph: Graph, test: EvaluationSet, count: int, folds: Callable[[str, Mask], Floats]
) -> list[DegreeGroup]:
    """A pair has the lower degree of its nodes in the training graph. The edges decide where the groups end."""
    degrees, is_edge = degrees_of(graph)[test.pairs].min(axis=1), test.is_edge
    groups, kinds = groups_by_degree(degrees[is_edge], count), 2 * is_edge + test.half

    def folds_of(group: int) -> Floats | None:
        own = degrees[is_edge][groups == group]
        kept = (degrees >= own.min()) & (degrees <= own.max())
        return folds(test.metrics[0], kept) if len(np.unique(kinds[kept])) == len(np.unique(kinds)) else None

    return score_groups(test.metrics[0], degrees[is_edge], groups, folds_of)


def _predictions(graph: Graph, test: EvaluationSet, ranking: Ranking) -> pa.Table:
    sources, targets = test.pairs.T
    columns = {"source": ids_of(graph, sources), "target": ids_of(graph, targets), "is_edge": test.is_edge}
    columns["degree"] = degrees_of(graph)[test.pairs].min(axis=1).astype(np.int64)
    return pa.table(columns | {name: values.astype(np.float64) for name, values in ranking.columns.items()})


def _blind_to_order(scorer: PairScorer, graph: Graph) -> PairScorer:
    """Undirected edges are listed with the lower node first, and non-edges are not, which a method could learn."""
    if graph.directed or graph.sides is not None:
        return scorer
    return scorer._replace(of_pairs=lambda pairs: scorer.of_pairs(np.sort(pairs, axis=1)))


def _evidence(split: Split, scorer: PairScorer) -> Evidence:
    """Mann and Whitney's test of held-out edges against uniform non-edges, for the ranking that chooses an answer.

    The ranking itself would not do: it is above chance even on a random graph, whose leaves keep their edges.
    """
    random = np.random.default_rng(0)
    edges, others = (random.permutation(split.parts[name])[:_TESTED_PAIRS] for name in ("test", "test_uniform"))
    scores = scorer.of_pairs(np.concatenate([edges, others])).astype(np.float32)
    _, level, tied = np.unique(scores, return_inverse=True, return_counts=True)
    ranks = (np.cumsum(tied) - tied / 2)[level] - len(scores) / 2
    deviation = np.sqrt(ranks.var() * len(edges) * len(others) / (len(scores) - 1))
    z_score = float(ranks[: len(edges)].sum() / deviation) if deviation else 0.0
    return Evidence("no method predicts held-out links better than chance", [z_score], overlap_of(split))
