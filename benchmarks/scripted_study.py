"""The study of against_scripts.py as one would script it, in the peers' environment.

scripted_study.py CORES REPLICATES GRAPH.mat ...    prints the scores as CSV
"""

import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
from gensim.models import Word2Vec
from joblib import Parallel, delayed
from scipy import sparse
from scipy.io import loadmat
from scipy.sparse.csgraph import connected_components
from scipy.sparse.linalg import eigsh
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import f1_score, roc_auc_score
from sklearn.multiclass import OneVsRestClassifier
from sklearn.preprocessing import normalize
from walk_peers import grape_graph

DIM = 128


def load(path):
    """The largest component, without weights or loops."""
    found = loadmat(path)
    adjacency = sparse.csr_matrix(found["network"]).sign().tolil()
    adjacency.setdiag(0)
    component = connected_components(adjacency)[1]
    kept = component == np.bincount(component).argmax()
    return adjacency.tocsr()[kept][:, kept], sparse.csr_matrix(found["group"])[kept].toarray() > 0


def skip_gram(adjacency, seed, **objective):
    """GRAPE's walks, and gensim in its fastest mode. Each process has one thread, which uses the cores best."""
    with TemporaryDirectory() as folder:
        walks = grape_graph(adjacency, Path(folder)).complete_walks(walk_length=80, iterations=10, random_state=seed)
        corpus = Path(folder, "walks.txt")
        pd.DataFrame(np.random.default_rng(seed).permutation(walks)).to_csv(corpus, sep=" ", header=False, index=False)
        settings = {"vector_size": DIM, "window": 10, "sg": 1, "sample": 0, "min_count": 1, "epochs": 1, "workers": 1}
        model = Word2Vec(corpus_file=str(corpus), seed=seed, **settings, **objective)
    vectors = np.zeros((adjacency.shape[0], DIM), np.float32)
    vectors[list(map(int, model.wv.index_to_key))] = model.wv.vectors
    return vectors


def laplacian(adjacency, seed):
    """The trivial eigenvector is projected out, since it is no single column if a split leaves several components."""
    roots = np.sqrt(adjacency.sum(axis=1).A1)
    scale, trivial = sparse.diags(1 / np.maximum(roots, 1)), roots / np.linalg.norm(roots)
    vectors = eigsh((scale @ adjacency @ scale).astype(np.float32), DIM + 1, which="LA", tol=1e-4)[1]
    return vectors - np.outer(trivial, trivial @ vectors)


METHODS = {
    "deepwalk": lambda adjacency, seed: skip_gram(adjacency, seed, hs=1, negative=0),
    "node2vec": lambda adjacency, seed: skip_gram(adjacency, seed, negative=5),
    "laplacian": laplacian,
}


def classification(adjacency, labels, embed, seed):
    rows, random, scores = normalize(embed(adjacency, seed)), np.random.default_rng(seed), []
    for _ in range(10):
        train, test = np.array_split(random.permutation(np.flatnonzero(labels.any(axis=1))), 2)
        model = OneVsRestClassifier(LogisticRegression(solver="liblinear")).fit(rows[train], labels[train])
        ranks = (-model.decision_function(rows[test])).argsort(axis=1).argsort(axis=1)
        scores.append(f1_score(labels[test], ranks < labels[test].sum(axis=1, keepdims=True), average="micro"))
    return "micro_f1", np.mean(scores)


def link_prediction(adjacency, labels, embed, seed):
    random = np.random.default_rng(seed)
    edges = random.permutation(np.column_stack(sparse.triu(adjacency).nonzero()))
    test, train = np.split(edges, [len(edges) // 4])
    seen = sparse.csr_matrix((np.ones(len(train)), train.T), adjacency.shape)
    rows = normalize(embed(seen + seen.T, seed))
    others = random.integers(adjacency.shape[0], size=(2 * len(test), 2))
    others = others[(adjacency[others[:, 0], others[:, 1]].A1 == 0) & (others[:, 0] != others[:, 1])][: len(test)]
    pairs = np.vstack([test, others])
    return "auc", roc_auc_score(np.arange(len(pairs)) < len(test), np.einsum("ij,ij->i", *rows[pairs.T]))


def cell(path, method, task, seed):
    return Path(path).parent.name, method, *task(*load(path), METHODS[method], seed)


if __name__ == "__main__":
    cores, replicates, *paths = sys.argv[1:]
    jobs = [
        delayed(cell)(path, method, task, seed)
        for method in METHODS
        for path in paths
        for task in (classification, link_prediction)
        for seed in range(int(replicates))
    ]
    print(pd.DataFrame(Parallel(int(cores))(jobs), columns=["graph", "method", "metric", "value"]).to_csv(index=False))
