"""Vectors for nodes that an embedding has not seen, whichever method made it."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.sparse.csgraph import dijkstra
from scipy.sparse.linalg import spsolve_triangular

from eigenwalk.core.embedding import Embedding
from eigenwalk.core.errors import InputError
from eigenwalk.core.graph import SIDES, Graph

Vectors = NDArray[np.floating]
Mask = NDArray[np.bool_]
Formula = Callable[[Embedding, sparse.csr_array, Vectors, Vectors], tuple[Vectors, Vectors]]
"""A method's Nyström formula, which returns the numerators and denominators of the new rows.

It takes the embedding, the new nodes' links to the embedded ones, and those nodes' rows and degrees.
"""


def extend(
    embedding: Embedding, graph: Graph, formula: Formula | None = None, refitted: Embedding | None = None
) -> Embedding:
    """One row per node of `graph`, in its order. A node that has a vector keeps it exactly.

    Every other node, whether new or with a row of zeros, takes the weighted mean of those neighbours that are nearer
    than itself to an embedded node. If the columns are eigenvectors, a node next to embedded ones solves its own row of
    Mx = λx instead: the Nyström `formula` (Bengio, Paiement, Vincent, Delalleau, Le Roux and Ouimet, NeurIPS 2003).

    `refitted` is the result of the same method on the larger graph. If it is given, a node takes its row from there,
    mapped to the old coordinates.

    >>> import eigenwalk, networkx
    >>> club = networkx.karate_club_graph()
    >>> known = eigenwalk.embed(club, "laplacian", dim=2)
    >>> club.add_edges_from(("twin", friend, edge) for friend, edge in club[5].items())
    >>> larger = eigenwalk.extend(known, club)
    >>> np.allclose(larger.vectors[larger.nodes.index("twin")], known.vectors[5])
    True
    """
    rows = _rows_in(embedding, graph)
    old = rows >= 0

    def spread(values: NDArray[Any]) -> NDArray[Any]:
        found = np.zeros((len(rows), *values.shape[1:]), values.dtype)
        found[old] = values[rows[old]]
        return found

    vectors, node_data = spread(embedding.vectors), {name: spread(each) for name, each in embedding.node_data.items()}
    known = np.asarray(vectors.any(axis=1))
    solved, averaged, mapped = np.zeros((3, len(rows)), bool)
    if refitted:
        mapped = ~known & refitted.vectors.any(axis=1)
        for own, fresh in [
            (vectors, refitted.vectors),
            *((node_data[role], each) for role, each in refitted.node_data.items()),
        ]:
            own[mapped] = _map_onto(fresh[known], own[known], fresh[mapped])
    if formula and "nystrom" in embedding.details and "degree" in node_data:
        solved = _solve(formula, embedding, vectors, known, node_data["degree"], graph.undirected.adjacency)
    follow = graph.directed and embedding.parameters.get("direction") == "follow"
    if not refitted:
        undirected = graph.undirected.adjacency
        for links in [graph.adjacency, undirected] if follow else [undirected]:
            averaged |= place(vectors, known | solved | averaged, links, _second_order(embedding), embedding.signs)
        for role in node_data.keys() & {"source", "target"}:
            place(node_data[role], known, undirected, slice(0))
    isolated = ~(spread(~embedding.isolated) | solved | averaged | mapped)

    counts = {
        "placed by the Nyström formula": solved.sum(),
        "placed by running the method again": mapped.sum(),
        "placed at the mean of their neighbours": averaged.sum(),
        "with no path to the embedded ones left at zero": (isolated & ~old).sum(),
        "left out because the larger graph lacks them": len(embedding.nodes) - old.sum(),
    }
    notes = [*embedding.notes, *(["symmetrised"] if graph.directed and not (follow or refitted) else [])]
    notes += [f"nodes {what}: {count}" for what, count in counts.items() if count]
    return replace(
        embedding,
        nodes=graph.nodes,
        vectors=vectors,
        isolated=isolated,
        notes=tuple(dict.fromkeys(notes)),
        node_data=node_data,
        sides=graph.sides,
    )


def _rows_in(embedding: Embedding, graph: Graph) -> NDArray[np.integer]:
    """Each node's row, or -1. A side and an id are the same node, whether or not its name has a prefix."""
    row_of = {node: row for row, node in enumerate(embedding.nodes)}
    rows = np.array([row_of.get(node, -1) for node in graph.nodes])
    if (rows < 0).all() and graph.sides is not None:
        nodes = zip((SIDES[side] for side in graph.sides.tolist()), graph.own_ids, strict=True)
        rows = np.array([next(iter(embedding.rows_of(node)), -1) for node in nodes])
    if (rows < 0).all():
        raise InputError(f"the graph has none of the embedding's nodes, such as {embedding.nodes[0]!r}")
    return rows


