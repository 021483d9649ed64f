"""Labels and features that come from one table, or from Python."""

import networkx as nx
import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from scipy import sparse

import eigenwalk
from eigenwalk.readers.features import read_features
from eigenwalk.readers.questions import Question

RANDOM = np.random.default_rng(0)
EDGES = nx.to_pandas_edgelist(nx.cycle_graph(40))
CLASSES, NOISE = RANDOM.integers(0, 2, 40), RANDOM.normal(size=40).round(3)
NODES = pd.DataFrame({"id": range(40), "noise": NOISE, "is_fraud": CLASSES}).sample(frac=1, random_state=0)


class Stream:
    """A frame of a library that offers nothing but Arrow's interface."""

    def __init__(self, frame):
        self._reader = pa.Table.from_pandas(frame, preserve_index=False).to_reader()

    def __arrow_c_stream__(self, requested_schema=None):
        return self._reader.__arrow_c_stream__(requested_schema)


@pytest.fixture
def from_files(save):
    def from_files(text, column="is_fraud", **options):
        path, edges = save(text, "nodes.csv"), save(EDGES.to_csv(index=False))
        return eigenwalk.read_graph(edges, labels={"path": path, "column": column}, features={"path": path} | options)

    return from_files


def test_the_label_column_is_never_a_feature(from_files):
    indexed = NODES.set_index("id")
    for graph in (
        from_files(NODES.to_csv(index=False)),
        from_files(NODES.to_csv(index=False, header=False), column=3),
        eigenwalk.as_graph(EDGES, labels=indexed.is_fraud, features=indexed),
        eigenwalk.as_graph(EDGES, labels=NODES, column="is_fraud", features=NODES.reset_index(drop=True)),
        eigenwalk.as_graph(Stream(EDGES), labels=Stream(NODES[["id", "is_fraud"]]), features=Stream(NODES)),
    ):
        assert (graph.features[:, 0] == NOISE).all() and graph.features.shape == (40, 1)
        assert (graph.labels.first_class == CLASSES).all() and "unused columns" in graph.loading["features_read_as"]
    with pytest.raises(eigenwalk.InputError, match="of the labels"):
        from_files(NODES.to_csv(index=False), columns=["is_fraud"])


def test_a_feature_that_determines_the_label_must_be_named(from_files):
    text = NODES.assign(code=7 - 3 * NODES.is_fraud).to_csv(index=False)
    with pytest.raises(Question, match="'code' determines the label") as refusal:
        from_files(text)
    assert [from_files(text, **answer).features.shape[1] for answer in refusal.value.answers] == [1, 2]
    for features in (np.c_[NOISE, CLASSES], sparse.csr_array(np.c_[NOISE, CLASSES])):
        with pytest.raises(Question, match="'2' determines the label"):
            eigenwalk.as_graph(eigenwalk.as_graph(EDGES, features=features), labels=CLASSES)
    assert eigenwalk.as_graph(EDGES, labels=CLASSES, features=NOISE + 10 * CLASSES).features.shape == (40, 1)


@pytest.mark.parametrize("drop_first", [False, True])
def test_dummies_of_the_label_in_a_table_are_refused_together(drop_first):
    classes = np.arange(40) % 4
    table = pd.get_dummies(pd.DataFrame({"noise": NOISE, "kind": classes}), columns=["kind"], drop_first=drop_first)
    with pytest.raises(Question, match="determines the label") as refusal:
        eigenwalk.as_graph(EDGES, labels=classes, features=table)
    assert refusal.value.answers[0] == {"columns": ["noise"]}
    for harmless in (table.iloc[:, :3], table.sample(frac=1, random_state=0, ignore_index=True)):
        assert eigenwalk.as_graph(EDGES, labels=classes, features=harmless).features.shape == harmless.shape


@pytest.mark.parametrize("form", [pd.Series, pd.DataFrame])
def test_an_index_from_0_is_not_joined_to_nodes_from_1(form):
    with pytest.raises(Question, match="Set `row_ids: 1`"):
        eigenwalk.as_graph(EDGES + 1, labels=form(CLASSES))
    assert (eigenwalk.as_graph(EDGES + 1, labels=form(CLASSES), row_ids=1).labels.first_class == CLASSES).all()


def test_a_column_that_may_hold_the_ids_is_not_passed_over_for_the_index():
    frame = NODES[["id", "noise"]].rename(columns={"id": "account"}).reset_index(drop=True)
    with pytest.raises(Question, match="Set `id_column: account`"):
        eigenwalk.as_graph(EDGES, features=frame)
    assert (eigenwalk.as_graph(EDGES, features=frame, id_column="account").features[:, 0] == NOISE).all()


@pytest.mark.parametrize("form", [np.asarray, np.ndarray.tolist, sparse.dok_array, sparse.coo_matrix, pd.DataFrame])
def test_a_matrix_of_indicators_in_any_form(form):
    labels = eigenwalk.as_graph(EDGES, labels=form(np.eye(4, dtype=int)[np.arange(40) % 4])).labels
    assert (labels.classes, labels.first_class.tolist()) == (list("0123"), [0, 1, 2, 3] * 10)


