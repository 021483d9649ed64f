"""Node classification: F1 on held-out nodes, over the splits of the labelled ones."""

from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import partial
from statistics import mode
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray
from scipy import sparse

from eigenwalk.core.answer import node_table
from eigenwalk.core.embedding import Embedding
from eigenwalk.core.graph import Graph
from eigenwalk.core.outcome import Evidence, Outcome
from eigenwalk.core.predictions import predict
from eigenwalk.core.scaling import ONE_DIMENSION
from eigenwalk.core.split import Split, rows_of
from eigenwalk.tasks.classification.classifier import BLOCK, Classifier, Nodes, scalings
from eigenwalk.tasks.classification.logistic import Floats
from eigenwalk.tasks.classification.split import MOST_NODES, kept_classes, scored_nodes, strata_of
from eigenwalk.tasks.degree_groups import degrees_of, groups_by_degree, score_groups
from eigenwalk.tasks.folds import BLOCKS, FITTING_INFLATION, jackknife, measurement_of, stratified_blocks

_SMALL_BATCH = 2**17
"""The splits of a small graph are fitted together, in batches of at most this many numbers."""
LogOdds = Callable[[NDArray[np.intp]], Floats]
"""Takes some nodes, and returns each one's score for each class."""


class F1Scores(NamedTuple):
    """The F1 scores of one split, each followed by the influences of the blocks of nodes."""

    micro: NDArray[np.float64]
    macro: NDArray[np.float64]
    macro_by_chance: float
    """The macro-F1 that the same predictions would get if they were shuffled among the nodes."""
    z_score: float
    """How much more often each node's likeliest label is right than after such a shuffle."""


class Tested(NamedTuple):
    """One split's test nodes."""

    overall: F1Scores
    by_degree: dict[int, F1Scores]
    predictions: pa.Table | None


