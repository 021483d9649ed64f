"""HOPE: a source and a target vector for each node, whose product is Katz's proximity."""

from collections.abc import Callable

import numpy as np
from scipy import linalg

from eigenwalk.core.embedding import Embedding
from eigenwalk.core.errors import ImpossibleError
from eigenwalk.core.graph import Graph
from eigenwalk.methods.propagation.steps import Block, stepping
from eigenwalk.methods.spectral.linked import USUAL_DIM, LinkedPart, fix_signs

_WARM_ROUNDS, _ROUNDS = 6, 2
_LAST_TERM, _MOST_TERMS = 1e-3, 200


def hope(graph: Graph, *, seed: int, threads: int, dim: int | None, beta: float | str) -> Embedding:
    """[U√Σ, V√Σ] from the rank dim/2 SVD of S = Σ βˡAˡ, by subspace iteration. S is never formed.

    Ou, Cui, Pei, Zhang and Zhu, KDD 2016.

    >>> import eigenwalk, networkx
    >>> found = eigenwalk.embed(networkx.path_graph(6, networkx.DiGraph), "hope", dim=10).node_data
    >>> bool(found["source"][0] @ found["target"][1] > 0.4 > found["source"][1] @ found["target"][0])
    True
    """
    details: dict[str, float] = {}
    if dim is None:
        details["chosen_dim"] = dim = min(USUAL_DIM, 2 * len(graph.nodes) - 2)
    rank, unit = -(-dim // 2), LinkedPart.of(graph).unit
    if rank >= len(graph.nodes):
        raise ImpossibleError(
            f"dim {dim} is too large: {len(graph.nodes)} nodes allow at most dim {2 * len(graph.nodes) - 2}"
        )
    arcs = graph.adjacency / unit
    width = min(len(graph.nodes), -(-(rank + 16 + rank // 4) // 16) * 16)
    right = np.random.default_rng(seed).standard_normal((len(graph.nodes), width), np.float32)
    with stepping(arcs, threads) as onward, stepping(arcs.T.tocsr(), threads) as backward:
        # A's own singular vectors are a cheap start, and its norm bounds the series.
        for _ in range(_WARM_ROUNDS):
            right = _basis(backward(onward(right)))
        norm = float(linalg.norm(onward(right), 2))
        decay = 0.5 / norm if isinstance(beta, str) else beta * unit
        for _ in range(_ROUNDS):
            left = _basis(_series(onward, decay, right))
            image = _series(backward, decay, left)
            right = _basis(image)
    first, values, second = linalg.svd((image.T @ right).astype(np.float64))
    both = np.vstack([left @ first[:, :rank], right @ second[:rank].T]) * np.sqrt(values[:rank])
    source, target = np.split(fix_signs(both).astype(np.float32), 2)
    source[graph.isolated] = target[graph.isolated] = 0
    return Embedding(
        graph.nodes,
        np.hstack([source, target])[:, :dim],
        graph.isolated,
        details=details | ({"chosen_beta": float(f"{decay / unit:.3g}")} if isinstance(beta, str) else {}),
        node_data={"source": source, "target": target},
    )


def _series(step: Callable[[Block], Block], decay: float, block: Block) -> Block:
    """Multiply the block by Katz's series Σ βˡAˡ, where `step` multiplies by A and `decay` is β."""
    term = decay * step(block)
    total = term.copy()
    for _ in range(_MOST_TERMS):
        term = step(term)
        term *= decay
        total += term
        size = linalg.norm(term, check_finite=False)
        if size <= _LAST_TERM * linalg.norm(total, check_finite=False) < 1e15:
            return total
        if not size < 1e15:
            break
    raise ImpossibleError("Katz's series does not converge at this `beta`; lower it, or set `beta: auto`")


def _basis(block: Block) -> Block:
    return np.ascontiguousarray(linalg.qr(block, mode="economic", check_finite=False)[0])
