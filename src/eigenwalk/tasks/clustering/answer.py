"""Every node's cluster."""

from collections.abc import Sequence

import numpy as np

from eigenwalk.core.answer import Answer, node_table
from eigenwalk.core.graph import Graph
from eigenwalk.core.outcome import Outcome


def predict_clusters(graph: Graph, scores: Sequence[Outcome]) -> Answer:
    """The clusters that the first replicate found on the whole graph.

    If held-out edges chose k, the replicates may disagree on it, and the one with the median k is taken instead.
    """
    found = scores[0]
    if found.protocol.get("k") == "held_out":
        found = sorted(scores, key=lambda each: each.details["chosen_k"])[(len(scores) - 1) // 2]
    table = node_table(graph, np.arange(len(graph.nodes)), cluster=np.asarray(found.clusters, np.int32))
    return Answer(table, ("isolated nodes are in cluster -1",) if graph.isolated.any() else ())
