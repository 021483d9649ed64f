"""Link scores that need no training: sums over the walks between two nodes. Weights and loops play no part."""

from collections.abc import Callable, Iterator

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.sparse.linalg import eigsh

from eigenwalk.core.errors import ImpossibleError
from eigenwalk.core.graph import Graph, simple_links
from eigenwalk.core.outcome import Factors, Pairs, PairScorer, RowScorer, SparseRowScorer
from eigenwalk.kernels.compile import kernel

Nodes = NDArray[np.integer]
Scores = NDArray[np.float64]
_KATZ_BETA, _KATZ_STEPS, _KATZ_WORK = 0.005, (3, 16), 4e9
_ENTRIES_AT_ONCE = 2**21


def preferential_attachment(graph: Graph) -> PairScorer:
    """|Γ(u)| · |Γ(v)|, where Γ(u) is the set of u's neighbours."""
    degrees = _degrees(simple_links(graph))
    single = degrees.astype(np.float32)
    return PairScorer(
        lambda pairs: degrees[pairs].prod(axis=1),
        lambda targets: lambda sources: np.outer(single[sources], single[targets]),
        _notes(graph),
        factors=Factors(single[:, None], single[:, None]),
    )


def common_neighbors(graph: Graph) -> PairScorer:
    """|Γ(u) ∩ Γ(v)|."""
    return _over_shared(graph, np.ones_like)


def adamic_adar(graph: Graph) -> PairScorer:
    """Σ 1 / log |Γ(w)| over the shared neighbours w."""
    return _over_shared(graph, lambda degrees: 1 / np.log(np.maximum(degrees, 2)))


def resource_allocation(graph: Graph) -> PairScorer:
    """Σ 1 / |Γ(w)| over the shared neighbours w."""
    return _over_shared(graph, lambda degrees: 1 / np.maximum(degrees, 2))


def jaccard(graph: Graph) -> PairScorer:
    """|Γ(u) ∩ Γ(v)| / |Γ(u) ∪ Γ(v)|."""
    shared, degrees = common_neighbors(graph), _degrees(simple_links(graph)).astype(np.float32)

    def share(counts: NDArray[np.floating], sources: Nodes, targets: Nodes) -> NDArray[np.float32]:
        return np.asarray(counts / np.maximum(degrees[sources] + degrees[targets] - counts, 1), np.float32)

    def against(targets: Nodes) -> RowScorer:
        rows = shared.against(targets)
        return lambda sources: share(rows(sources), sources[:, None], targets)

    def sparse_against(targets: Nodes) -> SparseRowScorer:
        assert shared.sparse_against
        counts_of = shared.sparse_against(targets)

        def blocks(sources: Nodes) -> Iterator[sparse.csr_array]:
            for rows in counts_of(sources):
                own, sources = np.split(sources, [rows.shape[0]])
                rows.data = share(rows.data, np.repeat(own, np.diff(rows.indptr)), targets[rows.indices])
                yield rows

        return blocks

    def of_pairs(pairs: Pairs) -> NDArray[np.float32]:
        return share(shared.of_pairs(pairs), *pairs.T)

    return PairScorer(of_pairs, against, shared.notes, sparse_against=sparse_against)