class Evaluator:
    """Scores predictions against the true labels of a split. Its node indices are positions in `self.nodes`."""

    def __init__(
        self,
        graph: Graph,
        split: Split,
        multilabel: str,
        largest_classes: int | None,
        by_degree: int | None = None,
        predictions: bool = False,
    ) -> None:
        self.nodes, self.truth = scored_nodes(graph.labels, largest_classes)
        if len(self.nodes) > MOST_NODES:
            used = np.isin(self.nodes, np.concatenate([part.ravel() for part in split.parts.values()]))
            self.nodes, self.truth = self.nodes[used], self.truth[used]
        self.train, self.valid, self.test = (
            [np.searchsorted(self.nodes, row) for row in rows_of(split, part)] for part in ("train", "valid", "test")
        )
        self.inner_train: list[Nodes] = [*map(partial(np.setdiff1d, assume_unique=True), self.train, self.valid)]
        self._graph, self._keeps_predictions = graph, predictions
        self._degrees = degrees_of(graph)[self.nodes] if by_degree or predictions else np.empty(0, int)
        self._groups = groups_by_degree(self._degrees, by_degree) if by_degree else np.empty(0, np.intp)
        assert graph.labels
        self._classes = pa.array(graph.labels.classes, pa.string()).take(kept_classes(graph.labels, largest_classes))
        self._blocks = stratified_blocks(strata_of(self.truth))
        several = self.truth.nnz > len(self.nodes)
        self._protocol = multilabel if several else "top_k"
        self._facts = split.protocol | ({"multilabel": multilabel} if several else {})
        description = "top-k with each node's true number of labels" if self._protocol == "top_k" else "threshold 0.5"
        self._notes = [f"multi-label protocol: {description}"] if several else []
        if len(self.nodes) < len(graph.nodes):
            self._notes.append(f"scored on {len(self.nodes)} labelled nodes of {len(graph.nodes)}")

    def f1_scores(self, log_odds: LogOdds, evaluated: NDArray[np.intp]) -> F1Scores:
        """Micro- and macro-F1 on these nodes, with influences from a jackknife over the blocks."""
        classes = self.truth.shape[1]
        counts = np.zeros((3, BLOCKS, classes))  # True positives, true labels and predicted labels.

        likeliest = []

        def count_by_block(nodes: NDArray[np.intp], labels: NDArray[np.intp]) -> NDArray[np.intp]:
            return np.bincount(self._blocks[nodes] * classes + labels, minlength=counts[0].size).reshape(BLOCKS, -1)

        for nodes in np.array_split(evaluated, 1 + len(evaluated) * classes // BLOCK):
            known = self.truth[nodes]
            sizes = np.diff(known.indptr)
            predicted = predict(scores := log_odds(nodes), sizes, self._protocol)
            likeliest.append(scores.argmax(axis=1))
            rows, labels = np.repeat(np.arange(len(nodes)), sizes), known.indices
            hit, predictions = predicted[rows, labels], np.divmod(np.flatnonzero(predicted), classes)
            counts[0] += count_by_block(nodes[rows[hit]], labels[hit])
            counts[1] += count_by_block(nodes[rows], labels)
            counts[2] += count_by_block(nodes[predictions[0]], predictions[1])
        hits, true, predicted_counts = counts.sum(axis=1, keepdims=True)
        left_out = f1_from_counts(hits - counts[0], true + predicted_counts - counts[1] - counts[2])
        overall = f1_from_counts(hits, true + predicted_counts)
        micro, macro = np.hstack([overall, FITTING_INFLATION * jackknife(left_out)])
        by_chance = f1_from_counts(true * predicted_counts / len(evaluated), true + predicted_counts)
        return F1Scores(micro, macro, by_chance[1].item(), _z_score(self.truth[evaluated], np.concatenate(likeliest)))

    def tested(self, log_odds: LogOdds, split: int) -> Tested:
        nodes = self.test[split]
        groups = self._groups[nodes] if len(self._groups) else self._groups
        by_degree = {group: self.f1_scores(log_odds, nodes[groups == group]) for group in np.unique(groups).tolist()}
        predictions = self._predictions(log_odds, split) if self._keeps_predictions else None
        return Tested(self.f1_scores(log_odds, nodes), by_degree, predictions)

    def _predictions(self, log_odds: LogOdds, split: int) -> pa.Table:
        def spelled(labels: sparse.csr_array) -> pa.Array:
            return pc.binary_join(pa.ListArray.from_arrays(labels.indptr, self._classes.take(labels.indices)), ";")

        nodes = self.test[split]
        truth, pieces = self.truth[nodes], np.array_split(nodes, 1 + len(nodes) * self.truth.shape[1] // BLOCK)
        masks = (predict(log_odds(some), np.diff(self.truth[some].indptr), self._protocol) for some in pieces)
        predicted = sparse.vstack(list(map(sparse.csr_array, masks)), "csr")
        columns = {"split": np.full(len(nodes), split), "degree": self._degrees[nodes].astype(np.int64)}
        columns |= {"label": spelled(truth), "predicted": spelled(predicted)}
        return node_table(self._graph, self.nodes[nodes], **columns, correct=(truth != predicted).sum(axis=1) == 0)

    def outcome(
        self, validation: Iterable[F1Scores], tests: Sequence[Tested], notes: list[str], chosen: dict[str, Any]
    ) -> Outcome:
        """Combine the scores of all splits into the task's result."""
        micro, macro, by_chance, z_scores = map(np.array, zip(*(each.overall for each in tests), strict=True))
        # The training nodes decide how often each class is predicted, which shifts macro-F1 on all test nodes at once.
        # A jackknife over the test nodes cannot see that variance. The splits act as a jackknife over the training
        # nodes, so the influences are scaled up by the variance between splits.
        trained, tested = (sum(map(len, part)) for part in (self.train, self.test))
        if len(by_chance) > 1 and (in_blocks := BLOCKS * macro[:, 1:].mean(axis=0).var(ddof=1)):
            macro[:, 1:] *= np.sqrt(1 + by_chance.var(ddof=1) * trained / tested / in_blocks)
        averaged = f"macro-F1 averages over all {self.truth.shape[1]} classes"
        if single := np.count_nonzero(self.truth.sum(axis=0) == 1):
            averaged += f", of which {single} with one member can only score 0"
        notes = [*notes, *self._notes]
        measurements = [measurement_of("micro_f1", micro, *notes), measurement_of("macro_f1", macro, *notes, averaged)]
        overlap = tested / len(self.test) / len(self.nodes)
        if "published" in self._facts:  # Every replicate has the same splits.
            overlap += (1 - overlap) / len(self.test)
        evidence = Evidence("no method predicts held-out labels better than chance", z_scores.tolist(), overlap)
        validated = [float(scores.micro[0]) for scores in validation]

        def folds_of(group: int) -> NDArray[np.float64] | None:
            found = [each.by_degree[group].micro for each in tests if group in each.by_degree]
            return np.array(found) if len(found) == len(tests) else None

        by_degree = score_groups("micro_f1", self._degrees, self._groups, folds_of)
        predictions = pa.concat_tables(each.predictions for each in tests) if self._keeps_predictions else None
        return Outcome(measurements, chosen, None, validated, self._facts, evidence, by_degree, predictions)


def _z_score(truth: sparse.csr_array, predicted: NDArray[np.intp]) -> float:
    """The number of right predictions, in standard deviations above its mean over all their permutations."""
    n = len(predicted)
    true, guessed = truth.sum(axis=0) / n, np.bincount(predicted, minlength=truth.shape[1]) / n
    right = np.count_nonzero(truth.indices == np.repeat(predicted, np.diff(truth.indptr)))
    variance = n * n / max(n - 1, 1) * (guessed @ (true * (1 - true)) - np.var(truth @ guessed))
    return float((right - n * (true @ guessed)) / np.sqrt(variance)) if variance > 1e-9 else 0.0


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
    **reports: Any,
) -> Outcome:
    evaluator = Evaluator(graph, split, multilabel, largest_classes, **reports)
    nodes, c = evaluator.nodes, None if isinstance(classifier_c, str) else classifier_c
    candidates = scalings(embedding.vectors[nodes], graph.isolated[nodes], normalize, c is None)
    scaling_names = list(candidates)
    classifier = Classifier(map(candidates.pop, scaling_names), evaluator.truth, c)

    parts = evaluator.inner_train, evaluator.valid, evaluator.train

    def score_batch(batch: range) -> list[tuple[Any, ...]]:
        inner_train, valid, train = (np.array(part[batch.start : batch.stop]) for part in parts)
        selected = classifier.choose(inner_train, valid)
        final = classifier.refit(selected, train)
        return [
            (
                evaluator.f1_scores(partial(classifier.log_odds, selected, at), evaluator.valid[split]),
                evaluator.tested(partial(classifier.log_odds, final, at), split),
                float(final.c[at]),
                scaling_names[final.scaling[at]],
            )
            for at, split in enumerate(batch)
        ]

    splits, training = len(evaluator.train), len(evaluator.train[0])
    batch_size = max(1, _SMALL_BATCH // (training * (embedding.vectors.shape[1] + evaluator.truth.shape[1])))
    if any(len(set(map(len, part))) > 1 for part in parts):  # Published splits may differ in size.
        batch_size = 1
    batches = [range(splits)[first : first + batch_size] for first in range(0, splits, batch_size)]
    with ThreadPoolExecutor(threads) as pool:
        validation, tests, cs, names = zip(
            *(each for batch in pool.map(score_batch, batches) for each in batch), strict=True
        )
    chosen = {"chosen_c": mode(cs)} if c is None else {}
    chosen |= {"chosen_scaling": mode(names)} if len(scaling_names) > 1 else {}
    signs = normalize is True and embedding.vectors.shape[1] == 1
    outcome = evaluator.outcome(validation, tests, [ONE_DIMENSION] if signs else [], chosen)
    return replace(outcome, protocol=outcome.protocol | {"classifier_c": classifier_c, "normalize": normalize})


def f1_from_counts(hits: NDArray[Any], true_plus_predicted: NDArray[Any]) -> NDArray[np.float64]:
    """Micro- and macro-F1 from counts per class, on the last axis. A class neither present nor predicted scores 0."""
    micro = 2 * hits.sum(axis=-1) / np.maximum(true_plus_predicted.sum(axis=-1), 1)
    return np.array([micro, np.mean(2 * hits / np.maximum(true_plus_predicted, 1), axis=-1)])
