"""From two nodes' vectors to the score of their pair."""

from collections.abc import Callable
from functools import partial

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from eigenwalk.core.embedding import Embedding
from eigenwalk.core.errors import ImpossibleError
from eigenwalk.core.graph import Graph
from eigenwalk.core.outcome import Factors, Pairs, PairScorer, RowScorer
from eigenwalk.core.scaling import column_means, unit_range, unit_rows
from eigenwalk.tasks.classification.logistic import Design, Floats, Regressions, principal_axes
from eigenwalk.tasks.links.pairs import Nodes

_BLOCK = 1024
FEATURES: dict[str, Callable[[Floats, Floats], Floats]] = {
    "hadamard": lambda x, y: x * y,
    "average": lambda x, y: (x + y) / 2,
    "l1": lambda x, y: np.abs(x - y),
    "l2": lambda x, y: np.square(x - y),
}


def geometric_scorers(embedding: Embedding, graph: Graph, score: str) -> dict[str, Callable[[], PairScorer]]:
    """The scorers that need no fitting, by name. Each is a factory, so that it is built only when needed.

    A fitted scorer could learn which nodes are hubs even from random vectors, and these cannot.
    """
    vectors = unit_range(embedding.vectors)
    sources, targets = (
        unit_range(embedding.node_data[role]) if role in embedding.node_data else vectors
        for role in ("source", "target")
    )

    def product(prepare: Callable[[Floats], Floats], relative: bool = False) -> PairScorer:
        left = prepare(sources)
        right = left if targets is sources else prepare(targets)
        return product_scorer(left if embedding.signs is None else left * embedding.signs, right, relative)

    scorers: dict[str, Callable[[], PairScorer]] = {
        "dot": partial(product, lambda rows: rows),
        "cosine": partial(product, unit_rows),
        "distance": partial(product, lambda rows: rows - column_means(rows), relative=True),
    }
    if targets is not vectors:
        scorers["undirected cosine"] = lambda: product_scorer(rows := unit_rows(vectors), rows)
    if graph.sides is not None:
        scorers["neighbors"] = partial(_through_neighbours, vectors, graph)
    return scorers if score == "auto" else {score: scorers[score]}


def _through_neighbours(vectors: Floats, graph: Graph) -> PairScorer:
    """Score a pair in a bipartite graph by how similar each end is to the other end's neighbours.

    This only compares nodes of the same side, which is meaningful in any embedding.
    """
    assert graph.sides is not None
    rows = vectors.copy()
    for side in (graph.sides, ~graph.sides):
        rows[side] = unit_rows(rows[side] - column_means(rows[side]))
    links = graph.undirected.adjacency.sign()
    around = sparse.diags_array(np.maximum(links.sum(axis=1), 1) ** -0.5) @ links @ rows
    return product_scorer(np.hstack([around, rows]), np.hstack([rows, around]))


def product_scorer(left: Floats, right: Floats, relative: bool = False) -> PairScorer:
    """Score a pair by the dot product of its rows. `relative` divides that by the sum of their squared lengths."""
    lengths = [_row_products(rows, rows) + 1e-30 for rows in (left, right) if relative]

    def of_pairs(pairs: Pairs) -> Floats:
        products = _in_blocks(lambda first, second: _row_products(left[first], right[second]), pairs)
        return products / (lengths[0][pairs[:, 0]] + lengths[1][pairs[:, 1]]) if relative else products

    def against(targets: Nodes) -> RowScorer:
        columns = right[targets].astype(np.float32)
        of_columns = lengths[1][targets].astype(np.float32) if relative else None

        def rows(sources: Nodes) -> NDArray[np.float32]:
            products = left[sources].astype(np.float32) @ columns.T
            for row, length in zip(products, lengths[0][sources].tolist(), strict=True) if relative else ():
                row /= of_columns + length
            return products

        return rows

    return PairScorer(of_pairs, against, factors=Factors(left, right, relative))


def fitted_scorer(embedding: Embedding, feature: str, edges: Pairs, negatives: Pairs) -> PairScorer:
    """Logistic regression on a feature of the pair, fitted to tell `edges` from `negatives`."""
    sources, targets = (
        unit_range(np.asarray(embedding.node_data.get(role, embedding.vectors), np.float64))
        for role in ("source", "target")
    )

    def features(first: Nodes, second: Nodes) -> Floats:
        return FEATURES[feature](sources[first], targets[second])

    known = features(*np.concatenate([edges, negatives]).T)
    # The products of spectral vectors are tiny, and without standardising the penalty would swamp them.
    spread = known.std(axis=0)
    spread[spread <= 1e-12 * np.abs(known).max(axis=0)] = np.inf
    known -= known.mean(axis=0)
    known /= spread
    rows, axes = principal_axes(known)
    is_edge = np.arange(len(rows)) < len(edges)
    fitted = Regressions(Design.of(rows[None]), is_edge[None, None]).fit(1, np.zeros((1, 1, len(axes))))
    weights = (axes @ fitted[0, 0])[:-1] / spread
    if feature == "hadamard":
        return product_scorer(sources * weights, targets)

    def against(targets: Nodes) -> RowScorer:
        raise ImpossibleError(f"`score: {feature}` is too slow for `non_edges: all`; use auto, dot, cosine or hadamard")

    return PairScorer(partial(_in_blocks, lambda *ends: np.einsum("ij,j->i", features(*ends), weights)), against)


def _in_blocks(score: Callable[..., Floats], pairs: Pairs) -> Floats:
    return np.concatenate([score(*pairs[at : at + _BLOCK].T) for at in range(0, len(pairs), _BLOCK)])


def _row_products(left: Floats, right: Floats) -> Floats:
    """This avoids BLAS, which may round equal rows differently by their position and so break ties."""
    return np.einsum("ij,ij->i", left, right)
