import csv
import json
import os
import re
import shutil
from pathlib import Path

import numpy as np
import pytest
import yaml
from PIL import Image
from report.made_up import ODD_NAMES, eigenwalk

from eigenwalk.core.errors import InputError
from eigenwalk.pipeline.plan.dag import make_plan
from eigenwalk.pipeline.plan.parts import Slice
from eigenwalk.pipeline.runtime.finish import publish_finished
from eigenwalk.pipeline.runtime.ownership import claim_output
from eigenwalk.pipeline.runtime.pool import WorkerPool
from eigenwalk.pipeline.store.results import open_layout
from eigenwalk.study.config import build_study, load_study

STUDIES = Path(__file__).parents[2] / "studies"
KARATE = {"karate": {"builtin": "karate"}}

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def pool():
    """One warm worker for all these studies. Starting Snakemake and a worker costs more than any of them."""
    yield (pool := WorkerPool(Path()))
    pool.close()


@pytest.fixture
def publish(pool, tmp_path):
    """Runs a study's jobs that are due, unless told not to, and then does what `eigenwalk tables` does."""

    def publish(study, run=True):
        (tmp_path / "study.yaml").write_text(json.dumps(study, ensure_ascii=False), "utf-8")
        plan = make_plan(load_study(tmp_path / "study.yaml"))
        pool.output = plan.study.output
        claim_output(pool.output, plan.study.file)
        for path, job in plan.jobs.items() if run else ():
            if not (pool.output / path).exists():
                assert (ending := pool.run(job, 1)).status == "done", ending.message
        publish_finished(plan, pool, 1)

    return publish


def published(results):
    """Every published file's bytes, without the costs."""
    files = [*results.glob("tables/*"), *results.glob("figures/*"), results / "report.html"]
    found = {
        path.relative_to(results).as_posix(): path.read_bytes()
        for path in files
        if path.stem not in ("costs", "runtime", "scaling")
    }
    timed = rb'(?s)<section id="costs">.*?</section>'
    return found | {"report.html": re.sub(timed, b"", found["report.html"])}


def figures(results):
    return json.loads((results / "figures/captions.json").read_text("utf-8"))["figures"]


def numbers(results, pattern):
    (path,) = results.glob(f"figures/{pattern}.csv")
    return list(csv.DictReader(path.read_text("utf-8").splitlines()))


def test_every_figure_comes_three_ways_and_a_skipped_first_setting_gives_way(odd_study):
    results = odd_study[0] / "results"
    drawn = figures(results)
    assert {each["kind"] for each in drawn} == {
        "comparison",
        "sweep",
        "scaling",
        "embedding",
        "network",
        "silhouette",
        "spectrum",
        "matrix",
    }
    expected = {f"{each['name']}.{suffix}" for each in drawn for suffix in ("pdf", "png", "csv")}
    assert {path.name for path in results.glob("figures/*")} == expected | {"captions.json"}
    assert len(expected) == 3 * len(drawn)
    assert {row["node"] for row in numbers(results, "embedding-1-1-a-*")} >= {"'=1+1", ODD_NAMES[0], "東京"}
    assert not any(b"/Type3" in path.read_bytes() for path in results.glob("figures/*.pdf"))


def test_another_run_on_more_cores_gives_the_same_bytes(odd_study, tmp_path):
    folder, study = odd_study
    shutil.copy(folder / "ring.tsv", tmp_path)
    (tmp_path / "matplotlibrc").write_text("axes.facecolor: red\nsavefig.dpi: 10\n")
    eigenwalk(tmp_path, study, "--cores", "2")
    assert published(tmp_path / "results") == published(folder / "results")