@pytest.mark.parametrize("missing", [None, []])
def test_rows_of_indicators_beside_a_node_without_labels(missing):
    labels = eigenwalk.as_graph(nx.path_graph(3), labels={0: [0, 0, 1], 1: missing, 2: [1, 0, 0]}).labels
    assert (labels.classes, labels.first_class.tolist()) == (["0", "2"], [1, -1, 0])


def test_other_matrices_are_not_taken_for_lists_of_labels():
    indicators = np.eye(2, dtype=int)[CLASSES]
    for given in (indicators.tolist(), 2 * indicators - 1):
        labels = eigenwalk.as_graph(EDGES, labels=given).labels
        assert (labels.membership.toarray() == indicators).all()
    for given in (0.8 * indicators + 0.1, sparse.csr_array(2 * indicators)):
        with pytest.raises(eigenwalk.InputError, match="only 0 and 1"):
            eigenwalk.as_graph(EDGES, labels=given)
    assert eigenwalk.as_graph(EDGES, labels=np.c_[CLASSES, CLASSES + 5]).labels.classes == list("0156")


@pytest.mark.parametrize(("values", "classes"), [([1, -1], ["1", "-1"]), ([0, 1, 1, -1], ["0", "1"])])
def test_minus_one_is_a_class_only_beside_plus_one(values, classes):
    assert eigenwalk.as_graph(EDGES, labels=np.resize(values, 40)).labels.classes == classes


@pytest.mark.parametrize("values", [NOISE, np.arange(40) // 2 * 37])
def test_measurements_are_no_classes(values):
    with pytest.raises(Question, match="measurements"):
        eigenwalk.as_graph(EDGES, labels=np.r_[values[:-2], 5000, 6000])
    assert eigenwalk.as_graph(EDGES, labels=values, as_classes=True).labels.labelled.all()


def test_classes_that_are_spelled_alike_are_named(from_files):
    graph = from_files(NODES.assign(is_fraud=np.resize(["yes", "no", "Yes"], 40)).to_csv(index=False))
    assert "'Yes', 'yes' look alike" in graph.labels.read_as


def test_a_word_that_may_name_ids_is_a_feature_where_its_values_repeat():
    words = pd.DataFrame(RANDOM.integers(0, 3, (40, 3)), columns=["paper", "gene", "test"])
    assert (eigenwalk.as_graph(EDGES, features=words).features == words.to_numpy()).all()


@pytest.mark.parametrize("width", [3, 300])
def test_named_columns_behind_those_that_pandas_has_numbered(from_files, save, width):
    values = RANDOM.integers(0, 2, (40, width))
    text = pd.DataFrame(values).assign(id=range(40), label=CLASSES)[::-1].to_csv(index=False)
    graph = from_files(text, column=None)
    assert (graph.features == values).all() and (graph.labels.first_class == CLASSES).all()
    by_row = save(pd.DataFrame(values).assign(kind=np.array(["a", "b"])[CLASSES]).to_csv(index=False), "rows.csv")
    assert (read_features(graph, by_row).values == values).all()


@pytest.mark.parametrize("form", [list, iter, np.array, lambda pairs: dict(pairs).items()])
def test_pairs_of_a_node_and_its_label(form):
    pairs = list(zip(NODES["id"], NODES["is_fraud"], strict=True))
    labels = eigenwalk.as_graph(nx.cycle_graph(40), labels=form(pairs)).labels
    assert (labels.classes, labels.first_class.tolist()) == (["0", "1"], CLASSES.tolist())


def test_the_views_of_a_networkx_graph_as_labels():
    club = nx.karate_club_graph()
    labels = eigenwalk.as_graph(club, labels=club.nodes(data="club")).labels
    assert [labels.classes[at] for at in labels.first_class] == [club.nodes[node]["club"] for node in range(34)]
    for view in (club.nodes, club.nodes(data=True)):
        with pytest.raises(eigenwalk.InputError, match="name of the node attribute"):
            eigenwalk.as_graph(club, labels=view)


def test_a_masked_value_is_missing():
    path, values = nx.path_graph(4), np.ma.masked_equal([0, 1, 9, 0], 9)
    assert eigenwalk.as_graph(path, labels=values).labels.first_class.tolist() == [0, 1, -1, 0]
    np.testing.assert_equal(eigenwalk.as_graph(path, targets=values).targets.values, [0, 1, np.nan, 0])
    with pytest.raises(eigenwalk.InputError, match="node '2' is not a finite number"):
        eigenwalk.as_graph(path, features=values)


def test_labels_that_are_arrays_of_no_dimension():
    labels = eigenwalk.as_graph(nx.cycle_graph(40), labels=list(map(np.asarray, CLASSES))).labels
    assert labels.first_class.tolist() == CLASSES.tolist()


def test_two_labels_for_each_node_are_no_pairs():
    labels = eigenwalk.as_graph(nx.path_graph(3), labels=[("a", "b"), ("b", "c"), ("c", "b")]).labels
    assert labels.membership.toarray().tolist() == [[1, 1, 0], [0, 1, 1], [0, 1, 1]]
