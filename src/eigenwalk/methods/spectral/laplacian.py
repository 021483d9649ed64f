"""Laplacian eigenmaps."""

import numpy as np
from scipy import sparse

from eigenwalk.core.embedding import Embedding
from eigenwalk.core.errors import ImpossibleError
from eigenwalk.core.graph import Graph
from eigenwalk.methods.spectral.elbow import column_scales, pairs_needed
from eigenwalk.methods.spectral.laplacian_spectrum import Regularize, Variant, lowest_pairs, regularisation
from eigenwalk.methods.spectral.linked import Dim, LinkedPart
from eigenwalk.methods.spectral.solver.problem import Floats

_UNRESOLVED = "parts of the graph are so weakly linked that their eigenvalues cannot be told from 0"


def laplacian(
    graph: Graph, *, seed: int, threads: int, dim: Dim, variant: Variant, regularize: Regularize
) -> Embedding:
    """The eigenvectors with the lowest eigenvalues, after the first, of one of

        symmetric       I − D^-½ A D^-½
        random_walk     I − D⁻¹ A
        unnormalized    D − A

    where D holds each node's degree plus the regularisation τ.

    Belkin and Niyogi, Neural Computation 2003. The regularisation: Qin and Rohe, NeurIPS 2013.

    >>> import eigenwalk, networkx
    >>> ring = eigenwalk.embed(networkx.cycle_graph(6), "laplacian", dim=3, regularize=0)
    >>> ring.eigenvalues.round(6).tolist()
    [0.5, 0.5, 1.5]
    """
    part = LinkedPart.of(graph)
    part.check_dim(dim)
    normalized = variant != "unnormalized"
    # Adding τ to D − A shifts the eigenvalues and moves no vector.
    tau = regularisation(part, regularize, threads) if normalized or regularize != "auto" else 0.0
    pairs = lowest_pairs(
        part, pairs_needed(dim, part.size) + 1, normalized, tau, seed, threads, auto=regularize == "auto"
    )
    scales = column_scales(part, dim, -pairs.values[1:], pairs.vectors[:, 1:], False, seed, threads)
    kept = pairs.take(slice(1, 1 + len(scales)))
    vectors = kept.vectors / np.sqrt(part.degrees + tau)[:, None] if variant == "random_walk" else kept.vectors
    vectors *= scales
    unit = 1.0 if normalized else part.unit
    details = {"tau": tau * part.unit, "nystrom": {"unit": part.unit, "tau": tau}}
    notes = ["regularised by the mean degree"] if tau and regularize == "auto" else []
    if np.count_nonzero(kept.values == 0) > part.components.max():
        notes.append(_UNRESOLVED)
    return part.embedding(
        dim,
        vectors,
        kept.values * unit,
        details | pairs.describe(unit),
        notes=tuple(notes),
        node_data={"degree": part.degrees},
    )


def fiedler(
    graph: Graph, variant: Variant = "unnormalized", *, seed: int = 0, threads: int = 1
) -> tuple[float, Floats]:
    """The Laplacian's second lowest eigenvalue and its vector. Isolated nodes are left out, and get 0.

    >>> from eigenwalk.readers.builtin import builtin_graph
    >>> value, vector = fiedler(builtin_graph("karate"))
    >>> round(value, 6), vector.shape
    (0.468525, (34,))
    """
    found = laplacian(graph, seed=seed, threads=threads, dim=1, variant=variant, regularize=0)
    if _UNRESOLVED in found.notes:
        raise ImpossibleError(_UNRESOLVED)
    assert found.eigenvalues is not None
    return float(found.eigenvalues[0]), found.vectors[:, 0].astype(float)


def nystrom(embedding: Embedding, links: sparse.csr_array, rows: Floats, degrees: Floats) -> tuple[Floats, Floats]:
    """The numerators and denominators of new nodes' rows: see `extension.Formula`."""
    stored, values = embedding.details["nystrom"], np.asarray(embedding.eigenvalues)
    own = links.sum(axis=1)[:, None] + stored["tau"]
    if embedding.parameters["variant"] == "unnormalized":
        return links @ rows / own, 1 - values / stored["unit"] / own
    if embedding.parameters["variant"] == "random_walk":
        return links @ rows / own, 1 - values
    return links @ (rows / np.sqrt(degrees + stored["tau"])[:, None]) / np.sqrt(own), 1 - values
