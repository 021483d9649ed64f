"""Our rules among a Snakemake user's own."""

import re
import subprocess
import sys

import pytest

from eigenwalk.pipeline.plan.dag import make_plan
from eigenwalk.pipeline.plan.publications import plan_publications
from eigenwalk.study.config import load_study
from eigenwalk.wiring.location import PROFILES

STUDY = "graphs: {g: edges.tsv}\nmethods: {laplacian: {dim: 1}}\ntasks: {clustering: {k: 2}}"


def snakemake(here, *words, status=0):
    done = subprocess.run(
        [sys.executable, "-m", "snakemake", *words, "-c2"], cwd=here.folder, capture_output=True, text=True
    )
    assert done.returncode == status, done.stderr
    return done.stdout + done.stderr


@pytest.mark.parametrize("prefix", ["", "sub/"])
def test_another_workflow_imports_ours_as_a_module(here, prefix):
    here.study(STUDY).write("Snakefile", f"""
        from eigenwalk.wiring.location import SNAKEFILE

        module eigenwalk:
            snakefile: SNAKEFILE
            config: {{"study": "study.yaml"}}
            {f'prefix: "{prefix}"' if prefix else ""}

        use rule * from eigenwalk as eigenwalk_*

        rule count:
            default_target: True
            input: "{prefix}results/tables/scores.csv"
            output: "modularity.txt"
            shell: "grep ,modularity, {{input}} > {{output}}"
    """)  # fmt: skip
    if not prefix:
        here.run("--config", "tasks=")  # Its tables have no scores, and must not be taken for the study's.
    snakemake(here)
    assert float((here.folder / "modularity.txt").read_text().split(",")[5]) == pytest.approx(30 / 31 - 0.5)
    assert here.output.exists() != bool(prefix) and "Nothing to be done" in snakemake(here)


def test_a_rule_beside_ours_behaves_as_in_any_workflow(here):
    def run(word, status=0):
        here.write("Snakefile", f"""
            from eigenwalk.wiring.location import SNAKEFILE

            include: SNAKEFILE

            rule mine:
                input: "results/tables/scores.csv"
                output: "mine.txt"
                params: word="{word}"
                shell: "echo {{params.word}} > {{output}}; test {{params.word}} != bad"
        """)  # fmt: skip
        flags = ["--workflow-profile", PROFILES / "default", "--configfile", "study.yaml"]
        return snakemake(here, "mine", *flags, status=status)

    here.study(STUDY)
    said = run("first")
    assert "rule mine:" in said and "rule score_method:" not in said
    before = here.cached()
    run("second")
    assert (here.folder / "mine.txt").read_text() == "second\n" and here.made_since(before) == []
    said = run("bad", status=1)
    assert "Error in rule mine" in said and "What has finished" not in said


def test_snakemake_sees_finished_jobs_only_when_it_lists_them(here):
    here.study(STUDY).run()
    here.study(STUDY.replace("{k: 2}", "{k: [2, 3]}"))
    said = here.run("--dry-run")
    assert said.count("rule score_method:") == 1 and "cache/embeddings" not in said
    assert here.run("--dag").count('label = "score_method') == 2
    assert "rule score_method:" not in here.run("--dry-run", "--omit-from", "embed_graph")


def test_many_jobs_run_in_batches_unless_a_flag_addresses_single_ones(here):
    here.study(f"{STUDY}\nreplicates: 300")
    said = here.run("--dry-run", cores=2)
    assert "600 embed_graph" in said and said.count("rule embed_graph_batch:") == 8 and not here.output.exists()
    assert here.run("--dry-run", "--until", "embed_graph").count("rule embed_graph:") == 600


def test_snakemake_has_every_internal_that_we_use(here):
    here.write("Snakefile", """
        from eigenwalk.wiring.adapter import Snakemake

        onstart:
            print("lacking:", Snakemake(workflow).missing())
            settings, workflow.config_settings = workflow.config_settings, None
            print("then:", Snakemake(workflow).missing())
            workflow.config_settings = settings

        rule nothing:
            output: touch("done")
    """)  # fmt: skip
    said = snakemake(here)
    assert "lacking: []" in said and "'workflow.config_settings.config'" in said.partition("then:")[2]


def test_the_rules_name_every_input_of_every_job(here):
    here.write("study.yaml", """
        graphs:
          g: {path: edges.tsv, labels: labels.tsv}
          far: {url: "http://localhost/edges.tsv", sha256: SUM, labels: {url: "http://localhost/l.tsv", sha256: SUM}}
        methods: {laplacian: {dim: [2, 3]}, node2vec: {}, jaccard: {}, line: {tasks: link_prediction}}
        tasks: {clustering: {}, classification: {}, link_prediction: {}}
        answers: {labels: true, clusters: true, links: 2, neighbors: 2}
    """.replace("SUM", "a" * 64))  # fmt: skip
    blocks = re.findall(r"rule \w+:\n(?:    input: (.*)\n)?    output: ([^,\n]*)", here.run("--dry-run"))
    plan = make_plan(load_study(here.folder / "study.yaml"))
    needs = {path: job.needs for path, job in plan.jobs.items()}
    needs |= {each.job.path: each.needs for each in plan_publications(plan).values()}
    assert {output: set(filter(None, inputs.split(", "))) for inputs, output in blocks} == {
        f"results/{path}": {f"results/{each}" for each in inputs} for path, inputs in needs.items()
    }
