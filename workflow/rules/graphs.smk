# In:  the study's graph, label and point files, or a generator's parameters
# Out: downloads/, cache/graphs/, cache/labels/, cache/features/, cache/node_splits/, cache/splits/, cache/perturbed/


rule download_file:
    """Fetch a file once and check its checksum."""
    output:
        pipeline.path("downloads/{job}"),
    log:
        pipeline.path("logs/downloads/{job}.log"),
    threads: pipeline.threads
    resources:
        mem_mb=pipeline.memory_mb,
    run:
        pipeline.run(output, threads)


rule load_graph:
    """Read or generate a graph."""
    input:
        download=pipeline.output_of("download_file"),
    output:
        pipeline.path("cache/graphs/{job}"),
    log:
        pipeline.path("logs/graphs/{job}.log"),
    # A bad file should be refused, and a graph's size known, before long jobs start.
    priority: 3
    threads: pipeline.threads
    resources:
        mem_mb=pipeline.memory_mb,
    run:
        pipeline.run(output, threads)


rule load_labels:
    """Join labels to a graph by id."""
    input:
        graph=pipeline.output_of("load_graph"),
        download=pipeline.output_of("download_file"),
    output:
        pipeline.path("cache/labels/{job}"),
    log:
        pipeline.path("logs/labels/{job}.log"),
    threads: pipeline.threads
    resources:
        mem_mb=pipeline.memory_mb,
    run:
        pipeline.run(output, threads)


rule load_features:
    """Join features to a graph by id, and keep the labels out of them."""
    input:
        graph=pipeline.output_of("load_graph"),
        labels=pipeline.output_of("load_labels"),
        download=pipeline.output_of("download_file"),
    output:
        pipeline.path("cache/features/{job}"),
    log:
        pipeline.path("logs/features/{job}.log"),
    threads: pipeline.threads
    resources:
        mem_mb=pipeline.memory_mb,
    run:
        pipeline.run(output, threads)


rule split_nodes:
    """Choose the nodes whose labels are trained on, and those that are held out."""
    input:
        graph=pipeline.output_of("load_graph"),
        labels=pipeline.output_of("load_labels"),
    output:
        pipeline.path("cache/node_splits/{job}"),
    log:
        pipeline.path("logs/node_splits/{job}.log"),
    threads: pipeline.threads
    resources:
        mem_mb=pipeline.memory_mb,
    run:
        pipeline.run(output, threads)


rule split_edges:
    """Hold edges out, before any method sees the graph."""
    input:
        graph=pipeline.output_of("load_graph"),
    output:
        pipeline.path("cache/splits/{job}"),
    log:
        pipeline.path("logs/splits/{job}.log"),
    priority: 2
    threads: pipeline.threads
    resources:
        mem_mb=pipeline.memory_mb,
    run:
        pipeline.run(output, threads)


rule perturb_graph:
    """Remove and add random edges, in the whole graph or in a training graph."""
    input:
        graph=pipeline.output_of("load_graph", "split_edges"),
    output:
        pipeline.path("cache/perturbed/{job}"),
    log:
        pipeline.path("logs/perturbed/{job}.log"),
    threads: pipeline.threads
    resources:
        mem_mb=pipeline.memory_mb,
    run:
        pipeline.run(output, threads)
