"""Node classification: F1 on held-out nodes, over the splits of the labelled ones."""

from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import partial
from statistics import mode
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from eigenwalk.core.embedding import Embedding
from eigenwalk.core.graph import Graph
from eigenwalk.core.outcome import Outcome
from eigenwalk.core.scaling import ONE_DIMENSION
from eigenwalk.core.split import Split
from eigenwalk.tasks.classification.classifier import BLOCK, Classifier, Nodes, scalings
from eigenwalk.tasks.classification.logistic import Floats
from eigenwalk.tasks.classification.split import MOST_NODES, scored_nodes, strata_of
from eigenwalk.tasks.folds import BLOCKS, BOTH_ROLES, deal_blocks, jackknife, measured

_SMALL_BATCH = 2**17
"""Splits of a small graph are fitted together, up to this many numbers."""
LogOdds = Callable[[NDArray[np.intp]], Floats]
"""From some nodes to a score for each class."""
Candidates = Iterable[tuple[dict[str, Any], Floats]]


class Marks(NamedTuple):
    """One split's folds, and the macro-F1 of its guesses if they were shuffled among the nodes."""

    micro: NDArray[np.float64]
    macro: NDArray[np.float64]
    macro_by_chance: float


class Examiner:
    """Holds a split's labels, and marks predictions against them. Nodes are counted among the labelled ones."""

    def __init__(self, graph: Graph, split: Split, multilabel: str, largest_classes: int | None) -> None:
        self.nodes, self.truth = scored_nodes(graph.labels, largest_classes)
        if len(self.nodes) > MOST_NODES:
            used = np.isin(self.nodes, np.concatenate([part[0] for part in split.parts.values()]))
            self.nodes, self.truth = self.nodes[used], self.truth[used]
        self.train, self.valid, self.test = (
            np.searchsorted(self.nodes, split.parts[part]) for part in ("train", "valid", "test")
        )
        self.before_validation: Nodes = np.array([*map(np.setdiff1d, self.train, self.valid)])
        self._blocks = deal_blocks(strata_of(self.truth))
        several = self.truth.nnz > len(self.nodes)
        self._protocol = multilabel if several else "top_k"
        told = "top-k with each node's true number of labels" if self._protocol == "top_k" else "threshold 0.5"
        self._notes = [f"multi-label protocol: {told}"] if several else []
        if len(self.nodes) < len(graph.nodes):
            self._notes.append(f"scored on {len(self.nodes)} labelled nodes of {len(graph.nodes)}")

    def mark(self, log_odds: LogOdds, examined: NDArray[np.intp]) -> Marks:
        classes = self.truth.shape[1]
        counts = np.zeros((3, BLOCKS, classes))

        def tally(nodes: NDArray[np.intp], labels: NDArray[np.intp]) -> NDArray[np.intp]:
            return np.bincount(self._blocks[nodes] * classes + labels, minlength=counts[0].size).reshape(BLOCKS, -1)

        for nodes in np.array_split(examined, 1 + len(examined) * classes // BLOCK):
            known = self.truth[nodes]
            sizes = np.diff(known.indptr)
            predicted = predict(log_odds(nodes), sizes, self._protocol)
            rows, labels = np.repeat(np.arange(len(nodes)), sizes), known.indices
            hit, guesses = predicted[rows, labels], np.divmod(np.flatnonzero(predicted), classes)
            counts[0] += tally(nodes[rows[hit]], labels[hit])
            counts[1] += tally(nodes[rows], labels)
            counts[2] += tally(nodes[guesses[0]], guesses[1])
        hits, true, guessed = counts.sum(axis=1, keepdims=True)
        left_out = f1_scores(hits - counts[0], true + guessed - counts[1] - counts[2])
        micro, macro = np.hstack([f1_scores(hits, true + guessed), BOTH_ROLES * jackknife(left_out)])
        return Marks(micro, macro, f1_scores(true * guessed / len(examined), true + guessed)[1].item())

    def outcome(
        self, validation: Iterable[Marks], tests: Iterable[Marks], notes: list[str], chosen: dict[str, Any]
    ) -> Outcome:
        """From each split's marks."""
        micro, macro, by_chance = map(np.array, zip(*tests, strict=True))
        # Training nodes also decide how often each class is guessed, which moves macro-F1 on all tested nodes alike.
        # Leaving out tested nodes cannot show that. The splits do, as a jackknife that leaves out training nodes.
        if len(by_chance) > 1 and (in_blocks := BLOCKS * macro[:, 1:].mean(axis=0).var(ddof=1)):
            macro[:, 1:] *= np.sqrt(1 + by_chance.var(ddof=1) * self.train.size / self.test.size / in_blocks)
        averaged = f"macro-F1 averages over all {self.truth.shape[1]} classes"
        if single := np.count_nonzero(self.truth.sum(axis=0) == 1):
            averaged += f", of which {single} with one member can only score 0"
        notes = [*notes, *self._notes]
        measurements = [measured("micro_f1", micro, *notes), measured("macro_f1", macro, *notes, averaged)]
        return Outcome(measurements, chosen, validation=[float(marks.micro[0]) for marks in validation])


def score_embedding(
    graph: Graph,
    embedding: Embedding,
    *,
    seed: int,
    threads: int,
    split: Split,
    classifier_c: float | str,
    normalize: bool | str,
    multilabel: str,
    largest_classes: int | None,
) -> Outcome:
    examiner = Examiner(graph, split, multilabel, largest_classes)
    nodes, c = examiner.nodes, None if isinstance(classifier_c, str) else classifier_c
    candidates = scalings(embedding.vectors[nodes], graph.isolated[nodes], normalize, c is None)
    offered = list(candidates)
    classifier = Classifier(map(candidates.pop, offered), examiner.truth, c)

    def score_batch(batch: range) -> list[tuple[Any, ...]]:
        tried = classifier.choose(examiner.before_validation[batch], examiner.valid[batch])
        final = classifier.refit(tried, examiner.train[batch])
        return [
            (
                examiner.mark(partial(classifier.log_odds, tried, at), examiner.valid[split]),
                examiner.mark(partial(classifier.log_odds, final, at), examiner.test[split]),
                float(final.c[at]),
                offered[final.scaling[at]],
            )
            for at, split in enumerate(batch)
        ]

    splits, training = examiner.train.shape
    together = max(1, _SMALL_BATCH // (training * (embedding.vectors.shape[1] + examiner.truth.shape[1])))
    batches = [range(splits)[first : first + together] for first in range(0, splits, together)]
    with ThreadPoolExecutor(threads) as pool:
        validation, tests, cs, names = zip(
            *(each for batch in pool.map(score_batch, batches) for each in batch), strict=True
        )
    chosen = {"chosen_c": mode(cs)} if c is None else {}
    chosen |= {"chosen_scaling": mode(names)} if len(offered) > 1 else {}
    signs = normalize is True and embedding.vectors.shape[1] == 1
    return examiner.outcome(validation, tests, [ONE_DIMENSION] if signs else [], chosen)


def score_baseline(
    graph: Graph,
    baseline: Callable[..., Candidates],
    *,
    seed: int,
    threads: int,
    split: Split,
    multilabel: str,
    largest_classes: int | None,
) -> Outcome:
    """The baseline is given a split's training labels, and no others."""
    examiner, unlabelled = Examiner(graph, split, multilabel, largest_classes), replace(graph, labels=None)

    def candidates(train: NDArray[np.intp]) -> Candidates:
        rows, classes = examiner.truth[train].tocoo().coords
        shape = (len(graph.nodes), examiner.truth.shape[1])
        known = sparse.csr_array((np.ones(len(rows), bool), (examiner.nodes[train][rows], classes)), shape=shape)
        return baseline(unlabelled, known, threads=threads)

    def marked(log_odds: Floats, nodes: NDArray[np.intp]) -> Marks:
        return examiner.mark(lambda some: log_odds[examiner.nodes[some]], nodes)

    validation, tests, choices = [], [], []
    for first, train, valid, test in zip(
        examiner.before_validation, examiner.train, examiner.valid, examiner.test, strict=True
    ):
        choice, log_odds = max(candidates(first), key=lambda each: marked(each[1], valid).micro[0])
        validation.append(marked(log_odds, valid))
        if len(first) < len(train):
            log_odds = next(found for details, found in candidates(train) if details == choice)
        tests.append(marked(log_odds, test))
        choices.append(tuple(choice.items()))
    return examiner.outcome(validation, tests, [], dict(mode(choices)))


def predict(log_odds: Floats, sizes: NDArray[np.integer], protocol: str) -> NDArray[np.bool_]:
    """Each node's labels. `top_k` gives it as many as it truly has; a tie goes to the first class."""
    if protocol == "threshold":
        return log_odds > 0
    predicted, remaining, rows = np.zeros(log_odds.shape, bool), log_odds, np.arange(len(sizes))
    for taken in range(1, sizes.max(initial=0) + 1):
        best = remaining.argmax(axis=1)
        predicted[rows, best] = True
        more = sizes[rows] > taken
        remaining, rows = remaining[more], rows[more]
        remaining[np.arange(len(rows)), best[more]] = -np.inf
    return predicted


def f1_scores(hits: NDArray[Any], true_plus_predicted: NDArray[Any]) -> NDArray[np.float64]:
    """Micro- and macro-F1 from counts per class, on the last axis. A class neither present nor predicted scores 0."""
    micro = 2 * hits.sum(axis=-1) / np.maximum(true_plus_predicted.sum(axis=-1), 1)
    return np.array([micro, np.mean(2 * hits / np.maximum(true_plus_predicted, 1), axis=-1)])
