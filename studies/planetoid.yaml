# The splits of Yang, Cohen and Salakhutdinov (ICML 2016): 20 labels a class, 500 validation and 1,000 test nodes.
# With one label per node, micro-F1 is accuracy. docs/reproductions.md describes the files.
#
#   eigenwalk run studies/planetoid.yaml --data FOLDER
output: results/planetoid
replicates: 10 # The GCN's published accuracy is a mean over seeds.

graphs:
  cora:
    path: planetoid-cora/edges.tsv
    node_list: planetoid-cora/nodes.tsv
    labels: {path: planetoid-cora/nodes.tsv, column: label}
    node_split: {path: planetoid-cora/nodes.tsv, column: split}
    features: planetoid-cora/features.mtx
  citeseer:
    path: planetoid-citeseer/edges.tsv
    node_list: planetoid-citeseer/nodes.tsv
    labels: {path: planetoid-citeseer/nodes.tsv, column: label}
    node_split: {path: planetoid-citeseer/nodes.tsv, column: split}
    features: planetoid-citeseer/features.mtx
  pubmed:
    path: planetoid-pubmed/edges.tsv
    node_list: planetoid-pubmed/nodes.tsv
    labels: {path: planetoid-pubmed/nodes.tsv, column: label}
    node_split: {path: planetoid-pubmed/nodes.tsv, column: split}

methods:
  gcn: {dim: 16, weight_decay: 0.0005, epochs: 200, only: [cora, citeseer]}
  sgc: {hops: 2, only: [cora, citeseer]}
  features: {only: [cora, citeseer]}
  label_propagation: {}

tasks:
  classification: {}

figures: {kinds: [comparison]}

expected:
  - {graph: cora, method: gcn, task: classification, metric: micro_f1,
     value: 0.815, tolerance: 0.015, source: &gcn "Kipf and Welling 2017"}
  - {graph: citeseer, method: gcn, task: classification, metric: micro_f1,
     value: 0.703, tolerance: 0.015, source: *gcn}
  - {graph: cora, method: sgc, task: classification, metric: micro_f1,
     value: 0.81, tolerance: 0.02, source: &sgc "Wu et al. 2019, the authors' README"}
  - {graph: citeseer, method: sgc, task: classification, metric: micro_f1,
     value: 0.719, tolerance: 0.02, source: *sgc}
  - {graph: cora, method: label_propagation, task: classification, metric: micro_f1,
     value: 0.692, tolerance: 0.02, source: &dgl "the example of DGL"}
  - {graph: citeseer, method: label_propagation, task: classification, metric: micro_f1,
     value: 0.513, tolerance: 0.02, source: *dgl}
  - {graph: pubmed, method: label_propagation, task: classification, metric: micro_f1,
     value: 0.714, tolerance: 0.02, source: *dgl}
