import pytest
import yaml

from eigenwalk.core.errors import InputError
from eigenwalk.readers.read import read_graph_file


@pytest.fixture
def save(tmp_path):
    def save(content, name="edges.txt"):
        path = tmp_path / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return save


@pytest.fixture
def read(save):
    return lambda content, name="edges.txt", **options: read_graph_file(save(content, name), **options)


@pytest.fixture(scope="session")
def edges_of():
    """A graph's weights by pair of ids. An undirected edge is listed once, in sorted order."""

    def edges_of(graph):
        entries = graph.adjacency.tocoo()
        pairs = [(graph.nodes[row], graph.nodes[column]) for row, column in zip(entries.row, entries.col, strict=True)]
        weights = zip(pairs, entries.data.tolist(), strict=True)
        return {pair: weight for pair, weight in weights if graph.directed or pair[0] <= pair[1]}

    return edges_of


@pytest.fixture(scope="session")
def follow_advice():
    """Reads again with the options that each refusal spells out, and returns them with the result.

    `picks` are the numbers of the answers to take, question by question; then the first.
    """

    def follow_advice(read, *picks):
        options = {}
        for pick in [*picks, 0, 0, 0]:
            try:
                return read(**options), options
            except InputError as error:
                answers = str(error).rpartition(" Set `")[2].split("\n")[0].split(", or `")
                answer = yaml.safe_load("\n".join(answers[pick].rpartition("` (")[0].split("` and `")))
                assert isinstance(answer, dict) and not answer.items() <= options.items(), error
                options |= answer
        pytest.fail(f"still refused with {options}")

    return follow_advice
