"""Every node's cluster."""

from collections.abc import Sequence

import numpy as np

from eigenwalk.core.answer import Answer, node_table
from eigenwalk.core.graph import Graph
from eigenwalk.core.outcome import Outcome


def predict_clusters(graph: Graph, scores: Sequence[Outcome]) -> Answer:
    """The first replicate's, which were found on the whole graph."""
    table = node_table(graph, np.arange(len(graph.nodes)), cluster=np.asarray(scores[0].clusters, np.int32))
    return Answer(table, ("isolated nodes are in cluster -1",) if graph.isolated.any() else ())
