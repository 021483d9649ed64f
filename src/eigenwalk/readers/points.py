"""Graphs from points, with the Gaussian similarity exp(−d²/2σ²) as the weight."""

from dataclasses import replace
from pathlib import Path
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import sparse

from eigenwalk.catalog.formats import Column, PointSettings
from eigenwalk.core.errors import InputError
from eigenwalk.core.graph import Graph, canonical_csr
from eigenwalk.readers.build import canonical_order, numbered, pick
from eigenwalk.readers.files import InputFile, check_size
from eigenwalk.readers.questions import Question
from eigenwalk.readers.roles.header import below_header
from eigenwalk.readers.roles.nodes import measure_columns, point_ids
from eigenwalk.readers.tables.text import open_table, read_or_ask

Sigma = float | Literal["auto"]
DENSE_POINTS = 2000
NEIGHBORS = 15
EXACT_POINTS, TREE_DIMENSIONS = 10_000, 7
"""The search for neighbours is exact up to either. A tree is no help in more dimensions."""
_WIDTH_NEIGHBOR = 7
_DIFFERENCES_AT_ONCE = 1 << 22


class _Settings(PointSettings):
    column: Column | None = None
    """That of the labels."""


def read_points(
    path: Path, *, label_column: Column | None = None, sigma: Sigma, neighbors: int | None = None, **options: Any
) -> Graph:
    """The similarity graph of a table of points. Without a column of ids, the rows are numbered from 0."""
    found = read_or_ask(path, _Settings, options | {"column": label_column}, _read_table)
    graph = similarity_graph(np.asarray(found.points), sigma=sigma, neighbors=neighbors, origin=path)
    return replace(graph, nodes=found.nodes, attributes=found.attributes, loading=graph.loading | found.loading)


def _read_table(file: InputFile, settings: _Settings) -> Graph:
    """The points as a graph without edges."""
    table = below_header(open_table(file, settings), "points")
    labels = [] if settings.column is None else [table.find(settings.column, "column")]
    chosen = [table.find(column, "columns") for column in settings.columns or ()]
    ids = point_ids(table, settings, labels + chosen)
    axes = measure_columns(table, settings.columns, [ids, *labels])
    points = table.measures(axes, "coordinate")
    names = numbered(len(points)) if ids is None else table.ids(ids, distinct=True)
    if names[-1].lower() in ("total", "sum") and settings.skip_footer is None:
        raise Question(table.locate(-1), "the last row may hold the totals", {"skip_footer": 1}, {"skip_footer": 0})
    facts: dict[str, int | str] = {
        "columns": table.titles(table.others()),
        "id_column": "row numbers" if ids is None else table.title(ids),
        "id_position": 0 if ids is None else ids + 1,
        "coordinates": table.titles(axes),
    }
    facts |= {"unused_columns": unused} if (unused := table.unused([ids, *labels, *axes])) else {}
    order, rest = canonical_order(names), table.others(ids, *axes)
    attributes = {table.title(at): [cell or None for cell in pick(table.texts(at), order)] for at in rest}
    no_edges = sparse.csr_array((len(names), len(names)))
    return Graph(
        pick(names, order),
        no_edges,
        attributes=attributes,
        points=points[order].astype(np.float64),
        loading=table.facts | facts,
    )


def similarity_graph(
    points: ArrayLike, *, sigma: Sigma, neighbors: int | None = None, origin: object = "the points"
) -> Graph:
    """Join each point to its nearest `neighbors`: by default 15, or with a given `sigma` all of up to 2,000.

    Two points are joined if either is among the other's nearest. The diagonal is zero. With `auto`, each point has
    a width of its own, and σ² is the product of the two.

    >>> similarity_graph([[0, 0], [1, 0]], sigma=1).adjacency.toarray().round(3)
    array([[0.   , 0.607],
           [0.607, 0.   ]])
    """
    coordinates = _as_coordinates(points, origin)
    if (sigma != "auto" and not 0 < sigma < np.inf) or (neighbors is not None and neighbors < 1):
        raise InputError(f"{origin}: `sigma` and `neighbors` must be positive")
    size = len(coordinates)
    neighbors = min(neighbors or (size if size <= DENSE_POINTS and sigma != "auto" else NEIGHBORS), size - 1)
    check_size(origin, nodes=size, edges=size * neighbors)

    # In this unit no square leaves the range of a float, and no digit changes.
    unit = 2.0 ** (np.frexp(np.abs(coordinates).max())[1] - 1)
    scaled, everyone = coordinates / unit, neighbors == size - 1
    if sigma == "auto" or not everyone:
        nearest = _nearest(scaled, min(neighbors, _WIDTH_NEIGHBOR) if everyone else neighbors)
    sources, targets = np.triu_indices(size, 1) if everyone else _pairs(nearest)
    distances = _distances(scaled, sources, targets) * unit
    if sigma == "auto":
        roots = np.sqrt(_local_widths(scaled, nearest) * unit)
    with np.errstate(over="ignore"):
        weights = np.exp(-0.5 * (distances / (roots[sources] * roots[targets] if sigma == "auto" else sigma)) ** 2)
    weights[weights < np.finfo(np.float64).tiny] = 0  # The reciprocal of a subnormal degree is infinite.
    if not weights.any():
        raise InputError(
            f"{origin}: no edges, because at `sigma: {sigma}` every similarity is zero. "
            f"The closest points are {distances.min():.3g} apart; choose a sigma of that order"
        )
    upper = sparse.csr_array((weights, (sources, targets)), shape=(size, size))
    loading: dict[str, int | str] = {
        "format": "points",
        "rows": size,
        "dimensions": coordinates.shape[1],
        "neighbors": neighbors,
        "zero_weights": int((weights == 0).sum()),
    }
    return Graph(numbered(size), canonical_csr(upper + upper.T), weighted=True, points=coordinates, loading=loading)


