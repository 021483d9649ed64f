# The demo: `make run`. Copy it, or start from your own graph with `eigenwalk init edges.csv`.
seed: 0
replicates: 3
output: results
display: {title: The Laplacian against node2vec}

graphs:
  karate: {builtin: karate}
  planted: {generate: planted_partition, nodes: 600, groups: 3, degree: 8, mu: [0.2, 0.4, 0.6]}

methods: # a list is a sweep
  laplacian: {dim: [2, 16]}
  node2vec: {dim: 16, walks: 10, length: 40, window: 5, q: [0.5, 2]}

tasks:
  clustering: {}
  classification: {train_fraction: 0.5}
  link_prediction: {}
