graphs:
  mine: {path: edges.csv, labels: labels.csv}
methods:
  laplacian: {dim: [2, 64]}
  node2vec: {dim: 4, walks: 2, length: 10, keep_context: true}
tasks: {clustering: {}, classification: {splits: 2}, link_prediction: {non_edges: uniform}}
figures: false