def _as_coordinates(points: ArrayLike, origin: object) -> NDArray[np.float64]:
    try:
        coordinates = np.array(points, np.float64, order="C")
    except (TypeError, ValueError) as error:
        raise InputError(f"{origin}: not an array of numbers ({error})") from None
    if coordinates.ndim != 2 or len(coordinates) < 2 or not coordinates.size:
        raise InputError(f"{origin}: expected two or more rows of coordinates, not the shape {coordinates.shape}")
    if not (finite := np.isfinite(coordinates).all(axis=1)).all():
        raise InputError(f"{origin}: point {np.argmin(finite)} has a coordinate that is not a finite number")
    return coordinates


def _nearest(points: NDArray[np.float64], count: int) -> NDArray[np.integer]:
    """Each point's `count` nearest others."""
    if len(points) > max(EXACT_POINTS, 200 * count) and points.shape[1] > TREE_DIMENSIONS:
        return approximate_neighbours(points, count)
    from sklearn.neighbors import NearestNeighbors

    # In many dimensions the search expands |x − y|², which loses the digits of points far from the origin.
    search = NearestNeighbors(n_neighbors=count, algorithm="auto" if points.shape[1] <= TREE_DIMENSIONS else "brute")
    return search.fit(points - points.mean(axis=0)).kneighbors(return_distance=False)


def approximate_neighbours(points: NDArray[np.float64], count: int) -> NDArray[np.int32]:
    """Nearly always the `count` nearest others. Points without structure get fewer of those, to bound the time."""
    from eigenwalk.kernels.nearest.scan import DISTANCE
    from eigenwalk.kernels.nearest.search import Goal, search

    centred = (points - np.median(points, axis=0)).astype(np.float32)
    goal = Goal(recall=0.9995, exact_work=2e10, most_pairs=7 * max(count, NEIGHBORS) * len(points) ** 0.5)
    return search(centred, centred, DISTANCE, sparse.eye_array(len(points), format="csr"), count, goal, 1).targets


def _pairs(nearest: NDArray[np.integer]) -> tuple[NDArray[np.integer], NDArray[np.integer]]:
    size, count = nearest.shape
    near = sparse.csr_array((np.ones(nearest.size), nearest.ravel(), np.arange(size + 1) * count), shape=(size, size))
    pairs = sparse.triu(near + near.T, 1, format="coo")
    return pairs.row, pairs.col


def _local_widths(points: NDArray[np.float64], nearest: NDArray[np.integer]) -> NDArray[np.float64]:
    """The distance to each point's seventh neighbour, over √2: Zelnik-Manor and Perona's scaling (NeurIPS 2004).

    One width for all would cut off the sparser groups and every outlier, or blur the denser groups.
    """
    size, count = nearest.shape
    distances = _distances(points, np.repeat(np.arange(size), count), nearest.ravel()).reshape(size, count)
    widths = np.sort(distances, axis=1)[:, min(_WIDTH_NEIGHBOR, count, (size + 2) // 3) - 1] / np.sqrt(2)
    # A point among its own copies has no spacing, and takes the usual one.
    usual = next((np.median(each[each > 0]) for each in (widths, distances) if each.any()), 1.0)
    return np.where(widths > 0, widths, usual)


def _distances(points: NDArray[np.float64], sources: NDArray[Any], targets: NDArray[Any]) -> NDArray[np.float64]:
    step = max(1, _DIFFERENCES_AT_ONCE // points.shape[1])
    starts = range(0, len(sources), step)
    gaps = (points[sources[at : at + step]] - points[targets[at : at + step]] for at in starts)
    return np.concatenate([np.sqrt(np.square(gap, out=gap).sum(axis=1)) for gap in gaps])
