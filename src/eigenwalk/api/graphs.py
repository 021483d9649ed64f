"""Getting a graph into Python, and its matrices and walks."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import sparse
from scipy.sparse.linalg import LinearOperator

from eigenwalk.api.calling import FileName, as_path, call, checked, seed_and_threads
from eigenwalk.catalog.declarations import Settings
from eigenwalk.catalog.formats import (
    NODE_OPTIONS,
    FeatureSettings,
    LabelSettings,
    NodeSettings,
    NodeSplitSettings,
    PairSettings,
    ReadSettings,
    TargetSettings,
)
from eigenwalk.catalog.generators import SimilaritySettings
from eigenwalk.catalog.spectral import LaplacianSettings, Variant
from eigenwalk.catalog.walks import WalkParameters
from eigenwalk.core.graph import Graph
from eigenwalk.study.graphs import check_edge_split

FileWithOptions = FileName | Mapping[str, Any]


def read_graph(
    path: FileName,
    *,
    labels: FileWithOptions | None = None,
    features: FileWithOptions | None = None,
    node_list: FileWithOptions | None = None,
    node_split: FileWithOptions | None = None,
    edge_split: Mapping[str, FileWithOptions] | None = None,
    targets: FileWithOptions | None = None,
    positives: FileWithOptions | None = None,
    **options: Any,
) -> Graph:
    """Read a graph file with the options that a study file takes."""
    listed, listing = _file_and_options(node_list, NodeSettings)
    settings = checked(ReadSettings, options) | {"node_list": listed, "node_list_options": listing}
    if edge_split is None:
        graph: Graph = call("readers.read:read_graph_file", Path(path), **settings)
    else:
        given = check_edge_split(edge_split, ("edge_split",))
        parts = {part: _file_and_options(each, PairSettings) for part, each in given.items()}
        settings |= {part: file for part, (file, _) in parts.items()}
        settings["part_options"] = {part: how for part, (_, how) in parts.items()}
        graph = call("readers.edge_split:read_with_split", Path(path), **settings)
    if labels is not None:
        file, how = _file_and_options(labels, LabelSettings)
        graph = replace(graph, labels=call("readers.labels:read_labels", graph, file, **how))
    if node_split is not None:
        file, how = _file_and_options(node_split, NodeSplitSettings)
        graph = replace(graph, node_split=call("readers.node_split:read_node_split", graph, file, **how))
    if targets is not None:
        file, how = _file_and_options(targets, TargetSettings)
        graph = replace(graph, targets=call("readers.node_values:read_targets", graph, file, **how))
    if positives is not None:
        file, how = _file_and_options(positives, NodeSettings)
        graph = replace(
            graph, positives=call("readers.node_values:read_positives", graph, as_path(file, "path"), **how)
        )
    if features is None:
        return graph
    file, how = _file_and_options(features, FeatureSettings)
    return graph.with_features(call("readers.features:read_features", graph, file, **how))


def _file_and_options(given: FileWithOptions | None, model: type[Settings]) -> tuple[Path | None, dict[str, Any]]:
    options = dict(given) if isinstance(given, Mapping) else {"path": given}
    file = options.pop("path", None)
    return None if file is None else as_path(file, "path"), checked(model, options)


def as_graph(
    graph: Any,
    *,
    nodes: Iterable[Any] | None = None,
    labels: Any = None,
    features: Any = None,
    node_split: Any = None,
    edge_split: Mapping[str, Any] | None = None,
    targets: Any = None,
    positives: Any = None,
    **options: Any,
) -> Graph:
    """From a networkx or igraph graph, a scipy or numpy matrix, or a data frame of pandas, polars or Arrow.

    `nodes` names a matrix's rows. `labels` and `features` are mappings or pandas objects by id, or have a row for each
    node in the source's own order; `labels` may also name a node attribute. `node_split` is given like labels, as a
    frame with a column for each split, or maps `train`, `valid` and `test` to ids or to masks of one split or several.
    `edge_split` maps each part to its pairs of ids. `targets` are given like labels, and `positives` as ids or a mask.
    `options` are those of a graph file, and those that join labels and features, such as `id_column` and `side`.
    """
    parts = None if edge_split is None else check_edge_split(edge_split, ("edge_split",))
    more = {"nodes": nodes, "labels": labels, "features": features, "node_split": node_split, "edge_split": parts}
    more |= {"targets": targets, "positives": positives}
    if isinstance(graph, Graph) and not options and all(each is None for each in more.values()):
        return graph
    joining = {name: options.pop(name) for name in NODE_OPTIONS if name in options}
    for model in (LabelSettings, FeatureSettings):
        checked(model, {name: value for name, value in joining.items() if name in model.model_fields})
    if options.get("format") == "long":  # It is a layout of features, and of no graph.
        joining["format"] = options.pop("format")
    settings = checked(ReadSettings, options)
    joining |= {name: settings[name] for name in ("ids", "missing")}
    return call("readers.convert:as_graph", graph, **more, joining=joining, **settings)


def similarity_graph(
    points: ArrayLike, *, sigma: float | Literal["auto"] = "auto", neighbors: int | None = None
) -> Graph:
    """Link the rows of `points` by Gaussian similarity."""
    settings = checked(SimilaritySettings, {"sigma": sigma, "neighbors": neighbors})
    return call("readers.points:similarity_graph", points, sigma=settings["sigma"], neighbors=settings["neighbors"])


def walk(graph: Any, *, seed: int = 0, threads: int | None = None, **parameters: Any) -> NDArray[np.int32]:
    """One row per walk, of indices into the graph's nodes, with -1 after a dead end. Walks follow arcs by default."""
    settings = seed_and_threads(seed, threads) | checked(WalkParameters, {"direction": "follow"} | parameters)
    return call("methods.walks.generate:walk_matrix", as_graph(graph), **settings)


def _variant(variant: str) -> str:
    return str(checked(LaplacianSettings, {"variant": variant})["variant"])


def adjacency_matrix(graph: Any) -> sparse.csr_array:
    """A, symmetrised."""
    return call("methods.spectral.matrices:adjacency_matrix", as_graph(graph))


def laplacian_matrix(graph: Any, variant: Variant = "symmetric") -> sparse.csr_array:
    """I − D^-½ A D^-½, I − D⁻¹A or D − A."""
    return call("methods.spectral.matrices:laplacian_matrix", as_graph(graph), _variant(variant))


def modularity_matrix(graph: Any) -> LinearOperator:
    """A − kkᵀ/2m, never formed densely."""
    return call("methods.spectral.matrices:modularity_matrix", as_graph(graph))


def fiedler(
    graph: Any, variant: Variant = "unnormalized", *, seed: int = 0, threads: int | None = None
) -> tuple[float, NDArray[np.float64]]:
    """The Laplacian's second smallest eigenvalue, and its vector."""
    run = seed_and_threads(seed, threads)
    value, vector = call("methods.spectral.laplacian:fiedler", as_graph(graph), _variant(variant), **run)
    return value, vector


def modularity_split(graph: Any, *, seed: int = 0, threads: int | None = None) -> NDArray[np.integer]:
    """Each node's side, by the sign of the modularity matrix's leading vector."""
    return call("methods.spectral.modularity:modularity_split", as_graph(graph), **seed_and_threads(seed, threads))
