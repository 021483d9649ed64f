"""The coordinates of pictures that are worth caching."""

from pathlib import Path

from eigenwalk.pipeline.store.graphs import open_graph
from eigenwalk.pipeline.store.results import open_embedding, write_layout
from eigenwalk.report.figures.layouts import force_layout, umap_layout


def lay_out_network(output: Path, *, threads: int, graph: Path, seed: int) -> None:
    write_layout(output, *force_layout(open_graph(graph), seed))


def lay_out_umap(output: Path, *, threads: int, embedding: Path, seed: int) -> None:
    write_layout(output, *umap_layout(open_embedding(embedding), seed))
