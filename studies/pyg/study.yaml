# A GNN of your own against node2vec and a GCN. It needs `pip install torch torch_geometric`.
#
#   eigenwalk run studies/pyg/study.yaml --data FOLDER
replicates: 3
output: ../results/pyg

graphs:
  cora:
    path: planetoid-cora/edges.tsv
    labels: {path: planetoid-cora/nodes.tsv, column: label}
    node_split: {path: planetoid-cora/nodes.tsv, column: split}
    features: planetoid-cora/features.mtx

methods:
  gat: {function: "gat.py:classify", returns: class_scores}
  gcn: {}
  node2vec: {}

tasks:
  classification: {}
