"""The Python interface. It checks settings against the same declarations as a study does."""

import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

import numpy as np
import scipy.linalg  # noqa: F401  Loads SciPy's BLAS, so that the limit below covers it.
from numpy.typing import ArrayLike, NDArray
from pydantic import Field
from scipy import sparse
from scipy.sparse.linalg import LinearOperator
from threadpoolctl import threadpool_limits

from eigenwalk.catalog import METHODS, TASKS
from eigenwalk.catalog.declarations import Method, Settings
from eigenwalk.catalog.formats import FeatureSettings, LabelSettings, NodeSettings, ReadSettings
from eigenwalk.catalog.generators import SimilaritySettings
from eigenwalk.catalog.spectral import LaplacianSettings, Variant
from eigenwalk.catalog.walks import TrainingParameters, WalkParameters
from eigenwalk.core.code import load_function
from eigenwalk.core.embedding import Embedding
from eigenwalk.core.errors import InputError
from eigenwalk.core.files import atomically
from eigenwalk.core.graph import Graph
from eigenwalk.core.outcome import Outcome
from eigenwalk.core.ticker import showing_progress
from eigenwalk.pipeline.store import exports
from eigenwalk.pipeline.store.results import open_embedding, write_embedding
from eigenwalk.study.mistakes import require_known, validate

if TYPE_CHECKING:
    import pandas as pd

export, keyed_vectors = exports.export, exports.keyed_vectors
FileName = str | os.PathLike[str]


class _Run(Settings):
    seed: int = Field(ge=0, lt=2**63)
    threads: int = Field(ge=1, le=4096)


def _checked(model: type[Settings], values: Mapping[str, Any]) -> dict[str, Any]:
    plain = {name: value.item() if isinstance(value, np.generic) else value for name, value in values.items()}
    return validate(model, plain, ()).model_dump()


def _call(function: str, /, *arguments: Any, work: str = "", **keywords: Any) -> Any:
    """BLAS sums in an order that depends on its threads, so it gets one. Our kernels have their own."""
    loaded = load_function(f"eigenwalk.{function.removeprefix('eigenwalk.')}")
    with threadpool_limits(1), showing_progress(work or function.partition(":")[2].replace("_", " ")):
        return loaded(*arguments, **keywords)


def _run(seed: int, threads: int | None) -> dict[str, Any]:
    if threads is None:
        threads = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return _checked(_Run, {"seed": seed, "threads": threads})


def read_graph(
    path: FileName,
    *,
    labels: FileName | Mapping[str, Any] | None = None,
    features: FileName | Mapping[str, Any] | None = None,
    node_list: FileName | Mapping[str, Any] | None = None,
    **options: Any,
) -> Graph:
    """Read a graph file with the options that a study file takes."""
    listed, listing = _file_and_options(node_list, NodeSettings)
    checked: dict[str, Any] = _checked(ReadSettings, options) | {"node_list": listed, "node_list_options": listing}
    graph: Graph = _call("readers.read:read_graph_file", Path(path), **checked)
    for name, given, model in (("labels", labels, LabelSettings), ("features", features, FeatureSettings)):
        if given is not None:
            file, how = _file_and_options(given, model)
            graph = replace(graph, **{name: _call(f"readers.{name}:read_{name}", graph, file, **how)})
    return graph


def _file_and_options(
    given: FileName | Mapping[str, Any] | None, model: type[Settings]
) -> tuple[Path | None, dict[str, Any]]:
    options = dict(given) if isinstance(given, Mapping) else {"path": given}
    file = options.pop("path", None)
    return None if file is None else Path(file), _checked(model, options)


def as_graph(
    graph: Any, *, nodes: Iterable[Any] | None = None, labels: Any = None, features: Any = None, **options: Any
) -> Graph:
    """From a networkx or igraph graph, a scipy or numpy matrix, or a pandas frame of edges.

    `nodes` names a matrix's rows. `labels` and `features` are mappings or pandas objects by id, or have a row for each
    node in the source's own order; `labels` may also name a node attribute.
    """
    more = {"nodes": nodes, "labels": labels, "features": features}
    if isinstance(graph, Graph) and not options and all(each is None for each in more.values()):
        return graph
    return _call("readers.convert:as_graph", graph, **more, **_checked(ReadSettings, options))


def similarity_graph(
    points: ArrayLike, *, sigma: float | Literal["auto"] = "auto", neighbors: int | None = None
) -> Graph:
    """Link the rows of `points` by Gaussian similarity."""
    checked = _checked(SimilaritySettings, {"sigma": sigma, "neighbors": neighbors})
    return _call("readers.points:similarity_graph", points, sigma=checked["sigma"], neighbors=checked["neighbors"])


def embed(graph: Any, method: str, *, seed: int = 0, threads: int | None = None, **parameters: Any) -> Embedding:
    """Embed anything that `as_graph` takes. `threads` (by default, all cores) never changes the result.

    >>> import networkx
    >>> embed(networkx.cycle_graph(6), "laplacian", dim=2, regularize=0).eigenvalues.round(6).tolist()
    [0.5, 0.5]
    """
    declared, run = _method(method, "embedding", "walks"), _run(seed, threads)
    parameters, seeds = _checked(declared.parameters, parameters), dict.fromkeys(("walks", "embedding"), run["seed"])
    return _call("in_memory:embed_with", declared, as_graph(graph), parameters, seeds, run["threads"], work=method)


def _method(name: str, *kinds: str | None) -> Method:
    if name in METHODS and METHODS[name].kind not in kinds:
        task = next(task.name for task in TASKS.values() if task.baseline_kind == METHODS[name].kind)
        use = f"cluster(graph, {name!r})" if task == "clustering" else f"score(graph, {name!r}, {task!r})"
        raise InputError(f"{name} gives no vectors, and serves {task} alone: use eigenwalk.{use}")
    require_known(name, [each.name for each in METHODS.values() if each.kind in kinds], "method", ())
    return METHODS[name]


