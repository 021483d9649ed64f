# On a cluster, in a slice and in a large run, the jobs of each rule run in batches: one Snakemake job for many.
# In:  the batch's jobs, which a compute node reads from cache/batches/RUN/RULE/N.jobs
# Out: their cached files, and a marker that later batches wait for

from functools import partial

from eigenwalk.pipeline.steps import FOLDERS
from eigenwalk.wiring.batching import BATCHES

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
            pipeline.run_batch(output, threads, resources.attempt)


rule check_batches:
    """Fail if any job did. The batches themselves carry on past a failure."""
    localrule: True
    input:
        pipeline.all_batches,
    output:
        local(f"{batches}/checked"),
    run:
        pipeline.check_batches(output)
