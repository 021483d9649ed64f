import hashlib
import json
from pathlib import Path

import pytest
from scipy.sparse.csgraph import connected_components

from eigenwalk.catalog.datasets import CATALOGUE
from eigenwalk.catalog.formats import LabelSettings, ReadSettings
from eigenwalk.core.errors import InputError
from eigenwalk.readers.labels import read_labels
from eigenwalk.readers.read import read_graph_file


@pytest.fixture(scope="module")
def index(public_data):
    return json.loads((public_data / "index.json").read_text())


def test_every_public_file_gives_its_published_counts_without_options(public_data, index):
    for entry in index:
        path, options = public_data / entry["path"], {}
        if path.name == "cytoscape-atted.graphml":
            with pytest.raises(InputError, match="`weight: false`"):
                read_graph_file(path)
            options = {"weight": False}
        graph = read_graph_file(path, **options)
        labels = graph.labels
        if isinstance(entry["labels"], dict):
            labels = read_labels(graph, public_data / entry["labels"]["path"])
        elif (entry["labels"] or "").startswith("node attribute"):
            labels = read_labels(graph, None, attribute=entry["labels"][15:].partition(" (")[0])
        found = {
            "nodes": len(graph.nodes),
            "edges": graph.edges,
            "self_loops": graph.loading["self_loops"],
            "isolated": graph.isolated.sum(),
            "components": connected_components(graph.adjacency)[0],
            "weighted": graph.weighted,
            "classes": labels and len(labels.classes),
        }
        assert found == {key: entry[key] for key in found}, entry["path"]


@pytest.mark.parametrize("name", CATALOGUE)
def test_the_catalogue_has_valid_options_and_the_checksums_of_the_public_files(public_data, name):
    dataset = CATALOGUE[name]
    ReadSettings(**dataset.read_options)
    LabelSettings(**dataset.label_options)
    for file in filter(None, (dataset.graph, dataset.labels)):
        name = file.name or Path(file.member or file.path).name
        (local,) = public_data.rglob(name)
        if Path(file.path).name == name:
            assert hashlib.sha256(local.read_bytes()).hexdigest() == file.sha256