def score(
    graph: Any, method: Any, task: str, *, seed: int = 0, threads: int | None = None, **settings: Any
) -> dict[str, float]:
    """A task's metrics, as in a study's first replicate. `method` is an embedding, or a method's name.

    `settings` are the task's, and with a name also the method's. Link prediction needs a name: finished vectors have
    seen the held-out edges.

    >>> import networkx
    >>> club = as_graph(networkx.karate_club_graph(), labels="club")
    >>> round(score(club, embed(club, "laplacian", dim=1), "clustering")["purity"], 2)
    0.97
    """
    outcome = _outcome(as_graph(graph), method, task, settings, _run(seed, threads))
    return {each.metric: each.value for each in outcome.measurements if each.value is not None}


def cluster(graph: Any, method: Any, *, seed: int = 0, threads: int | None = None, **settings: Any) -> "pd.Series":
    """Each node's cluster by its id, or -1 for an isolated node. The arguments are those of `score`."""
    import pandas as pd

    graph = as_graph(graph)
    clusters = _outcome(graph, method, "clustering", settings, _run(seed, threads)).clusters
    return pd.Series(clusters, pd.Index(graph.nodes, name="node"), name="cluster")


def _outcome(graph: Graph, method: Any, name: str, settings: dict[str, Any], run: dict[str, Any]) -> Outcome:
    require_known(name, TASKS, "task", ())
    task, parameters = TASKS[name], {}
    if isinstance(method, str):
        method = _method(method, "embedding", "walks", task.baseline_kind)
        own = {key: settings.pop(key) for key in list(settings) if key in method.parameters.model_fields}
        parameters = _checked(method.parameters, own)
    elif task.holds_out_edges:
        raise InputError("finished vectors have seen the edges that link prediction holds out; give a method's name")
    elif not isinstance(method, Embedding) or method.nodes != graph.nodes:
        method = _call("methods.foreign_vectors:adopt_result", graph, method, "the embedding", {})
    checked = _checked(task.parameters, settings)
    return _call("in_memory:score_with", task, graph, method, parameters, checked, **run, work=name.replace("_", " "))


def walk(graph: Any, *, seed: int = 0, threads: int | None = None, **parameters: Any) -> NDArray[np.int32]:
    """One row per walk, of indices into the graph's nodes, with -1 after a dead end. Walks follow arcs by default."""
    settings = _run(seed, threads) | _checked(WalkParameters, {"direction": "follow"} | parameters)
    return _call("methods.walks.generate:walk_matrix", as_graph(graph), **settings)


def train_sequences(
    sequences: Iterable[Sequence[str]], *, seed: int = 0, threads: int | None = None, **parameters: Any
) -> Embedding:
    """word2vec on your own sentences, click streams or walks."""
    parameters = _checked(TrainingParameters, parameters)
    embedding: Embedding = _call(
        "methods.word2vec.sequences:train_sequences", sequences, **_run(seed, threads), **parameters
    )
    return replace(embedding, method="word2vec", parameters=parameters)


def extend(embedding: Embedding, larger_graph: Any) -> Embedding:
    """Vectors for the nodes that any embedding has none for. The others do not move."""
    declared = METHODS.get(embedding.method)
    formula = load_function(declared.extend) if declared and declared.extend else None
    graph = as_graph(larger_graph)
    refitted = embed(graph, declared.name, **embedding.parameters) if declared and declared.extends_by_refit else None
    return _call("methods.extension:extend", embedding, graph, formula, refitted)


def load_embedding(path: FileName) -> Embedding:
    """Open a file from the `embeddings` table, or from `save_embedding`."""
    return open_embedding(Path(path))


def save_embedding(embedding: Embedding, path: FileName) -> None:
    """As Parquet, which `load_embedding` opens. A name that ends as another format's does is exported in that."""
    if Path(path).suffix.lower() in exports.BY_SUFFIX:
        export(embedding, path)
        return
    with atomically(Path(path)) as partial:
        write_embedding(partial, embedding)


def _variant(variant: str) -> str:
    return str(_checked(LaplacianSettings, {"variant": variant})["variant"])


def adjacency_matrix(graph: Any) -> sparse.csr_array:
    """A, symmetrised."""
    return _call("methods.spectral.matrices:adjacency_matrix", as_graph(graph))


def laplacian_matrix(graph: Any, variant: Variant = "symmetric") -> sparse.csr_array:
    """I − D^-½ A D^-½, I − D⁻¹A or D − A."""
    return _call("methods.spectral.matrices:laplacian_matrix", as_graph(graph), _variant(variant))


def modularity_matrix(graph: Any) -> LinearOperator:
    """A − kkᵀ/2m, never formed densely."""
    return _call("methods.spectral.matrices:modularity_matrix", as_graph(graph))


def fiedler(
    graph: Any, variant: Variant = "unnormalized", *, seed: int = 0, threads: int | None = None
) -> tuple[float, NDArray[np.float64]]:
    """The Laplacian's second smallest eigenvalue, and its vector."""
    value, vector = _call(
        "methods.spectral.laplacian:fiedler", as_graph(graph), _variant(variant), **_run(seed, threads)
    )
    return value, vector


def modularity_split(graph: Any, *, seed: int = 0, threads: int | None = None) -> NDArray[np.integer]:
    """Each node's side, by the sign of the modularity matrix's leading vector."""
    return _call("methods.spectral.modularity:modularity_split", as_graph(graph), **_run(seed, threads))
