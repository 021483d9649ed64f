# In:  a graph, its labels and split, and an embedding (a baseline needs none)
# Out: cache/scores/, cache/validated/


rule score_method:
    """Score one method on one setting of one task."""
    input:
        graph=pipeline.output_of("load_graph"),
        labels=pipeline.output_of("load_labels"),
        features=pipeline.output_of("load_features"),
        split=pipeline.output_of("split_nodes", "split_edges"),
        embeddings=pipeline.output_of("embed_graph", "train_word2vec"),
    output:
        pipeline.path("cache/scores/{job}"),
    log:
        pipeline.path("logs/scores/{job}.log"),
    threads: pipeline.threads
    resources:
        mem_mb=pipeline.memory_mb,
    run:
        pipeline.run(output, threads)


rule validate_method:
    """Fit a user's classifier once more without the validation labels, so that they can judge it."""
    input:
        graph=pipeline.output_of("load_graph"),
        labels=pipeline.output_of("load_labels"),
        features=pipeline.output_of("load_features"),
        split=pipeline.output_of("split_nodes"),
        scores=pipeline.output_of("score_method"),
    output:
        pipeline.path("cache/validated/{job}"),
    log:
        pipeline.path("logs/validated/{job}.log"),
    threads: pipeline.threads
    resources:
        mem_mb=pipeline.memory_mb,
    run:
        pipeline.run(output, threads)
