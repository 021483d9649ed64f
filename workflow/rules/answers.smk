# In:  a graph, and every candidate's scores on it
# Out: cache/choices/, cache/winners/, cache/answers/, answers/


rule choose_winner:
    """Rank the methods and their settings by their validation scores."""
    input:
        scores=pipeline.output_of("score_method", "validate_method"),
    output:
        pipeline.path("cache/choices/{job}"),
    log:
        pipeline.path("logs/choices/{job}.log"),
    threads: pipeline.threads
    resources:
        mem_mb=pipeline.memory_mb,
    run:
        pipeline.run(output, threads)


rule fit_winner:
    """Take the winner's embedding of the whole graph, or make it if no task has."""
    input:
        choice=pipeline.output_of("choose_winner"),
        embeddings=pipeline.output_of("embed_graph", "train_word2vec"),
        graph=pipeline.output_of("load_graph"),
        features=pipeline.output_of("load_features"),
        walks=pipeline.output_of("sample_walks"),
    output:
        pipeline.path("cache/winners/{job}"),
    log:
        pipeline.path("logs/winners/{job}.log"),
    threads: pipeline.threads
    resources:
        mem_mb=pipeline.memory_mb,
    run:
        pipeline.run(output, threads)


rule find_answer:
    """Predict labels, clusters, links or neighbours with the method that won."""
    input:
        choice=pipeline.output_of("choose_winner"),
        graph=pipeline.output_of("load_graph"),
        labels=pipeline.output_of("load_labels"),
        features=pipeline.output_of("load_features"),
        scores=pipeline.output_of("score_method", "validate_method"),
        embedding=pipeline.output_of("fit_winner"),
    output:
        pipeline.path("cache/answers/{job}"),
    log:
        pipeline.path("logs/answers/{job}.log"),
    threads: pipeline.threads
    resources:
        mem_mb=pipeline.memory_mb,
    run:
        pipeline.run(output, threads)


rule write_answers:
    """Publish the answers and the winning vectors under plain names."""
    localrule: True
    input:
        answers=pipeline.needed_by("write_answers", "fit_winner", "find_answer"),
    output:
        pipeline.published_by("write_answers"),
    run:
        pipeline.run(output, threads)
