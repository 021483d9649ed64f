# In:  cache/graphs/ or cache/splits/
# Out: cache/embeddings/, cache/walks/, cache/word2vec/
#
# The longest kinds of job have priority, so that short ones fill the cores at the end.


rule embed_graph:
    """Embed in one step: a spectral method, LINE, or a user's own method."""
    input:
        graph=pipeline.output_of("load_graph", "split_edges", "perturb_graph"),
        features=pipeline.output_of("load_features"),
    output:
        pipeline.path("cache/embeddings/{job}"),
    log:
        pipeline.path("logs/embeddings/{job}.log"),
    priority: 1
    threads: pipeline.threads
    resources:
        mem_mb=pipeline.memory_mb,
    run:
        pipeline.run(output, threads)


rule sample_walks:
    """Store walks, which all trainings with the same walk settings share."""
    input:
        graph=pipeline.output_of("load_graph", "split_edges", "perturb_graph"),
    output:
        pipeline.path("cache/walks/{job}"),
    log:
        pipeline.path("logs/walks/{job}.log"),
    priority: 2
    threads: pipeline.threads
    resources:
        mem_mb=pipeline.memory_mb,
    run:
        pipeline.run(output, threads)


rule train_word2vec:
    """Train skip-gram vectors on stored walks."""
    input:
        graph=pipeline.output_of("load_graph", "split_edges", "perturb_graph"),
        walks=pipeline.output_of("sample_walks"),
    output:
        pipeline.path("cache/word2vec/{job}"),
    log:
        pipeline.path("logs/word2vec/{job}.log"),
    priority: 2
    threads: pipeline.threads
    resources:
        mem_mb=pipeline.memory_mb,
    run:
        pipeline.run(output, threads)