def _map_onto(fresh: Vectors, old: Vectors, new: Vectors) -> Vectors:
    """Transform `new` by the affine map that best takes `fresh` to `old`.

    A small ridge penalty makes the map the identity in directions that the data do not determine.
    """
    same = np.eye(fresh.shape[1], old.shape[1])
    centre, gap = fresh.mean(axis=0), old - fresh @ same
    centred = (fresh - centre).astype(np.float64)
    gram = centred.T @ centred
    gram[np.diag_indices_from(gram)] += 1e-3 * gram.trace() / len(gram) + 1e-300
    return new @ same + gap.mean(axis=0) + (new - centre) @ np.linalg.solve(gram, centred.T @ (gap - gap.mean(axis=0)))


def place(
    vectors: Vectors, known: Mask, links: sparse.csr_array, second_order: slice, signs: Vectors | None = None
) -> Mask:
    """Fill in the zero rows of the nodes that have a path to a `known` node, and return a mask of those nodes.

    A node takes the weighted mean of those neighbours that are nearer than itself to a known node, times the `signs`.
    In the `second_order` columns, where neighbours need not be alike, it takes the mean of their known neighbours.
    """
    hops = dijkstra(links.T, indices=np.flatnonzero(known), unweighted=True, min_only=True)
    placed = np.isfinite(hops) & ~known
    if not placed.any():
        return placed
    outward = np.flatnonzero(placed)[np.argsort(hops[placed], kind="stable")]
    arcs = links[outward].tocoo()
    nearer = _means(arcs, hops[arcs.col] < hops[outward][arcs.row])
    triangle = sparse.eye_array(len(outward), format="csr") - nearer[:, outward]
    vectors[outward] = spsolve_triangular(triangle, nearer.astype(vectors.dtype) @ vectors)
    if signs is not None:
        vectors[outward[hops[outward] % 2 == 1]] *= signs
    if (columns := vectors[:, second_order]).size:
        between = np.unique(nearer.indices)
        arcs = links[between].tocoo()
        beyond = _means(arcs, known[arcs.col]).astype(vectors.dtype)
        found = np.where(np.diff(beyond.indptr)[:, None] > 0, beyond @ columns, columns[between])
        columns[outward] = nearer[:, between] @ found
    return placed


def _solve(
    formula: Formula, embedding: Embedding, vectors: Vectors, known: Mask, degrees: Vectors, links: sparse.csr_array
) -> Mask:
    """Place the nodes next to embedded ones by the Nyström formula, and return a mask of them.

    Only the nodes of the original eigenproblem have a stored degree, so a second extension still refers to that
    problem. The formula is not repeated further out, because it would divide by λ at every step and blow up.
    """
    anchors = np.flatnonzero(degrees)
    beside = ~known & (links @ (known & (degrees > 0)) > 0)
    weights = links[beside][:, anchors] / embedding.details["nystrom"]["unit"]
    sums, divisors = formula(embedding, weights, vectors[anchors], degrees[anchors])
    # Where the divisor vanishes, the equation says nothing about the new node.
    vectors[beside] = np.divide(sums, divisors, out=np.zeros_like(sums), where=np.abs(divisors) > 1e-8)
    return beside


def _means(arcs: sparse.coo_array, kept: Mask) -> sparse.csr_array:
    """The kept arcs, with each row scaled to add up to 1."""
    rows, weights = arcs.row[kept], arcs.data[kept]
    return sparse.csr_array((weights / np.bincount(rows, weights)[rows], (rows, arcs.col[kept])), shape=arcs.shape)


def _second_order(embedding: Embedding) -> slice:
    """The columns that hold second-order proximity. Skip-gram with a window of 1 is the same as LINE's second order."""
    if embedding.parameters.get("window") == 1:
        return slice(None)
    return slice(embedding.details.get("first_order_dim", embedding.vectors.shape[1]), None)
