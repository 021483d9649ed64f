"""Every step, and the types of the values that pass between them.

Where a function is left empty, the planner fills in the one that the catalog names for the graph, task or answer.
"""

from eigenwalk.pipeline.step import DataType, Deferred, ListOf, Step

FOLDERS = {
    "download_file": "downloads",
    "load_graph": "cache/graphs",
    "load_labels": "cache/labels",
    "load_features": "cache/features",
    "split_nodes": "cache/node_splits",
    "split_edges": "cache/splits",
    "perturb_graph": "cache/perturbed",
    "sample_walks": "cache/walks",
    "train_word2vec": "cache/word2vec",
    "embed_graph": "cache/embeddings",
    "score_method": "cache/scores",
    "validate_method": "cache/validated",
    "choose_winner": "cache/choices",
    "fit_winner": "cache/winners",
    "find_answer": "cache/answers",
    "lay_out": "cache/layouts",
}
"""Each rule's folder under the output, upstream rules first."""

_GRAPHS, _RESULTS = "eigenwalk.pipeline.store.graphs", "eigenwalk.pipeline.store.results"

FILE = DataType("file", "pathlib:Path", "eigenwalk.readers.download:save_download")
GRAPH = DataType(
    "graph",
    f"{_GRAPHS}:open_graph",
    f"{_GRAPHS}:write_graph",
    also_from=("split",),
    convert="eigenwalk.core.split:training_graph",
)
LABELS = DataType("labels", f"{_GRAPHS}:open_labels", f"{_GRAPHS}:write_labels", needs_ids=True)
NODE_SPLITS = DataType("node splits", f"{_GRAPHS}:open_node_splits", f"{_GRAPHS}:write_node_splits", needs_ids=True)
FEATURES = DataType("features", f"{_GRAPHS}:open_features", f"{_GRAPHS}:write_features", needs_ids=True)
NODE_VALUES = DataType("node values", f"{_GRAPHS}:open_node_values", f"{_GRAPHS}:write_node_values", needs_ids=True)
PUBLISHED_EDGES = DataType("published edges", f"{_GRAPHS}:open_parts", also_from=("graph",))
SPLIT = DataType("split", f"{_GRAPHS}:open_split", f"{_GRAPHS}:write_split", needs_ids=True)
WALKS = DataType(
    "walks",
    "eigenwalk.pipeline.store.walks:open_walks",
    "eigenwalk.pipeline.store.walks:write_walks",
    convert="eigenwalk.methods.walks.generate:as_corpus",
)
EMBEDDING = DataType("embedding", f"{_RESULTS}:open_embedding", f"{_RESULTS}:write_embedding")
SCORES = DataType("scores", f"{_RESULTS}:open_outcome", f"{_RESULTS}:write_outcome", needs_ids=True)
CLUSTERED = DataType("scores with clusters", f"{_RESULTS}:open_clustering", also_from=("scores",))
CHOICE = DataType("choice", f"{_RESULTS}:open_choice", f"{_RESULTS}:write_choice")
ANSWER = DataType("answer", f"{_RESULTS}:open_answer", f"{_RESULTS}:write_answer")
LAYOUT = DataType("layout", f"{_RESULTS}:open_layout", f"{_RESULTS}:write_layout")
FILE_LIST = DataType("file list", "", "eigenwalk.pipeline.runtime.publish:write_stamp")

NODE_DATA = {"labels": LABELS, "features": FEATURES, "targets": NODE_VALUES, "positives": NODE_VALUES}
"""Inputs of these names reach a function as fields of its `graph`. Their files are apart from the graph's, so that an
edit to one reruns only the jobs that use it."""

_GRAPH_FILES = ("path", "node_list", "valid", "test", "valid_non_edges", "test_non_edges")
DOWNLOAD = Step("download_file", "eigenwalk.readers.download:download", {}, FILE)
LOAD_GRAPH = Step("load_graph", "", dict.fromkeys(_GRAPH_FILES, FILE), GRAPH)
LOAD_LABELS = Step("load_labels", "eigenwalk.readers.labels:read_labels", {"graph": GRAPH, "path": FILE}, LABELS)
LOAD_NODE_SPLIT = Step(
    "load_labels", "eigenwalk.readers.node_split:read_node_split", {"graph": GRAPH, "path": FILE}, NODE_SPLITS
)
LOAD_TARGETS = Step("load_labels", "eigenwalk.readers.node_values:read_targets", LOAD_LABELS.inputs, NODE_VALUES)
LOAD_POSITIVES = LOAD_TARGETS.using("eigenwalk.readers.node_values:read_positives")
LOAD_FEATURES = Step(
    "load_features",
    "eigenwalk.readers.features:read_features",
    {"graph": GRAPH, "labels": LABELS, "targets": NODE_VALUES, "node_split": NODE_SPLITS, "path": FILE},
    FEATURES,
)

