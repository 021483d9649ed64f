"""Compare graph embeddings. The names below load on first use, so that planning a study imports nothing numeric."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from eigenwalk.api.embeddings import *  # noqa: F403
    from eigenwalk.api.graphs import *  # noqa: F403
    from eigenwalk.api.methods import *  # noqa: F403
    from eigenwalk.api.results import *  # noqa: F403
    from eigenwalk.api.studies import *  # noqa: F403
    from eigenwalk.api.transformer import *  # noqa: F403

_NAMES = {
    "core.errors": "InputError",
    "core.graph": "Graph",
    "core.embedding": "Embedding",
    "api.graphs": "read_graph as_graph similarity_graph adjacency_matrix laplacian_matrix modularity_matrix fiedler "
    "modularity_split walk",
    "api.methods": "embed score cluster predict",
    "api.embeddings": "extend align train_sequences load_embedding save_embedding export keyed_vectors",
    "api.studies": "run",
    "api.results": "Results load_results",
    "api.transformer": "Embedder",
}
_MODULES = {name: module for module, names in _NAMES.items() for name in names.split()}
__all__ = sorted(_MODULES)


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module 'eigenwalk' has no attribute {name!r}")
    return getattr(import_module(f"eigenwalk.{_MODULES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
