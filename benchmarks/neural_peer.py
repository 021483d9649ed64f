"""Times PyTorch Geometric's GCN on one thread, in its own environment. Imports and loading are not counted.

neural.py starts this as: neural_peer.py FOLDER SETTINGS
"""

import itertools
import json
import sys
import time
import warnings
from functools import partial
from pathlib import Path

import numpy as np
import torch
from scipy import sparse
from torch.nn import functional
from torch_geometric.nn import GCNConv

TRIAL_EPOCHS = 10


class Bags(torch.nn.Module):
    """The product of sparse features with a matrix, as weighted sums of its rows."""

    def __init__(self, linear):
        super().__init__()
        self.weight = torch.nn.Parameter(linear.weight.detach().T.contiguous())

    def forward(self, rows):
        offsets, columns, values = rows.crow_indices()[:-1], rows.col_indices(), rows.values()
        return functional.embedding_bag(columns, self.weight, offsets, mode="sum", per_sample_weights=values)


def drop(values, rate):
    """On a CPU this is faster than torch's own dropout."""
    return values * torch.rand_like(values).ge_(rate).div_(1 - rate)


def feature_forms(features):
    """The values that dropout acts on, and by name the ways to make the first layer's input from them."""
    if isinstance(features, np.ndarray):
        return torch.from_numpy(features), {"dense": lambda values: values}
    offsets, columns = (torch.from_numpy(each.astype(np.int32)) for each in (features.indptr, features.indices))
    places = torch.from_numpy(np.array(features.tocoo().coords, np.int64))
    as_csr = partial(torch.sparse_csr_tensor, offsets, columns, size=features.shape)
    return torch.from_numpy(features.data.astype(np.float32)), {
        "CSR": as_csr,
        "COO": lambda values: torch.sparse_coo_tensor(places, values, features.shape, is_coalesced=True),
        "embedding_bag": as_csr,
    }


def edge_forms(adjacency):
    pairs = torch.from_numpy(np.array(adjacency.tocoo().coords, np.int64))
    matrix = torch.sparse_coo_tensor(pairs, torch.ones(adjacency.nnz), adjacency.shape).to_sparse_csr()
    return {"edge_index": pairs, "CSR": matrix}


def train(values, make_input, edges, data, seed, *, in_bags, dim, dropout, learning_rate, weight_decay, epochs):
    """Each node's class at the best epoch, by Eigenwalk's rule."""
    torch.manual_seed(seed)
    labels, train, valid = (torch.from_numpy(data[name]) for name in ("labels", "train", "valid"))
    classes, plain = int(labels.max()) + 1, make_input(values)
    first, second = GCNConv(int(data["columns"]), dim, cached=True), GCNConv(dim, classes, cached=True)
    if in_bags:
        first.lin = Bags(first.lin)
    members = torch.bincount(labels[train], minlength=classes) + 0.5
    second.bias.data = torch.log(members / members.mean())
    groups = [
        {"params": [first.lin.weight, second.lin.weight], "weight_decay": weight_decay},
        {"params": [first.bias, second.bias]},
    ]
    optimizer = torch.optim.Adam(groups, lr=learning_rate, fused=True)
    truth, best = functional.one_hot(labels[valid], classes), np.inf
    for _ in range(epochs):
        optimizer.zero_grad()
        hidden = first(make_input(drop(values, dropout)), edges).relu()
        logits = second(drop(hidden, dropout), edges)
        functional.cross_entropy(logits[train], labels[train]).backward()
        optimizer.step()
        with torch.no_grad():
            logits = second(first(plain, edges).relu(), edges)
            held_out = logits[valid]
            errors = (held_out.argmax(dim=1) != labels[valid]).sum()
            loss = float((held_out.softmax(dim=1) - truth).square().sum() / len(valid) + errors / 30)
        if loss < best:
            best, chosen = loss, logits
    return chosen.argmax(dim=1).numpy()


def main(folder, seeds, **settings):
    data = dict(np.load(folder / "nodes.npz"))
    features = data["features"] if "features" in data else sparse.load_npz(folder / "features.npz")
    data["columns"] = features.shape[1]
    values, inputs = feature_forms(features)
    edges = edge_forms(sparse.load_npz(folder / "graph.npz"))

    def timed(form, seed=0, **changes):
        changes["in_bags"] = form[0] == "embedding_bag"
        began = time.process_time()
        predicted = train(values, inputs[form[0]], edges[form[1]], data, seed, **settings | changes)
        return time.process_time() - began, predicted

    # Which layouts are fastest depends on the graph, so all are tried. The first trial of each also warms it up.
    forms = itertools.product(inputs, edges)
    fastest = min(forms, key=lambda form: min(timed(form, epochs=TRIAL_EPOCHS)[0] for _ in range(2)))
    seconds, predicted = zip(*(timed(fastest, seed) for seed in range(seeds)), strict=True)
    np.savez(folder / "result.npz", seconds=seconds, predicted=predicted, form=", ".join(fastest))


if __name__ == "__main__":
    warnings.filterwarnings("ignore", message="Sparse")
    torch.set_num_threads(1)
    # Weights that decay to nothing would otherwise slow it down.
    torch.set_flush_denormal(True)
    main(Path(sys.argv[1]), **json.loads(sys.argv[2]))
