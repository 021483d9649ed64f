# The classic tour of Zachary's karate club: spectral scatter plots, DeepWalk under UMAP,
# k-means with k chosen by silhouette, and the network coloured by cluster.
#
#   eigenwalk run studies/karate.yaml
output: results/karate

graphs:
  karate: {builtin: karate}

methods:
  adjacency: {dim: 2} # The first axis is eigenvector centrality. The second one's sign is the faction.
  laplacian: {dim: 2, variant: unnormalized, regularize: 0} # The first axis is the Fiedler vector.
  deepwalk: {dim: 32, walks: 10, length: 50, window: 3}

tasks:
  clustering: {k: silhouette}

figures:
  kinds: [embedding, silhouette, network, matrix]