def test_only_figures_that_changed_or_were_deleted_are_drawn_again(tmp_path, publish):
    def drawn_by(study, run=True):
        """A figure's record is written when it is rendered."""
        for record in results.glob("cache/published/drawn/*"):
            os.utime(record, (0, 0))
        publish(study, run)
        return {record.stem for record in results.glob("cache/published/drawn/*") if record.stat().st_mtime}

    results = tmp_path / "results"
    study = {"graphs": KARATE, "methods": {"laplacian": {"dim": 2}}, "tasks": {"clustering": {"k": 2}}}
    study["figures"] = {"kinds": ["comparison", "embedding", "matrix"], "dpi": 100}
    assert len(drawn_by(study)) == 3
    before, log = published(results), next(results.glob("logs/published/write_tables-*"))
    written = log.stat().st_mtime_ns
    (results / "figures/embedding-karate-laplacian.pdf").unlink()
    assert drawn_by(study, run=False) == {"embedding-karate-laplacian"}
    assert published(results) == before and log.stat().st_mtime_ns == written

    study["methods"]["random"] = {"dim": 2}
    assert drawn_by(study) == {"comparison-clustering-ami", "embedding-karate-random"}
    study["display"] = {"names": {"random": "Chance"}}  # It changes a title, and no number.
    assert drawn_by(study, run=False) == {"comparison-clustering-ami", "embedding-karate-random"}
    reused = published(results)
    shutil.rmtree(results / "figures")
    assert len(drawn_by(study, run=False)) == 4 and published(results) == reused


def test_restyling_computes_nothing_and_spares_a_users_files(odd_study, tmp_path, publish):
    folder, study = odd_study
    shutil.copytree(folder, tmp_path, dirs_exist_ok=True)
    results = tmp_path / "results"
    (results / "figures/mine.png").write_text("mine")
    cached = {path: path.stat().st_mtime_ns for path in results.glob("cache/*/*/*.parquet")}
    assert "Nothing to be done" in eigenwalk(tmp_path, study)

    eigenwalk(tmp_path, study | {"figures": {"kinds": "network", "limit": 1, "width": 5, "font": "serif", "dpi": 100}})
    (only,) = figures(results)
    with Image.open(results / f"figures/{only['name']}.png") as image:
        assert image.width == 500
    assert len(list(results.glob("figures/*"))) == 5

    publish(study | {"figures": False})
    assert [path.name for path in results.glob("figures/*")] == ["mine.png"]
    assert "<img" not in (results / "report.html").read_text("utf-8")
    assert {path: path.stat().st_mtime_ns for path in results.glob("cache/*/*/*.parquet")} == cached


def test_snakemakes_own_report_lists_the_figures_and_tables(odd_study, tmp_path):
    folder, study = odd_study
    printed = eigenwalk(folder, study, "--report", str(tmp_path / "x.html"))
    page = (tmp_path / "x.html").read_text("utf-8")
    assert all(f"{each['name']}.png" in page for each in figures(folder / "results"))
    assert "clustering-nmi.tex" in page
    assert "Missing metadata" not in printed


@pytest.mark.parametrize(
    ("run", "settings", "said", "kinds"),
    [
        (False, {"methods": {"laplacian": {"dim": [2, 3]}}}, "not run yet", set()),
        (True, {"methods": {"laplacian": {"dim": 99}}}, "dim 99 is too large", {"network"}),
        (
            True,
            {"methods": {"laplacian": {"dim": [2, 99]}}, "tasks": {}},
            "dim 99 is too large",
            {"network", "embedding"},
        ),
        (True, {"methods": {"jaccard": {}}, "tasks": {"link_prediction": {}}}, "nothing to compare", {"network"}),
    ],
    ids=["nothing run", "all skipped", "no tasks", "one baseline"],
)
def test_studies_with_little_to_show_get_a_report(tmp_path, publish, run, settings, said, kinds):
    chosen = {"kinds": ["network", "embedding", "heatmap", "silhouette", "points"], "dpi": 50}
    publish({"graphs": KARATE, "figures": chosen} | settings, run)
    assert said in (tmp_path / "results/report.html").read_text("utf-8")
    assert {each["kind"] for each in figures(tmp_path / "results")} == kinds


def test_a_failed_job_leaves_a_report_of_the_rest(tmp_path):
    (tmp_path / "broken.py").write_text("def embed(*arguments, **settings):\n    raise RuntimeError('no')\n")
    methods = {"broken": {"function": "broken:embed"}, "laplacian": {"dim": 2}}
    study = {"graphs": KARATE, "methods": methods, "tasks": {"clustering": {}}, "figures": {"kinds": "embedding"}}
    eigenwalk(tmp_path, study, "--cores", "1", fails=True)
    page = (tmp_path / "results/report.html").read_text("utf-8")
    assert "This study is incomplete" in page
    assert "RuntimeError: no" in page and "We use one embedding method: Laplacian eigenmaps" in page
    assert [each["name"] for each in figures(tmp_path / "results")] == ["embedding-karate-laplacian"]


