# In:  every cached file of the plan
# Out: tables/, manifest.json, cache/layouts/, figures/, report.html


rule write_tables:
    """Gather the scores, and what every job cost, into the result tables."""
    localrule: True
    input:
        graphs=pipeline.needed_by("write_tables", "download_file", "load_graph", "load_labels", "load_features"),
        splits=pipeline.needed_by("write_tables", "split_nodes", "split_edges", "perturb_graph"),
        embeddings=pipeline.needed_by("write_tables", "sample_walks", "embed_graph", "train_word2vec"),
        scores=pipeline.needed_by("write_tables", "score_method", "validate_method"),
        answers=pipeline.needed_by("write_tables", "choose_winner", "fit_winner", "find_answer"),
        layouts=pipeline.needed_by("write_tables", "lay_out"),
    output:
        pipeline.published_by("write_tables"),
    run:
        pipeline.run(output, threads)


rule write_paper_tables:
    """Compare the methods in LaTeX and Markdown, and describe the study with its references."""
    localrule: True
    input:
        tables=pipeline.needed_by("write_paper_tables", "write_tables"),
    output:
        pipeline.published_by("write_paper_tables"),
    run:
        pipeline.run(output, threads)


rule lay_out:
    """Place the nodes for a picture or for the report's map once, however often those are restyled."""
    input:
        graph=pipeline.output_of("load_graph"),
        embeddings=pipeline.output_of("embed_graph", "train_word2vec"),
        scores=pipeline.output_of("score_method", "validate_method"),
        choice=pipeline.output_of("choose_winner"),
        labels=pipeline.output_of("load_labels"),
        answers=pipeline.output_of("fit_winner", "find_answer"),
    output:
        pipeline.path("cache/layouts/{job}"),
    log:
        pipeline.path("logs/layouts/{job}.log"),
    threads: pipeline.threads
    resources:
        mem_mb=pipeline.memory_mb,
    run:
        pipeline.run(output, threads)


rule draw_figures:
    """Draw the figures that the study's `figures` section asks for."""
    localrule: True
    input:
        tables=pipeline.needed_by("draw_figures", "write_tables"),
        graphs=pipeline.needed_by("draw_figures", "load_graph", "load_labels"),
        embeddings=pipeline.needed_by("draw_figures", "embed_graph", "train_word2vec"),
        scores=pipeline.needed_by("draw_figures", "score_method", "validate_method"),
        layouts=pipeline.needed_by("draw_figures", "lay_out"),
    output:
        pipeline.published_by("draw_figures"),
    threads: lambda wildcards: pipeline.drawing_threads
    run:
        pipeline.run(output, threads)


rule write_report:
    """Put the tables, figures, maps and answers on one page that works offline."""
    localrule: True
    input:
        tables=pipeline.needed_by("write_report", "write_tables"),
        figures=pipeline.needed_by("write_report", "draw_figures"),
        answers=pipeline.needed_by("write_report", "write_answers"),
        maps=pipeline.needed_by("write_report", "lay_out"),
    output:
        pipeline.published_by("write_report"),
    run:
        pipeline.run(output, threads)
