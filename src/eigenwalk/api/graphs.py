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
    r"""Read a graph from a file, with any files of data about its nodes.

    The format, the header and the meaning of the columns are detected. [Graphs](graphs.md) lists the formats.

    Parameters
    ----------
    path : str or path
        The graph's file.
    labels : str, path or dict, optional
        A file of the nodes' classes. To give this or any file below its own options, write a dict such as
        `{"path": "nodes.csv", "column": "club"}`.
    features : str, path or dict, optional
        A file of the nodes' features.
    node_list : str, path or dict, optional
        A file that lists the nodes, including those without an edge.
    node_split : str, path or dict, optional
        A published split of the nodes. `score` uses it in place of random splits.
    edge_split : dict, optional
        A published split of the edges: a file, or a dict of `path` and options, for each [part](links.md).
    targets : str, path or dict, optional
        A file of the nodes' numbers, for regression.
    positives : str, path or dict, optional
        A file of the known positives, for prioritization.
    **options
        The [options of a graph file](reference.md#graph-files), such as `directed=True` or `weight="count"`.

    Returns
    -------
    Graph
        The graph, with the data about its nodes.

    Examples
    --------
    >>> import eigenwalk, pathlib, tempfile
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     file = pathlib.Path(folder, "edges.csv")
    ...     _ = file.write_text("source,target\nann,bob\nbob,eve\n")
    ...     graph = eigenwalk.read_graph(file, directed=True)
    >>> graph
    Graph(nodes=3, edges=2, directed=True, weighted=False)
    """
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
    """Convert a graph in memory to a `Graph`, and attach data about its nodes.

    Every function that takes a graph calls this one. Call it yourself to add labels or features, or to set options.

    Parameters
    ----------
    graph : graph, matrix or data frame
        A networkx or igraph graph, a scipy or numpy adjacency matrix, or a data frame of edges or of a matrix. The
        frame may be of pandas, polars or any other library with the Arrow interface.
    nodes : iterable, optional
        The ids of a matrix's rows.
    labels : data frame, dict, Series, array or str, optional
        The nodes' classes, or the name of the node attribute that holds them. A list, or a row of 0 and 1, gives a
        node several labels. `None` and `NaN` give it none. So does -1, unless the only other class is 1.
    features : data frame, dict, array or sparse matrix, optional
        A row of features for each node.
    node_split : data frame, dict, Series or array, optional
        A published split of the nodes, which `score` uses in place of random splits. Give it like labels, as a frame
        with a column for each split, or as `{"train": ..., "valid": ..., "test": ...}` with each part's ids, its
        boolean mask, or its masks in several splits.
    edge_split : dict, optional
        A published split of the edges. Each [part](links.md) is pairs of ids: a list, a frame, or an array of shape
        (m, 2) or (2, m). The returned graph holds only the training edges.
    targets : data frame, dict, Series or array, optional
        The nodes' numbers, for regression.
    positives : iterable of ids or boolean mask, optional
        The known positives, for prioritization.
    **options
        The [options of a graph file](reference.md#graph-files), such as `directed=True` or `weight=False`. The
        options `id_column`, `side`, `row_ids`, `column`, `split`, `as_classes`, `columns`, `absent`, `ids`, `missing`
        and `format="long"` apply to labels and features as they do to [their files](reference.md#labels).

    Returns
    -------
    Graph
        The graph, with the data about its nodes. Its nodes are sorted by id.

    Notes
    -----
    How data is matched to the nodes depends on its type:

    | given as | matched by |
    |---|---|
    | a data frame | its column of ids, or else its index |
    | a dict or a pandas Series | its keys |
    | an array, a list or a sparse matrix | row, in the order that the nodes have in the `graph` you pass |

    In a bipartite graph a plain id is enough if only one side has it. Otherwise write `("left", 7)` or `("right", 7)`,
    pass `side=`, or give the index or the column of ids the name of that side's column in the frame of edges.

    Examples
    --------
    >>> import eigenwalk, networkx
    >>> graph = eigenwalk.as_graph(networkx.karate_club_graph(), weight=False, labels="club")
    >>> graph
    Graph(nodes=34, edges=78, directed=False, weighted=False)
    >>> graph.labels.classes
    ['Mr. Hi', 'Officer']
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
    """Build a graph from points, by linking near ones with a Gaussian weight.

    Parameters
    ----------
    points : array of shape (n_points, n_dimensions)
        Row i becomes the node with the id `str(i)`.
    sigma : float or "auto", default "auto"
        The width of the Gaussian: two points at distance d get the weight exp(−d²/2σ²). With `"auto"` they get
        exp(−d²/rᵢrⱼ), where r is a point's distance to its seventh neighbour, so the unit of length does not matter.
    neighbors : int, optional
        Two points are linked if either is among this many nearest of the other. The default is 15, except that a
        given `sigma` links all pairs of up to 2,000 points.

    Returns
    -------
    Graph
        Weighted and undirected.

    Notes
    -----
    For over 10,000 points in more than 7 dimensions, the search for neighbours is approximate.

    Examples
    --------
    >>> import eigenwalk
    >>> eigenwalk.similarity_graph([[0, 0], [1, 0]], sigma=1).adjacency.toarray().round(3)
    array([[0.   , 0.607],
           [0.607, 0.   ]])
    """
    settings = checked(SimilaritySettings, {"sigma": sigma, "neighbors": neighbors})
    return call("readers.points:similarity_graph", points, sigma=settings["sigma"], neighbors=settings["neighbors"])


def walk(graph: Any, *, seed: int = 0, threads: int | None = None, **parameters: Any) -> NDArray[np.int32]:
    """Draw random walks, as DeepWalk and node2vec do.

    Parameters
    ----------
    graph : Graph, or anything that as_graph takes
        The graph.
    seed : int, default 0
        The random seed.
    threads : int, optional
        The number of threads, by default one per core. It never changes the result.
    **parameters
        - `walks=10`: the number of walks that start at each node.
        - `length=80`: the number of nodes in a walk.
        - `p=1`: node2vec's return parameter. A low `p` steps back more often.
        - `q=1`: node2vec's in-out parameter. A low `q` moves outward, and a high `q` stays near.
        - `plus=False`: use node2vec+, for weighted graphs.
        - `direction="follow"`: keep to the arcs of a directed graph, or `"ignore"` their direction.

    Returns
    -------
    int32 array of shape (n_walks, length)
        Each row is a walk, as indices into `graph.nodes`. After a dead end it is filled with -1.

    Examples
    --------
    >>> import eigenwalk, networkx
    >>> chain = networkx.DiGraph([(0, 1), (1, 2)])
    >>> sorted(eigenwalk.walk(chain, walks=1, length=3).tolist())
    [[0, 1, 2], [1, 2, -1], [2, -1, -1]]
    """
    settings = seed_and_threads(seed, threads) | checked(WalkParameters, {"direction": "follow"} | parameters)
    return call("methods.walks.generate:walk_matrix", as_graph(graph), **settings)


def _variant(variant: str) -> str:
    return str(checked(LaplacianSettings, {"variant": variant})["variant"])


def adjacency_matrix(graph: Any) -> sparse.csr_array:
    """Return the weighted adjacency matrix A that the spectral methods use.

    Parameters
    ----------
    graph : Graph, or anything that as_graph takes
        The graph. A directed graph is symmetrised.

    Returns
    -------
    scipy.sparse.csr_array of shape (n_nodes, n_nodes)
        In the order of `graph.nodes`.

    Examples
    --------
    >>> import eigenwalk, networkx
    >>> eigenwalk.adjacency_matrix(networkx.path_graph(3)).toarray()
    array([[0., 1., 0.],
           [1., 0., 1.],
           [0., 1., 0.]])
    """
    return call("methods.spectral.matrices:adjacency_matrix", as_graph(graph))


def laplacian_matrix(graph: Any, variant: Variant = "symmetric") -> sparse.csr_array:
    """Return one of the graph's three Laplacians.

    Parameters
    ----------
    graph : Graph, or anything that as_graph takes
        The graph. A directed graph is symmetrised.
    variant : {"symmetric", "random_walk", "unnormalized"}, default "symmetric"
        I − D^-½ A D^-½, I − D⁻¹A or D − A, where D holds the degrees.

    Returns
    -------
    scipy.sparse.csr_array of shape (n_nodes, n_nodes)
        In the order of `graph.nodes`. An isolated node's row is zero.

    Examples
    --------
    >>> import eigenwalk, networkx
    >>> eigenwalk.laplacian_matrix(networkx.path_graph(3), "unnormalized").toarray()
    array([[ 1., -1.,  0.],
           [-1.,  2., -1.],
           [ 0., -1.,  1.]])
    """
    return call("methods.spectral.matrices:laplacian_matrix", as_graph(graph), _variant(variant))


def modularity_matrix(graph: Any) -> LinearOperator:
    """Return the modularity matrix A − kkᵀ/2m, where k holds the degrees and 2m is their sum.

    Parameters
    ----------
    graph : Graph, or anything that as_graph takes
        The graph. A directed graph is symmetrised.

    Returns
    -------
    scipy.sparse.linalg.LinearOperator of shape (n_nodes, n_nodes)
        In the order of `graph.nodes`. The matrix is dense, so it is not stored. Multiply by the identity to see it.

    Examples
    --------
    >>> import eigenwalk, networkx, numpy
    >>> eigenwalk.modularity_matrix(networkx.path_graph(3)) @ numpy.eye(3)
    array([[-0.25,  0.5 , -0.25],
           [ 0.5 , -1.  ,  0.5 ],
           [-0.25,  0.5 , -0.25]])
    """
    return call("methods.spectral.matrices:modularity_matrix", as_graph(graph))


def fiedler(
    graph: Any, variant: Variant = "unnormalized", *, seed: int = 0, threads: int | None = None
) -> tuple[float, NDArray[np.float64]]:
    """Find the Laplacian's second smallest eigenvalue and its vector, whose signs split the graph in two.

    Parameters
    ----------
    graph : Graph, or anything that as_graph takes
        The graph. A directed graph is symmetrised, and isolated nodes are left out.
    variant : {"unnormalized", "symmetric", "random_walk"}, default "unnormalized"
        The Laplacian, as in `laplacian_matrix`.
    seed : int, default 0
        The random seed.
    threads : int, optional
        The number of threads, by default one per core. It never changes the result.

    Returns
    -------
    value : float
        The Fiedler value. For D − A it is also called the algebraic connectivity.
    vector : array of shape (n_nodes,)
        The Fiedler vector, in the order of `graph.nodes`. An isolated node has 0.

    Examples
    --------
    >>> import eigenwalk, networkx
    >>> club = eigenwalk.as_graph(networkx.karate_club_graph(), weight=False)
    >>> value, vector = eigenwalk.fiedler(club)
    >>> round(value, 4), vector.shape
    (0.4685, (34,))
    """
    run = seed_and_threads(seed, threads)
    value, vector = call("methods.spectral.laplacian:fiedler", as_graph(graph), _variant(variant), **run)
    return value, vector


def modularity_split(graph: Any, *, seed: int = 0, threads: int | None = None) -> NDArray[np.integer]:
    """Split the graph in two by the signs of the modularity matrix's leading eigenvector.

    Parameters
    ----------
    graph : Graph, or anything that as_graph takes
        The graph. A directed graph is symmetrised.
    seed : int, default 0
        The random seed.
    threads : int, optional
        The number of threads, by default one per core. It never changes the result.

    Returns
    -------
    integer array of shape (n_nodes,)
        Each node's side, 0 or 1, in the order of `graph.nodes`. All are 0 if no split raises the modularity.

    Examples
    --------
    >>> import eigenwalk, networkx, numpy
    >>> sides = eigenwalk.modularity_split(networkx.karate_club_graph())
    >>> sorted(numpy.bincount(sides).tolist())
    [16, 18]
    """
    return call("methods.spectral.modularity:modularity_split", as_graph(graph), **seed_and_threads(seed, threads))
