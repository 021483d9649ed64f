import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import ShuffleSplit, cross_val_score

import eigenwalk
from eigenwalk.core.scaling import unit_rows


@pytest.fixture(scope="module")
def cora(public_data):
    labels = {"path": public_data / "cora/cora.content", "column": -1}
    return eigenwalk.read_graph(public_data / "cora/cora.cites", labels=labels)


@pytest.mark.parametrize(("regularize", "lowest", "highest"), [("auto", 0.76, 0.81), (0, 0.29, 0.35)])
def test_regularisation_rescues_the_laplacian_on_cora(cora, regularize, lowest, highest):
    rows = unit_rows(eigenwalk.embed(cora, "laplacian", dim=32, regularize=regularize).vectors)
    shuffled = np.random.default_rng(0).permutation(len(rows))
    accuracy = cross_val_score(LogisticRegression(), rows[shuffled], cora.labels.first_class[shuffled], cv=2).mean()
    assert lowest < accuracy < highest


def test_netmf_is_not_lost_among_the_components_of_citeseer(public_data):
    labels = {"path": public_data / "citeseer/citeseer.content.gz", "column": -1}
    graph = eigenwalk.read_graph(public_data / "citeseer/citeseer.cites", labels=labels)
    rows = unit_rows(eigenwalk.embed(graph, "netmf").vectors)
    shuffled = np.random.default_rng(0).permutation(np.flatnonzero(graph.labels.labelled))
    assert cross_val_score(LogisticRegression(), rows[shuffled], graph.labels.first_class[shuffled], cv=2).mean() > 0.58


@pytest.mark.parametrize("method", ["adjacency", "modularity", "laplacian", "bethe_hessian"])
def test_auto_serves_a_classifier_where_hubs_hide_the_groups(public_data, method):
    graph = eigenwalk.read_graph(public_data / "wikipedia-pos/POS.mat")
    rows, commonest = eigenwalk.embed(graph, method).vectors, graph.labels.membership.sum(axis=0).argmax()
    rows = unit_rows(rows / rows.std(axis=0))
    truth = graph.labels.membership.toarray()[:, commonest]
    assert (
        cross_val_score(LogisticRegression(), rows, truth, cv=ShuffleSplit(1, random_state=0), scoring="roc_auc") > 0.7
    )
