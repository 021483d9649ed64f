# Do the declared search spaces do harm? Each method is searched, and also runs with its defaults as NAME_default.
# After the run, `python studies/search.py` sets the two side by side.
#
#   eigenwalk run studies/search.yaml [--data FOLDER]
output: results/search
replicates: 3
search: {trials: 20}

graphs:
  football: {dataset: football}
  polblogs: {dataset: polblogs}
  email: {dataset: email_eu_core}
  airports: {dataset: usa_airports}
  cora: {dataset: cora}
  citeseer: {dataset: citeseer}
  ppi: {dataset: ppi}
  wikipedia: {dataset: wikipedia}
  blogcatalog: {dataset: blogcatalog}

methods:
  adjacency: {}
  adjacency_default: {method: adjacency, search: false}
  modularity: {}
  modularity_default: {method: modularity, search: false}
  laplacian: {}
  laplacian_default: {method: laplacian, search: false}
  bethe_hessian: {}
  bethe_hessian_default: {method: bethe_hessian, search: false}
  non_backtracking: {}
  non_backtracking_default: {method: non_backtracking, search: false}
  netmf: {}
  netmf_default: {method: netmf, search: false}
  prone: {}
  prone_default: {method: prone, search: false}
  hope: {}
  hope_default: {method: hope, search: false}
  fastrp: {}
  fastrp_default: {method: fastrp, search: false}
  roles: {}
  roles_default: {method: roles, search: false}
  deepwalk: {}
  deepwalk_default: {method: deepwalk, search: false}
  node2vec: {}
  node2vec_default: {method: node2vec, search: false}
  line: {}
  line_default: {method: line, search: false}
  label_propagation: {}
  label_propagation_default: {method: label_propagation, search: false}
  leiden: {}
  leiden_default: {method: leiden, search: false}

tasks:
  classification: {splits: 3}
  clustering: {only: [football, polblogs, email, airports, cora, citeseer]}

figures: false