SPLIT_NODES = Step("split_nodes", "", {"graph": GRAPH, **NODE_DATA, "given": NODE_SPLITS}, SPLIT)
SPLIT_EDGES = Step("split_edges", "", {"graph": GRAPH, "given": PUBLISHED_EDGES}, SPLIT)
PERTURB = Step(
    "perturb_graph",
    "eigenwalk.tasks.perturbation:perturb",
    {"graph": GRAPH, "original": GRAPH, "published": PUBLISHED_EDGES},
    GRAPH,
)

SAMPLE_WALKS = Step("sample_walks", "eigenwalk.methods.walks.generate:Walks", {"graph": GRAPH}, WALKS)
TRAIN = Step("train_word2vec", "eigenwalk.methods.embed:embed", {"graph": GRAPH, "walks": WALKS}, EMBEDDING)
EMBED = Step("embed_graph", "eigenwalk.methods.embed:embed", {"graph": GRAPH, "features": FEATURES}, EMBEDDING)
REFUSE_VECTORS = Step("embed_graph", "eigenwalk.methods.foreign_vectors:refuse", {}, EMBEDDING)

_TASK_DATA: dict[str, DataType | Deferred] = {
    "graph": GRAPH,
    **NODE_DATA,
    "split": SPLIT,
    "edge_split": Deferred(SPLIT),
}
SCORE_EMBEDDINGS = Step(
    "score_method",
    "eigenwalk.tasks.score:score_embeddings",
    {"embeddings": ListOf(EMBEDDING), "training_embedding": Deferred(EMBEDDING), **_TASK_DATA},
    SCORES,
)
SCORE_BASELINE = Step(
    "score_method",
    "eigenwalk.tasks.score:score_baseline",
    _TASK_DATA | {"published": PUBLISHED_EDGES},
    SCORES,
)
VALIDATE_BASELINE = Step(
    "validate_method", SCORE_BASELINE.function, {"scores": SCORES, **SCORE_BASELINE.inputs}, SCORES
)

_SELECTION = "eigenwalk.compare.selection"
CHOOSE = Step("choose_winner", f"{_SELECTION}:choose", {"scores": ListOf(SCORES, lazy=True)}, CHOICE)
WINNING_EMBEDDING = Step(
    "fit_winner", f"{_SELECTION}:take_winner", {"choice": CHOICE, "options": ListOf(EMBEDDING, lazy=True)}, EMBEDDING
)
RANKED_EMBEDDING = WINNING_EMBEDDING.using(f"{_SELECTION}:take_ranked")
WINNING_ANSWER = Step(
    "find_answer", f"{_SELECTION}:take_answer", {"choice": CHOICE, "options": ListOf(ANSWER, lazy=True)}, ANSWER
)
FIND_ANSWER = Step(
    "find_answer",
    "",
    {
        "graph": GRAPH,
        **NODE_DATA,
        "published": PUBLISHED_EDGES,
        "embedding": EMBEDDING,
        "scores": ListOf(CLUSTERED, lazy=True),
    },
    ANSWER,
)

_LAYOUTS = "eigenwalk.report.figures.layouts"
LAY_OUT_NETWORK = Step("lay_out", f"{_LAYOUTS}:force_layout", {"graph": GRAPH}, LAYOUT)
LAY_OUT_UMAP = Step("lay_out", f"{_LAYOUTS}:umap_layout", {"embedding": EMBEDDING}, LAYOUT)
MAP_NODES = Step(
    "lay_out",
    "eigenwalk.report.page.node_map:map_nodes",
    {
        "graph": GRAPH,
        "labels": LABELS,
        "choice": CHOICE,
        "embeddings": ListOf(EMBEDDING, lazy=True),
        "clusters": Deferred(ANSWER),
    },
    ANSWER,
)


def publishing(rule: str) -> Step:
    """Tables, figures and the report read the output folder, and write many files under fixed names."""
    return Step(rule, "eigenwalk.pipeline.runtime.publish:publish", {}, FILE_LIST)