def katz(graph: Graph, *, beta: float | str, steps: int | str, direction: str) -> PairScorer:
    """Σ βˡ Aˡ up to `steps`, which approaches (I − βA)⁻¹ − I. Katz, Psychometrika 1953."""
    links, undirected = simple_links(graph, direction), simple_links(graph)
    radius = float(_degrees(undirected).max(initial=0))
    if radius * (2 * _KATZ_BETA if isinstance(beta, str) else beta) >= 1 and links.shape[0] > 2:
        radius = round(float(eigsh(undirected.sign(), 1, which="LA", v0=np.ones(links.shape[0]), tol=1e-6)[0][0]), 4)
    if isinstance(beta, str):
        beta = min(_KATZ_BETA, 0.5 / max(radius, 1))
    elif beta * radius >= 1 and direction == "ignore":
        raise ImpossibleError(
            f"Katz's series diverges at beta = {beta:g}; on this graph it must be below {1 / radius:.3g}"
        )
    if isinstance(steps, str):  # Each step past the third passes over every edge, for every source.
        steps = int(np.clip(3 + _KATZ_WORK // max(1, links.shape[0] * links.nnz), *_KATZ_STEPS))
    notes = (*_notes(graph, direction), f"beta = {beta:.3g}, on walks of up to {steps} steps")
    return _over_walks(links, np.full(links.shape[0], beta), np.full(steps, beta), notes)


def local_random_walk(graph: Graph, *, steps: int, direction: str) -> PairScorer:
    """|Γ(u)| · (P + P² + …)ᵤᵥ with P = D⁻¹A: the superposed form. Liu and Lü, EPL 2010."""
    links = simple_links(graph, direction)
    return _over_walks(links, 1 / np.maximum(_degrees(links), 1), np.ones(steps), _notes(graph, direction))


def _degrees(links: sparse.csr_array) -> Scores:
    return np.diff(links.indptr).astype(np.float64)


def _notes(graph: Graph, direction: str = "ignore") -> tuple[str, ...]:
    undirected = ["pairs are scored without direction"] if graph.directed and direction == "ignore" else []
    return (*undirected, *(["weights ignored"] if graph.weighted else []))


def _over_shared(graph: Graph, node_weights: Callable[[Scores], Scores]) -> PairScorer:
    if graph.sides is not None:
        raise ImpossibleError("the two sides of a bipartite graph have no common neighbours")
    links = simple_links(graph)
    return _over_walks(links, node_weights(_degrees(links)), np.array([0.0, 1.0]), _notes(graph))


def _over_walks(links: sparse.csr_array, node_weights: Scores, by_length: Scores, notes: tuple[str, ...]) -> PairScorer:
    """Score a pair by a sum over the walks between its nodes.

    A walk of l steps counts `by_length[l - 1]`, times the `node_weights` of each node that it passes through.
    """
    onward, inward = (links.indptr, links.indices), links.T.tocsr()

    def of_pairs(pairs: Pairs) -> Scores:
        order, scores = np.argsort(pairs[:, 0], kind="stable"), np.empty(len(pairs))
        scores[order] = _sum_at_pairs(
            *onward, inward.indptr, inward.indices, node_weights, by_length, pairs[order].astype(np.int64)
        )
        return scores

    def columns_of(targets: Nodes) -> Nodes:
        column = np.full(len(node_weights), -1, np.int32)
        column[targets] = np.arange(len(targets))
        return column

    def against(targets: Nodes) -> RowScorer:
        column = columns_of(targets)
        return lambda sources: _sum_in_rows(
            *onward, node_weights, by_length, sources.astype(np.int64), column, len(targets)
        )

    def sparse_against(targets: Nodes) -> SparseRowScorer:
        column = columns_of(targets)

        def blocks(sources: Nodes) -> Iterator[sparse.csr_array]:
            while len(sources):
                rows = _sum_in_sparse_rows(*onward, node_weights, by_length, sources.astype(np.int64), column)
                height = len(rows[2]) - 1
                yield sparse.csr_array(rows, (height, len(targets)))
                sources = sources[height:]

        return blocks

    return PairScorer(of_pairs, against, notes, sparse_against=sparse_against)


@kernel
def _spread(
    starts: Nodes, ends: Nodes, node_weights: Scores, by_length: Scores, source: int, work: Scores, lists: Nodes
) -> int:
    """Sum the walks from `source` up to their last step, and return how many nodes they reach.

    The reached nodes are left in lists[0], and the amount that each passes on in the last step is left in work[0].
    """
    total, here, there = work[0], work[1], work[2]
    reached, front, ahead, stamp = lists[0], lists[1], lists[2], lists[3]
    total[source], here[source], reached[0], front[0], stamp[source] = by_length[0], 1.0, source, source, 1
    count = width = 1
    for length in range(1, len(by_length)):
        found = 0
        for node in front[:width]:
            flow, here[node] = here[node], 0.0
            for other in ends[starts[node] : starts[node + 1]]:
                there[other] += flow
                if stamp[other] <= length:
                    if not stamp[other]:
                        reached[count] = other
                        count += 1
                    stamp[other], ahead[found] = length + 1, other
                    found += 1
        for node in ahead[:found]:
            there[node] *= node_weights[node]
            total[node] += by_length[length] * there[node]
        here, there, front, ahead, width = there, here, ahead, front, found
    for node in reached[:count]:
        here[node], stamp[node] = 0.0, 0
    return count


@kernel
def _sum_at_pairs(
    starts: Nodes,
    ends: Nodes,
    inward_starts: Nodes,
    origins: Nodes,
    node_weights: Scores,
    by_length: Scores,
    pairs: Pairs,
) -> Scores:
    """Score pairs that are sorted by source. A walk's last step is the costliest, so it is taken from the target."""
    sums, work, lists = (
        np.zeros(len(pairs)),
        np.zeros((3, len(node_weights))),
        np.zeros((4, len(node_weights)), np.int32),
    )
    count = 0
    for at in range(len(pairs)):
        if at == 0 or pairs[at, 0] != pairs[at - 1, 0]:
            for node in lists[0, :count]:
                work[0, node] = 0.0
            count = _spread(starts, ends, node_weights, by_length, pairs[at, 0], work, lists)
        for node in origins[inward_starts[pairs[at, 1]] : inward_starts[pairs[at, 1] + 1]]:
            sums[at] += work[0, node]
    return sums


@kernel
def _sum_in_rows(
    starts: Nodes, ends: Nodes, node_weights: Scores, by_length: Scores, sources: Nodes, column: Nodes, width: int
) -> NDArray[np.float32]:
    rows, sums = np.empty((len(sources), width), np.float32), np.zeros(width + 1)
    work, lists = np.zeros((3, len(node_weights))), np.zeros((4, len(node_weights)), np.int32)
    for at in range(len(sources)):
        for node in lists[0, : _spread(starts, ends, node_weights, by_length, sources[at], work, lists)]:
            for other in ends[starts[node] : starts[node + 1]]:
                sums[column[other]] += work[0, node]  # Nodes that are not targets add to the spare last entry.
            work[0, node] = 0.0
        for place in range(width):
            rows[at, place], sums[place] = sums[place], 0.0
    return rows


@kernel
def _sum_in_sparse_rows(
    starts: Nodes, ends: Nodes, node_weights: Scores, by_length: Scores, sources: Nodes, column: Nodes
) -> tuple[NDArray[np.float32], Nodes, Nodes]:
    """The data, indices and indptr of the first sources' rows, at a cost that follows their walks and not the nodes."""
    nodes = len(node_weights)
    room = max(_ENTRIES_AT_ONCE, 4 * nodes)  # Enough to be worth setting up the arrays below.
    scores, targets = np.empty(room + nodes, np.float32), np.empty(room + nodes + 1, np.int32)
    bounds, sums, met = np.zeros(len(sources) + 1, np.int32), np.zeros(nodes), np.zeros(nodes, np.bool_)
    work, lists = np.zeros((3, nodes)), np.zeros((4, nodes), np.int32)
    row = filled = 0
    while row < len(sources) and filled < room:
        listed = filled
        for node in lists[0, : _spread(starts, ends, node_weights, by_length, sources[row], work, lists)]:
            flow, work[0, node] = work[0, node], 0.0
            for other in ends[starts[node] : starts[node + 1]]:
                targets[listed] = other  # It stays only if it is new. A branch on that could not be predicted.
                listed += not met[other]
                met[other] = True
                sums[other] += flow
        for other in targets[filled:listed]:
            targets[filled], scores[filled] = column[other], sums[other]
            filled += column[other] >= 0
            sums[other], met[other] = 0.0, False
        row += 1
        bounds[row] = filled
    return scores[:filled], targets[:filled], bounds[: row + 1]
