"""Embeddings as a step of a scikit-learn pipeline."""

import os
from collections.abc import Callable
from typing import Any, Literal, Self

import joblib
import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils.validation import check_is_fitted

from eigenwalk.api.embeddings import load_embedding
from eigenwalk.api.graphs import as_graph
from eigenwalk.api.methods import embed, parameters_of
from eigenwalk.catalog import METHODS
from eigenwalk.core.embedding import Embedding
from eigenwalk.core.errors import InputError
from eigenwalk.core.graph import Graph
from eigenwalk.study.mistakes import require_known

_OWN = ("graph", "method", "seed", "threads", "unknown")


class Embedder(TransformerMixin, BaseEstimator):
    """A scikit-learn transformer that turns a column of node ids into their vectors.

    Fitting embeds the whole graph without its labels, and only once for all the folds of a search.

    Parameters
    ----------
    graph : Graph, Embedding, path, or anything that as_graph takes
        The graph to embed. Without a `method`, give a finished embedding or its Parquet file.
    method : str or function, optional
        As in `embed`.
    seed : int, default 0
        The random seed.
    threads : int, optional
        The number of threads, by default one per core. It never changes the result.
    unknown : {"error", "zeros"}, default "error"
        What an id without a vector gives.
    **parameters
        The method's parameters. They become attributes, so a search can tune them.

    Attributes
    ----------
    embedding_ : Embedding
        The vectors, after `fit`.

    Examples
    --------
    >>> import eigenwalk, networkx
    >>> from sklearn.linear_model import LogisticRegression
    >>> from sklearn.model_selection import GridSearchCV
    >>> from sklearn.pipeline import make_pipeline
    >>> club = eigenwalk.as_graph(networkx.karate_club_graph(), labels="club")
    >>> pipeline = make_pipeline(eigenwalk.Embedder(club, "laplacian"), LogisticRegression(C=100))
    >>> search = GridSearchCV(pipeline, {"embedder__dim": [2, 8]}).fit(club.nodes, club.labels.first_class)
    >>> search.predict([0, 33]).tolist()
    [0, 1]
    """

    def __init__(
        self,
        graph: Any,
        method: str | Callable[..., Any] | None = None,
        *,
        seed: int = 0,
        threads: int | None = None,
        unknown: Literal["error", "zeros"] = "error",
        **parameters: Any,
    ) -> None:
        self.unknown = unknown
        self.__dict__.update(parameters)
        self.graph, self.method, self.seed, self.threads = graph, method, seed, threads
        self._shared: dict[str, Any] = {}
        """The last embedding, which this estimator's clones share: the folds of a search all need the same one."""

    def __getattr__(self, name: str) -> Any:
        """A parameter that was not given has the method's default."""
        if name not in (defaults := _defaults(vars(self).get("method")) or {}):
            raise AttributeError(f"'Embedder' object has no attribute {name!r}")
        return defaults[name]

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        """Return the parameters that were given, the method's included.

        Parameters
        ----------
        deep : bool, default True
            Ignored, since there are no nested estimators.

        Returns
        -------
        dict
            Their values, by name.

        Examples
        --------
        >>> import eigenwalk, networkx
        >>> eigenwalk.Embedder(networkx.path_graph(5), "laplacian", dim=2).get_params()["dim"]
        2
        """
        return {name: value for name, value in vars(self).items() if name[0] != "_" and name != "embedding_"}

    def set_params(self, **parameters: Any) -> Self:
        """Change parameters. They take effect at the next `fit`.

        Parameters
        ----------
        **parameters
            Any of the embedder's or the method's.

        Returns
        -------
        Embedder
            This embedder.

        Examples
        --------
        >>> import eigenwalk, networkx
        >>> eigenwalk.Embedder(networkx.path_graph(5), "laplacian").set_params(dim=3).dim
        3
        """
        if (known := _defaults(parameters.get("method", self.method))) is not None:
            for name in parameters:
                require_known(name, [*_OWN, *known], "parameter", ())
        self.__dict__.update(parameters)
        return self

    def __sklearn_clone__(self) -> Self:
        """The graph is data, and is not copied."""
        clone = type(self)(**self.get_params())
        clone.__dict__.update(
            {name: each for name, each in vars(self).items() if name in ("_shared", "_sklearn_output_config")}
        )
        return clone

    def fit(self, X: Any = None, y: Any = None) -> Self:
        """Embed the graph, and keep the result as `embedding_`.

        Parameters
        ----------
        X, y : any
            Ignored.

        Returns
        -------
        Embedder
            This embedder.

        Examples
        --------
        >>> import eigenwalk, networkx
        >>> eigenwalk.Embedder(networkx.path_graph(5), "laplacian", dim=2).fit().embedding_
        Embedding(method='laplacian', nodes=5, dim=2)
        """
        require_known(self.unknown, ["error", "zeros"], "choice", ("unknown",))
        parameters = {name: value for name, value in self.get_params().items() if name not in _OWN}
        if self.method is None:
            if parameters or not isinstance(self.graph, Embedding | str | os.PathLike):
                raise InputError("give a graph and a method with its parameters, or a finished embedding alone")
            self.embedding_ = self.graph if isinstance(self.graph, Embedding) else load_embedding(self.graph)
            return self
        graph = as_graph(self.graph)  # It may have been edited since the last fit.
        key = self.method, list(graph.nodes), joblib.hash((_contents(graph), self.seed, parameters))
        if (last := self._shared.get("last")) is None or last[0] != key:
            embedding = embed(graph, self.method, seed=self.seed, threads=self.threads, **parameters)
            last = self._shared["last"] = key, embedding
        self.embedding_ = last[1]
        return self

    def transform(self, X: Any) -> NDArray[np.floating]:
        """Look up the vectors of nodes.

        Parameters
        ----------
        X : array-like of shape (n_ids,) or (n_ids, 1)
            Node ids. For a bipartite graph, a row may also be a side and an id.

        Returns
        -------
        array of shape (n_ids, dim)
            Each id's vector.

        Examples
        --------
        >>> import eigenwalk, networkx
        >>> eigenwalk.Embedder(networkx.path_graph(5), "laplacian", dim=2).fit().transform([0, 4, 1]).shape
        (3, 2)
        """
        check_is_fitted(self)
        ids = np.asarray(X, object)
        if self.embedding_.sides is not None and ids.shape[1:] == (2,):  # Each row is a side and an id.
            ids = np.fromiter(map(tuple, ids), object, len(ids))
        if ids.ndim not in (1, 2) or ids.size != len(ids):
            raise InputError(f"expected one column of node ids, not the shape {ids.shape}")
        embedding, ids = self.embedding_, ids.ravel()
        known = [at for at, node in enumerate(ids) if self.unknown == "error" or node in embedding]
        rows = np.zeros((len(ids), embedding.vectors.shape[1]), embedding.vectors.dtype)
        try:
            rows[known] = embedding[ids[known].tolist()]
        except KeyError as error:
            raise InputError(error.args[0]) from None
        return rows

    def get_feature_names_out(self, input_features: Any = None) -> NDArray[np.object_]:
        """Name the columns that `transform` returns.

        Parameters
        ----------
        input_features : any
            Ignored.

        Returns
        -------
        array of str
            `x1`, `x2` and so on.

        Examples
        --------
        >>> import eigenwalk, networkx
        >>> eigenwalk.Embedder(networkx.path_graph(5), "laplacian", dim=2).fit().get_feature_names_out().tolist()
        ['x1', 'x2']
        """
        check_is_fitted(self)
        return np.array([f"x{column + 1}" for column in range(self.embedding_.vectors.shape[1])], object)


def _defaults(method: Any) -> dict[str, Any] | None:
    """None if the method's parameters are not known."""
    if isinstance(method, str) and method in METHODS:
        return {name: each.default for name, each in METHODS[method].parameters.model_fields.items()}
    declared = parameters_of(method) if callable(method) else None
    return None if declared is None else {name: each.default for name, each in declared.items()}


def _contents(graph: Graph) -> list[Any]:
    """All that a method can see of it, but for the ids."""
    matrices = [
        (each.indptr, each.indices, each.data, each.shape) if sparse.issparse(each) else each  # type: ignore[union-attr]
        for each in (graph.adjacency, graph.features)
    ]
    return [*matrices, graph.directed, graph.weighted, graph.sides, graph.points, graph.times]
