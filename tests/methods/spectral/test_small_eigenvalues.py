"""Laplacian eigenvalues far below the rounding of the matrix's largest entries."""

from decimal import Decimal, localcontext

import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy import sparse
from spectral_inputs import graph_of

import eigenwalk
from eigenwalk.core.errors import ImpossibleError
from eigenwalk.methods.spectral.solver import elimination


def widely_weighted(size, decades, seed):
    upper = sparse.triu(nx.to_scipy_sparse_array(nx.barabasi_albert_graph(size, 2, seed=seed)), format="csr") * 1.0
    upper.data = 10 ** np.random.default_rng(seed).uniform(-decades, decades, upper.nnz)
    return graph_of(upper + upper.T)


def eigenvalues_below(graph, bound, normalized):
    """By Sylvester's law, the negative pivots of L − bound·I or L − bound·D, in 150 digits."""
    with localcontext(prec=150):
        rows = [
            {int(other): -Decimal(weight) for other, weight in zip(row.indices, row.data, strict=True)}
            for row in graph.adjacency
        ]
        pivots = {node: -sum(row.values()) for node, row in enumerate(rows)}
        pivots = {node: own - Decimal(bound) * (own if normalized else 1) for node, own in pivots.items()}
        negative = 0
        while pivots:
            node = min(pivots, key=lambda each: len(rows[each]))
            pivot = pivots.pop(node)
            negative += pivot < 0
            for one, entry in rows[node].items():
                del rows[one][node]
                share = entry / pivot
                pivots[one] -= share * entry
                for other in rows[node].keys() - {one}:
                    rows[one][other] = rows[one].get(other, 0) - share * rows[node][other]
        return negative


def test_the_fiedler_value_under_weights_of_18_decades():
    graph = widely_weighted(1500, 9, 1)
    value, vector = eigenwalk.fiedler(graph)
    assert [eigenvalues_below(graph, value * factor, False) for factor in (0.9999, 1.0001)] == [1, 2]
    edges = sparse.triu(graph.adjacency, format="coo")
    assert edges.data @ (vector[edges.row] - vector[edges.col]) ** 2 == pytest.approx(value, rel=1e-4)


@given(size=st.integers(6, 90), decades=st.floats(0, 30), normalized=st.booleans(), seed=st.integers(0, 1000))
def test_every_eigenvalue_is_right_to_its_own_precision(size, decades, normalized, seed):
    graph, variant = widely_weighted(size, decades, seed), "symmetric" if normalized else "unnormalized"
    found = eigenwalk.embed(graph, "laplacian", dim=4, variant=variant, regularize=0)
    assert_allclose(found.vectors.T @ found.vectors, np.eye(4), atol=1e-3)
    for rank, value in enumerate(found.eigenvalues, 1):
        below, above = (eigenvalues_below(graph, value * factor, normalized) for factor in (0.999, 1.001))
        assert below <= rank < above


def test_a_graph_too_large_to_eliminate_gets_no_unsupported_value(monkeypatch):
    monkeypatch.setattr(elimination, "LARGEST_CORE", 10)
    source = nx.barbell_graph(20, 0)
    source.edges[19, 20]["weight"] = 1e-30
    for variant in ("unnormalized", "symmetric"):
        with pytest.raises(ImpossibleError, match=r"too small|cannot be told from 0"):
            eigenwalk.fiedler(graph_of(source), variant)
    found = eigenwalk.embed(graph_of(source), "laplacian", dim=1, regularize=0)
    assert (found.eigenvalues[0], len(found.notes), (found.vectors > 0).sum()) == (0, 1, 20)
