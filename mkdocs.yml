# `make site` builds the manual into site/, which opens from disk and asks nothing of other hosts.
site_name: Eigenwalk
strict: true
validation:
  omitted_files: warn
  absolute_links: warn
  unrecognized_links: warn
  anchors: warn
exclude_docs: |
  *.py
  __pycache__/

nav:
  - Contents: index.md
  - Getting started:
      - tutorial.md
      - concepts.md
      - choosing.md
      - embeddings.md # Made from embeddings.ipynb.
  - Guides:
      - guides/compare.md
      - guides/cluster.md
      - guides/recommend.md
      - guides/rank.md
      - guides/slurm.md
      - guides/paper.md
      - python.md
  - Explanations:
      - spectral.md
      - walks.md
      - neural.md
      - baselines.md
      - statistics.md
  - Reference:
      - studies.md
      - reference.md
      - graphs.md
      - tasks.md
      - links.md
      - experiments.md
      - own-methods.md
      - answers.md
      - results.md
      - files.md
      - large-studies.md
      - api.md
      - glossary.md
  - Evidence:
      - reproductions.md
      - checks.md
      - performance.md
  - Project:
      - CHANGELOG.md
      - CONTRIBUTING.md
      - architecture.md

theme:
  name: material
  font: false
  features: [content.code.copy, navigation.footer, navigation.sections, toc.follow]
extra_css: [generator/style.css]
extra:
  polyfills: [generator/iframe-worker.js]

markdown_extensions:
  - tables
  - pymdownx.highlight
  - pymdownx.superfences
  - toc:
      permalink: true
      toc_depth: 4
      slugify: !!python/object/apply:pymdownx.slugs.slugify {kwds: {case: lower}} # GitHub's anchors.

hooks: [docs/generator/hooks.py]
plugins:
  - search
  - offline
  - mkdocstrings:
      handlers:
        python:
          paths: [src]
          options:
            docstring_style: numpy
            docstring_section_style: list
            docstring_options: {warn_missing_types: false}
            heading_level: 4
            members_order: source
            filters: # The members that are for users.
              - ^(edges|isolated|labelled|multilabel|first_class|moved|to_frame|neighbors)$
              - ^(winners|answer|predictions|embedding|fit|transform|[gs]et_params|get_feature_names_out)$
            show_bases: false
            show_labels: false
            show_root_toc_entry: false
            show_source: false
