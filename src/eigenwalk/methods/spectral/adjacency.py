"""The adjacency spectral embedding."""

from typing import Literal

import numpy as np
from scipy import sparse

from eigenwalk.core.embedding import Embedding
from eigenwalk.core.graph import Graph
from eigenwalk.methods.spectral.elbow import column_scales, pairs_needed
from eigenwalk.methods.spectral.linked import Dim, LinkedPart, scale_by_root, without_rounding
from eigenwalk.methods.spectral.solver.problem import Floats, Problem


def adjacency(graph: Graph, *, seed: int, threads: int, dim: Dim, select: Literal["value", "magnitude"]) -> Embedding:
    """U = V·√Λ from the largest eigenvalues of A, which minimises ‖A − UUᵀ‖. That error is `details["error"]`.

    With `select="magnitude"`, U = V·√|Λ| from the largest |λ| minimises ‖A − U·diag(signs)·Uᵀ‖.

    Sussman, Tang, Fishkind and Priebe, Journal of the American Statistical Association 2012.

    >>> import eigenwalk, networkx
    >>> star = eigenwalk.embed(networkx.star_graph(9), "adjacency", dim=2, select="magnitude")
    >>> star.eigenvalues.round(6).tolist(), star.signs.tolist(), round(star.details["error"], 6)
    ([3.0, -3.0], [1.0, -1.0], 0.0)
    """
    part = LinkedPart.of(graph)
    part.check_dim(dim)
    count = pairs_needed(dim, part.size)
    pairs = part.largest_pairs(
        Problem(part.weights), count, seed, threads, magnitude=select == "magnitude", textbook=dim != "auto"
    )
    values = without_rounding(pairs)
    strengths = np.maximum(values, 0) if select == "value" else np.abs(values)
    scales = column_scales(part, dim, strengths, pairs.vectors, True, seed, threads)
    width, kept = len(scales), strengths[: len(scales)] * scales**2
    vectors, notes = scale_by_root(pairs.vectors[:, :width], kept, part.unit)

    whole = part.weights.data @ part.weights.data
    left = max(whole - kept @ (2 * strengths[:width] - kept), 0.0)
    details = {"error": float(np.sqrt(left) * part.unit), "relative_error": float(np.sqrt(left / whole))}
    return part.embedding(
        dim,
        vectors,
        values[:width] * part.unit,
        details | pairs.describe(part.unit) | {"nystrom": {"unit": part.unit}},
        notes=notes,
        signs=np.where(values[:width] < 0, -1.0, 1.0) if select == "magnitude" else None,
        node_data={"degree": part.degrees},
    )


def nystrom(embedding: Embedding, links: sparse.csr_array, rows: Floats, degrees: Floats) -> tuple[Floats, Floats]:
    """The numerators and denominators of new nodes' rows: see `extension.Formula`."""
    return links @ rows, embedding.eigenvalues / embedding.details["nystrom"]["unit"]
