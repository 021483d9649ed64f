"""Which labelled nodes are trained on, and which are held out."""

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from eigenwalk.core.errors import ImpossibleError, InputError
from eigenwalk.core.graph import NODE_PARTS, Graph, Labels, NodeSplits
from eigenwalk.core.outcome import NO_LABELS
from eigenwalk.core.split import Split

MAX_NODES_TIMES_CLASSES = 500_000_000
MOST_NODES = 1_000_000
"""Random splits of more labelled nodes are drawn from a sample, by which a linear model has long stopped learning."""
_MOST_FOR_TEN_SPLITS, _MOST_FOR_SIX_SPLITS = 5000, 20_000
"""Larger graphs get pairs of splits that swap their halves. A pair tests every node, and so varies far less."""
VALID_SHARE = 0.2
"""Of the training nodes."""
VALID_PER_CLASS = 30
_Parts = tuple[NDArray[np.intp], NDArray[np.intp], NDArray[np.intp]]


def split_nodes(
    graph: Graph,
    *,
    seed: int,
    train_fraction: float,
    train_per_class: int | None,
    splits: int | str,
    largest_classes: int | None,
    given: NodeSplits | None = None,
) -> Split:
    """Parts `train`, `valid` and `test`. Validation nodes may be among the training nodes, but are never tested.

    `given` are the graph's own splits. They may differ in size, and a shorter row then repeats its last node.
    With one label per node, random parts keep the classes in proportion.
    """
    nodes, truth = scored_nodes(graph.labels, largest_classes)
    training, labelled = round(train_fraction * len(nodes)), len(nodes)
    if given is None and len(nodes) > MOST_NODES:
        sample = np.sort(stratified_order(strata_of(truth), np.random.default_rng([seed, 0, 1]))[:MOST_NODES])
        nodes, truth, training = (
            nodes[sample],
            truth[sample],
            min(training, round(max(train_fraction, 0.5) * MOST_NODES)),
        )
    strata = strata_of(truth)
    rotates = splits == "auto" and len(nodes) > _MOST_FOR_TEN_SPLITS and not train_per_class
    splits = (
        splits if isinstance(splits, int) else 10 if not rotates else 6 if len(nodes) <= _MOST_FOR_SIX_SPLITS else 2
    )
    protocol: dict[str, float] = {"splits": splits} if given is None else {"published": len(given.parts)}
    draws = [np.random.default_rng([seed, split]) for split in range(splits if given is None else len(given.parts))]
    if given is not None:
        drawn = [_given_parts(each, nodes, strata, random) for each, random in zip(given.parts, draws, strict=True)]
        protocol["validates_on_training_nodes"] = bool(np.isin(drawn[0][1], drawn[0][0]).any())
    elif train_per_class:
        drawn = [_parts_per_class(truth, train_per_class, random) for random in draws]
        protocol["train_per_class"] = train_per_class
    else:
        orders = [stratified_order(strata, random) for random in draws]
        if rotates:
            orders = [np.roll(orders[split // 2], split % 2 * len(strata) // 2) for split in range(splits)]
            protocol["in_pairs"] = True
        drawn = [_parts_by_share(order, training, train_fraction) for order in orders]
        protocol["train_fraction"] = train_fraction if len(nodes) == labelled else round(training / len(nodes), 3)
    protocol |= {"sampled": len(nodes)} if len(nodes) < labelled else {}
    if graph.labels and truth.shape[1] < len(kept_classes(graph.labels, None)):
        protocol["largest_classes"] = truth.shape[1]
    parts = zip(NODE_PARTS, *drawn, strict=True)
    return Split({name: np.sort(nodes[_stacked(part)]) for name, *part in parts}, protocol=protocol)


def _stacked(rows: list[NDArray[np.intp]]) -> NDArray[np.intp]:
    longest = max(map(len, rows))
    return np.array([np.pad(row, (0, longest - len(row)), "edge") for row in rows])


def _parts_by_share(order: NDArray[np.intp], training: int, train_fraction: float) -> _Parts:
    count = len(order)
    if not 2 <= training < count:
        raise ImpossibleError(
            f"train_fraction {train_fraction:g} of {count} labelled nodes leaves {training} to train on and "
            f"{count - training} to test; at least 2 and 1 are needed"
        )
    train, test = np.split(order, [training])
    return train, _validating(train), test


def _validating(train: NDArray[np.intp]) -> NDArray[np.intp]:
    return train[: max(1, round(VALID_SHARE * len(train)))]


def set_aside_validation(
    train: NDArray[np.intp], strata: NDArray[np.integer], random: np.random.Generator
) -> NDArray[np.intp]:
    """`strata` are those of the training nodes."""
    return _validating(train[stratified_order(strata, random)])


def _parts_per_class(truth: sparse.csr_array, per_class: int, random: np.random.Generator) -> _Parts:
    """A class that is too small gives half of its members, so that it is still tested."""
    if truth.nnz > truth.shape[0]:
        raise ImpossibleError("train_per_class needs one label per node; use train_fraction")
    order = stratified_order(truth.indices, random)
    classes, sizes = truth.indices[order], np.bincount(truth.indices)
    turn = np.empty(len(order), np.intp)
    turn[np.argsort(classes, kind="stable")] = np.arange(len(order)) - np.repeat(np.cumsum(sizes) - sizes, sizes)
    trained = turn < np.minimum(per_class, (sizes + 1) // 2)[classes]
    rest = order[~trained]
    if len(rest) < 2:
        raise ImpossibleError(f"train_per_class leaves {len(rest)} nodes to validate and test on; 2 are needed")
    valid, test = np.split(random.permutation(rest), [min(VALID_PER_CLASS * len(sizes), max(1, len(rest) // 3))])
    return order[trained], valid, test


def _given_parts(
    given: NDArray[np.int8], nodes: NDArray[np.intp], strata: NDArray[np.integer], random: np.random.Generator
) -> _Parts:
    train, valid, test = (np.flatnonzero(given[nodes] == code) for code in range(len(NODE_PARTS)))
    if len(train) < 2 or not len(test):
        raise InputError(
            f"node_split: {len(train)} labelled nodes are in train and {len(test)} in test; at least 2 and 1 are needed"
        )
    return train, valid if len(valid) else set_aside_validation(train, strata[train], random), test


def strata_of(truth: sparse.csr_array) -> NDArray[np.integer]:
    """Each node's class, if it has only one."""
    return np.zeros(truth.shape[0], np.int64) if truth.nnz > truth.shape[0] else truth.indices


def stratified_order(strata: NDArray[np.integer], random: np.random.Generator) -> NDArray[np.intp]:
    """A random order in which every prefix holds each stratum's share, to within about one node."""
    sizes = np.bincount(strata)
    grouped = np.lexsort((random.random(len(strata)), strata))
    rank = np.arange(len(strata)) - np.repeat(np.cumsum(sizes) - sizes, sizes)
    position = (rank + np.repeat(random.random(len(sizes)), sizes)) / np.repeat(sizes, sizes)
    return grouped[np.argsort(position, kind="stable")]


def kept_classes(labels: Labels, largest_classes: int | None) -> NDArray[np.intp]:
    sizes = np.bincount(labels.membership.indices, minlength=len(labels.classes))
    return np.sort(np.argsort(-sizes, kind="stable")[: np.count_nonzero(sizes)][:largest_classes])


def scored_nodes(labels: Labels | None, largest_classes: int | None) -> tuple[NDArray[np.intp], sparse.csr_array]:
    """The labelled nodes, and their membership of the classes that have any member."""
    if labels is None:
        raise ImpossibleError(NO_LABELS)
    kept = kept_classes(labels, largest_classes)
    if len(kept) < 2:
        raise ImpossibleError(f"classification needs at least 2 classes, and the graph's nodes have {len(kept)}")
    membership = labels.membership[:, kept]
    nodes = np.flatnonzero(np.diff(membership.indptr))
    if len(nodes) * len(kept) > MAX_NODES_TIMES_CLASSES:
        raise ImpossibleError(
            f"{len(nodes):,} labelled nodes × {len(kept):,} classes exceeds the limit of "
            f"{MAX_NODES_TIMES_CLASSES:,}; keep the largest classes, as in `largest_classes: 100`"
        )
    return nodes, membership[nodes]
