# Every method under its defaults, on seven public graphs: the scores of docs/choosing.md. About 6 CPU minutes.
#
#   eigenwalk run studies/choosing.yaml [--data FOLDER]
output: results/choosing
replicates: 3

graphs:
  football: {dataset: football}
  email: {dataset: email_eu_core}
  polblogs: {dataset: polblogs}
  cora: {dataset: cora}
  citeseer: {dataset: citeseer}
  airports: {dataset: usa_airports}
  ppi: {dataset: ppi}

methods:
  laplacian: {}
  bethe_hessian: {}
  adjacency: {}
  netmf: {}
  prone: {}
  fastrp: {}
  deepwalk: {}
  node2vec: {}
  line: {}
  roles: {}
  degree: {}
  random: {}
  leiden: {}
  infomap: {}
  label_propagation: {}
  gcn: {}
  resource_allocation: {}
  katz: {}

tasks:
  classification: {}
  clustering: {only: [football, email, polblogs, cora, citeseer, airports]}
  link_prediction: {non_edges: degree}

display: {digits: 2}
