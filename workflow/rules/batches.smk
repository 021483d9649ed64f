# On a cluster, and in a slice, the jobs of each rule run in batches: one Snakemake job, and one submission, for many.
# In:  cache/batches/RUN/RULE/N.jobs, the batch's jobs
# Out: their cached files, and a marker that later batches wait for

from functools import partial

from eigenwalk.pipeline.steps import FOLDERS
from eigenwalk.wiring.batching import BATCHES, run_batch

# A compute node has no study, and learns the output folder from the path.
batches = f"{{output,.*}}{BATCHES}/{{run,{pipeline.run_id}}}"

for packed in FOLDERS:

    rule:
        name:
            f"{packed}_batch"
        # Compute nodes may have no network, and a choice takes less time than a submission.
        localrule: packed in ("download_file", "choose_winner")
        input:
            partial(pipeline.batch_inputs, packed),
        output:
            local(f"{batches}/{packed}/{{number}}.done"),
        threads: pipeline.batch_resource(packed, "threads")
        resources:
            mem_mb=pipeline.batch_resource(packed, "mem_mb"),
            runtime=pipeline.batch_resource(packed, "runtime"),
            attempt=lambda wildcards, attempt: attempt,
        run:
            run_batch(output[0], threads, resources.attempt, pipeline.pool)


rule check_batches:
    """Fail if any job did. The batches themselves carry on past a failure."""
    localrule: True
    input:
        pipeline.all_batches,
    output:
        local(f"{batches}/checked"),
    run:
        pipeline.check_batches(output)