def test_the_two_blob_study_draws_the_known_spectrum_and_clusters(tmp_path, publish):
    rng = np.random.default_rng(42)
    recipe = np.vstack([rng.normal([-3, 0], 0.35, (30, 2)), rng.normal([3, 0], 0.35, (30, 2))])
    assert np.array_equal(np.loadtxt(STUDIES / "blobs.csv", delimiter=",", skiprows=1, usecols=(0, 1)), recipe)
    shutil.copy(STUDIES / "blobs.csv", tmp_path)
    publish(yaml.safe_load((STUDIES / "blobs.yaml").read_text()))
    spectrum = numbers(tmp_path / "results/blobs", "spectrum-*")
    known = [0, 6.07023906e-07, 0.956672916, 0.957721212, 0.982109668, 0.984579761]
    assert [float(row["value"]) for row in spectrum] == pytest.approx(known, abs=1e-9)
    assert [row["number"] for row in spectrum if row["before_gap"] == "True"] == ["2"]
    points = numbers(tmp_path / "results/blobs", "points-*spectral_clustering")
    assert len({(row["cluster"], row["label"]) for row in points}) == 2


def layouts(plan):
    return [job.label for job in plan.jobs.values() if job.step.output.name == "layout"]


def test_layouts_are_few_and_belong_to_no_slice(tmp_path):
    graphs = {"g": {"generate": "planted_partition", "mu": [0.1, 0.2]}}
    methods = {"laplacian": {"dim": list(range(3, 253))}}
    values = {"graphs": graphs, "methods": methods, "replicates": 2}
    study = build_study(values, tmp_path)
    assert layouts(make_plan(study)) == ["layout of g (mu=0.1)", "UMAP of laplacian on g (mu=0.1)"]
    assert layouts(make_plan(study, Slice(1, 2))) == []
    assert "UMAP of deepwalk on karate" in layouts(make_plan(load_study(STUDIES / "karate.yaml")))


def test_the_umap_of_a_swept_methods_winner_is_cached(tmp_path, publish):
    (tmp_path / "mine.py").write_text(
        "import numpy\ndef embed(graph, noise): return graph.adjacency + noise * numpy.random.rand(34, 34)"
    )
    study = {"graphs": KARATE, "methods": {"m": {"function": "mine.py:embed", "noise": [99, 0, 50]}}}
    study |= {"tasks": {"classification": {"splits": 2}}, "figures": {"kinds": "embedding"}}
    publish(study | {"display": {"maps": 0}})
    (layout,), (figure,) = tmp_path.glob("results/cache/layouts/*/*"), figures(tmp_path / "results")
    assert figure["name"].endswith("noise-0") and "UMAP" in figure["caption"]
    drawn = [[float(row["x"]), float(row["y"])] for row in numbers(tmp_path / "results", "embedding-*")]
    assert np.allclose(drawn, open_layout(layout)[1])


def test_a_setting_that_replaces_a_skipped_one_also_gets_a_umap(tmp_path, publish):
    publish(
        {"graphs": KARATE, "methods": {"laplacian": {"dim": [99, 4]}}, "tasks": {}, "figures": {"kinds": "embedding"}}
    )
    (figure,) = figures(tmp_path / "results")
    assert figure["name"].endswith("dim-4") and "UMAP" in figure["caption"]


@pytest.mark.parametrize(
    ("section", "message"),
    [
        ({"metrics": "nmii"}, "Did you mean 'nmi'"),
        ({"width": 20, "dpi": 600}, "pixels"),
        ({"font_size": 24}, "width of at least 4.7"),
    ],
)
def test_figures_that_cannot_be_drawn_are_refused_before_the_run(tmp_path, section, message):
    with pytest.raises(InputError, match=f"figures.*{message}"):
        make_plan(build_study({"graphs": KARATE, "methods": {"laplacian": {}}, "figures": section}, tmp_path))
