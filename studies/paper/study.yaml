# The experiments of a paper on a new method: a main table at equal budgets, an ablation, robustness and scaling.
#
#   eigenwalk run studies/paper/study.yaml
#   cd studies/paper && pdflatex paper && bibtex paper && pdflatex paper && pdflatex paper
#   eigenwalk verify study.yaml
replicates: 5
search: {trials: 8}

graphs:
  small: &small {generate: planted_partition, nodes: 500, groups: 4, degree: 10, mu: 0.4}
  medium: {<<: *small, nodes: 1500}
  large: {<<: *small, nodes: 4500}
  damaged: {<<: *small, remove_edges: [0, 0.2, 0.4, 0.6]}

methods:
  diffusion:
    function: diffusion.py:embed
    dim: [32, 64, 128]
    hops: {integer: [1, 8]}
    restart: {log_uniform: [0.01, 0.5]}
  laplacian: {dim: [2, 4, 8, 16, 32]}
  fastrp: {dim: [32, 64, 128]}
  gcn: {dim: 16, only: [small, medium, large]}
  variants: {function: diffusion.py:embed, hops: [0, 2, 4, 8], search: false, only: [small, medium, large]}

tasks:
  classification: {train_fraction: 0.1, splits: 2, by_degree: true}

tables:
  main:
    graphs: [small, medium, large]
    methods: [diffusion, laplacian, fastrp, gcn]
  ablation:
    methods: variants
    rows: hops
    spread: sd
    caption: {latex: 'Micro-F1 by the number of hops $h$ (mean $\pm$ standard deviation).'}
    label: tab:hops

display:
  names:
    diffusion: {latex: '$\alpha$-\textsc{Diffusion}', text: α-Diffusion}
    variants: {latex: '$\alpha$-\textsc{Diffusion}', text: α-Diffusion variants}
    laplacian: Laplacian
    fastrp: FastRP
    gcn: GCN

figures: {kinds: [sweep, trials, degree, scaling], methods: [diffusion, laplacian, fastrp, gcn]}
