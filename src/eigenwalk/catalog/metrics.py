"""The metrics of each task. The first one that has scores is the task's headline."""

from eigenwalk.catalog.declarations import Metric

CLUSTERING = (
    Metric(
        "ami",
        "AMI",
        low=-1,
        meaning="Adjusted mutual information says how much the clusters reveal about the labels, and is 1 at best.",
        chance="0",
    ),
    Metric(
        "nmi",
        "NMI",
        caveat="NMI rises with the number of clusters, even by chance.",
        meaning="Normalised mutual information is AMI without its correction for chance.",
        chance="above 0, and more with more clusters",
    ),
    Metric(
        "ari",
        "ARI",
        low=-1,
        meaning="The adjusted Rand index says how well clusters and labels agree on which pairs belong together.",
        chance="0",
    ),
    Metric(
        "purity",
        "purity",
        meaning="Purity is the share of nodes that are in their cluster's largest class.",
        chance="at least the share of the largest class",
    ),
    Metric(
        "ecs",
        "chance-adjusted ECS",
        low=-1,
        meaning="Element-centric similarity says how much the average node's cluster overlaps its class.",
        chance="about 0",
    ),
    Metric(
        "normalized_cut",
        "normalised cut",
        high=None,
        higher_is_better=False,
        in_sample=True,
        meaning="The normalised cut adds up each cluster's share of edges that leave it, so lower is better.",
        chance="one less than the number of clusters",
    ),
    Metric(
        "held_out_modularity",
        "held-out modularity",
        low=-1,
        meaning="Held-out modularity is the share of unseen edges that lie within clusters, less the expected share.",
        chance="0",
    ),
    Metric(
        "modularity",
        "modularity",
        low=-1,
        in_sample=True,
        caveat="Modularity is above zero even for clusters of a random graph.",
        meaning="Modularity is the share of edges that lie within clusters, less the expected share.",
        chance="0 for random clusters, but up to 0.4 for clusters that are fitted to a sparse random graph",
    ),
    Metric(
        "silhouette",
        "silhouette",
        low=-1,
        in_sample=True,
        caveat="Each method's silhouette is measured in its own embedding space.",
        meaning="The silhouette says how much closer a node's vector is to its own cluster than to the next one.",
        chance="about 0 for random clusters, and more for clusters that are fitted to noise",
    ),
)
CLASSIFICATION = (
    Metric(
        "micro_f1",
        "micro-F1",
        meaning="Micro-F1 pools all predictions, and with one label per node is the share that is right.",
        chance="about the share of the largest class, or less",
    ),
    Metric(
        "macro_f1",
        "macro-F1",
        meaning="Macro-F1 averages the F1 scores of the classes, so that a small class counts as much as a large one.",
        chance="at most about 1 over the number of classes, with one label per node",
    ),
)
LINK_PREDICTION = (
    Metric(
        "auc",
        "AUC",
        meaning="The area under the ROC curve is the probability that a held-out edge outranks a non-edge.",
        chance="0.5",
    ),
    Metric(
        "average_precision",
        "average precision",
        meaning="Average precision is the mean share of edges among the pairs that rank as high as a held-out edge.",
        chance="the share of edges among the ranked pairs, so 0.5 against as many non-edges",
    ),
    Metric(
        "mrr",
        "MRR",
        meaning="The mean reciprocal rank averages 1 over a held-out edge's rank among the non-edges.",
        chance="about ln(n) / n, against n non-edges",
    ),
    Metric(
        "hits",
        "hits",
        at="top",
        meaning="Hits@k is the share of held-out edges that rank in the top k among the non-edges.",
        chance="about k / n, against n non-edges",
    ),
    Metric(
        "recall",
        "recall",
        at="top",
        meaning="Recall@k is the share of a node's held-out edges that are among its top k suggestions.",
        chance="k / n, among n candidates",
    ),
    Metric(
        "ndcg",
        "NDCG",
        at="top",
        leads=True,
        meaning="Normalised discounted cumulative gain rewards held-out edges near the top of a node's suggestions.",
        chance="near 0",
    ),
)
REGRESSION = (
    Metric(
        "r2",
        "R²",
        low=None,
        meaning="R² is the share of the targets' variance that the predictions explain.",
        chance="0 or below",
    ),
    Metric(
        "mae",
        "mean absolute error",
        high=None,
        higher_is_better=False,
        meaning="The mean absolute error is the mean distance from prediction to target, so lower is better.",
        chance="about the targets' mean distance from their mean",
    ),
)
PRIORITIZATION = (
    Metric(
        "average_precision",
        "average precision",
        meaning="Average precision is the mean share of positives among the nodes that rank as high as a held-out one.",
        chance="about the share of held-out positives among the ranked nodes",
    ),
    Metric(
        "auc",
        "AUC",
        meaning="The area under the ROC curve is the probability that a held-out positive outranks an unlisted node.",
        chance="0.5",
    ),
)
STABILITY = (
    Metric(
        "neighbor_overlap",
        "neighbour overlap",
        meaning="Neighbour overlap is the share of a node's k nearest neighbours on which two seeds agree.",
        chance="k / n, among n nodes",
    ),
    Metric(
        "aligned_cosine",
        "aligned cosine",
        low=-1,
        caveat="With many dimensions and few nodes, embeddings can align by chance.",
        meaning="The aligned cosine compares a node's vectors from two seeds, after the best rotation.",
        chance="near 0 if there are far more nodes than dimensions",
    ),
)
