"""The UMAP of the pictures against other projections: how well each keeps neighbours, and at what cost.

python benchmarks/projection.py DATA    # needs `pip install umap-learn openTSNE`
"""

import argparse
import time
from pathlib import Path

import numpy as np
import openTSNE
from sklearn.manifold import TSNE, trustworthiness
from sklearn.neighbors import NearestNeighbors
from threadpoolctl import threadpool_limits
from umap import UMAP

import eigenwalk
from eigenwalk.core.scaling import unit_rows
from eigenwalk.report.figures.planes import principal_plane, shown_rows
from eigenwalk.report.figures.projection import project

NEIGHBOURS = 10
EMBEDDINGS = [
    ("email-eu-core/email-Eu-core.txt", "email-eu-core/email-Eu-core-department-labels.txt", "laplacian"),
    ("cora/cora.cites", "cora/cora.content", "node2vec"),
    ("blogcatalog/blogcatalog.mat", None, "prone"),
]
PROJECTIONS = {
    "ours": lambda rows: project(rows, seed=0),
    "umap-learn": lambda rows: UMAP(random_state=0, n_jobs=1).fit_transform(rows),
    "openTSNE": lambda rows: np.array(openTSNE.TSNE(random_state=0).fit(rows)),
    "scikit-learn's t-SNE": lambda rows: TSNE(random_state=0).fit_transform(rows),
    "PCA": lambda rows: principal_plane(rows)[0],
}


def label_accuracy(plane: np.ndarray, labels: np.ndarray) -> float:
    """How often a node has the label that is commonest among its neighbours in the plane."""
    nearest = NearestNeighbors(n_neighbors=NEIGHBOURS).fit(plane).kneighbors(return_distance=False)
    return labels[np.arange(len(labels)), labels[nearest].sum(axis=1).argmax(axis=1)].mean()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    data = parser.parse_args().data
    print("| graph | projection | trustworthiness | label accuracy | CPU s |\n|---|---|--:|--:|--:|")
    for path, labels, method in EMBEDDINGS:
        graph = eigenwalk.read_graph(data / path, labels=labels and data / labels)
        embedding = eigenwalk.embed(graph, method, threads=1)
        shown = shown_rows(~embedding.isolated)
        rows, classes = unit_rows(embedding.vectors[shown]), graph.labels.membership[shown].toarray()
        for name, flatten in PROJECTIONS.items():
            if name in ("ours", "umap-learn"):
                flatten(rows)  # They compile on first use.
            began = time.process_time()
            plane = flatten(rows)
            seconds = time.process_time() - began
            trust, accuracy = trustworthiness(rows, plane, n_neighbors=NEIGHBOURS), label_accuracy(plane, classes)
            print(f"| {Path(path).parent} | {name} | {trust:.3f} | {accuracy:.3f} | {seconds:.2f} |", flush=True)


if __name__ == "__main__":
    with threadpool_limits(1):
        main()
