"""`eigenwalk embed`: from a graph file to a file of vectors, without a study."""

import warnings
from argparse import Namespace
from typing import Any

from eigenwalk.api.embeddings import save_embedding
from eigenwalk.api.graphs import read_graph
from eigenwalk.api.methods import check_method, embed
from eigenwalk.cli.graphs import given_options
from eigenwalk.core.errors import InputError
from eigenwalk.pipeline.store import exports
from eigenwalk.readers.summary import read_as
from eigenwalk.study.yaml_file import parse_scalar


def embed_file(arguments: Namespace) -> None:
    """All that can be refused is refused before the work."""
    output, parameters = arguments.output, _parameters(arguments.rest)
    suffixes = [*exports.BY_SUFFIX, ".parquet"]
    if output.suffix.lower() not in suffixes:
        raise InputError(f"{output}: end the name in {', '.join(suffixes)}")
    if not output.absolute().parent.is_dir() or output.is_dir():
        raise InputError(f"{output}: expected the name of a file in a folder that exists")
    inputs = filter(None, (arguments.file, arguments.features, arguments.node_list, arguments.labels))
    if output.exists() and any(each.exists() and output.samefile(each) for each in inputs):
        raise InputError(f"{output}: the vectors would replace an input")
    check_method(arguments.method, parameters)
    graph = read_graph(arguments.file, features=arguments.features, **given_options(arguments))
    print(f"Read {len(graph.nodes):,} nodes and {graph.edges:,} edges: {read_as(graph)}", flush=True)
    exports.check_ids(graph.nodes, exports.BY_SUFFIX.get(output.suffix.lower()))
    embedding = embed(graph, arguments.method, seed=arguments.seed, threads=arguments.threads, **parameters)
    with warnings.catch_warnings(record=True, action="always") as remarks:
        save_embedding(embedding, output)
    print(f"Wrote {len(embedding.nodes):,} vectors of dimension {embedding.vectors.shape[1]} to {output}")
    for note in (*embedding.notes, *(each.message for each in remarks or ())):
        print(f"Note: {note}.")


def _parameters(words: list[str]) -> dict[str, Any]:
    """From `--name=value`, or `--name` for true."""
    parameters = {}
    for word in words:
        if not word.startswith("--"):
            raise InputError(f"{word!r} does not follow a flag; give a method's parameters as in --dim 64")
        flag, equals, value = word[2:].partition("=")
        parameters[flag.replace("-", "_")] = parse_scalar(value) if equals else True
    return parameters
