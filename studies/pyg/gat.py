"""A graph attention network in PyTorch Geometric, as a method of a study."""

import torch
from torch.nn.functional import cross_entropy, normalize
from torch_geometric.nn import GAT
from torch_geometric.utils import from_scipy_sparse_matrix


def classify(graph, labels, train, valid, seed, dim=64, heads=8, epochs=200):
    torch.manual_seed(seed)
    torch.set_num_threads(1)  # PyTorch's sums depend on its threads.
    x = normalize(torch.tensor(graph.features.toarray(), dtype=torch.float32), p=1)
    edges, _ = from_scipy_sparse_matrix(graph.adjacency)
    y = torch.tensor(labels)  # -1 for every node that is in neither `train` nor `valid`.

    model = GAT(x.shape[1], dim, 2, int(y.max()) + 1, dropout=0.6, act="elu", heads=heads)
    optimizer = torch.optim.Adam(model.parameters(), lr=0.005, weight_decay=5e-4)
    lowest, best = float("inf"), None
    for _ in range(epochs):
        optimizer.zero_grad()
        cross_entropy(model.train()(x, edges)[train], y[train]).backward()
        optimizer.step()
        with torch.no_grad():
            scores = model.eval()(x, edges)
        if (loss := cross_entropy(scores[valid], y[valid])) < lowest:
            lowest, best = loss, scores
    return best
