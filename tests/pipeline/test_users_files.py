"""No run replaces or deletes what is not its own."""

import os
import shutil
from functools import partial

import pytest
from studies_on_disk import CHECKOUT, StudyFolder, copy_of_study

from eigenwalk.core.errors import InputError
from eigenwalk.pipeline.runtime.publish import publish

STUDY = "graphs: {g: {path: edges.tsv, labels: labels.tsv}}\nmethods: {laplacian: {dim: 1}}\ntasks: {clustering: {}}"


def write(folder, *, output, threads, files):
    for name, text in files.items():
        (folder / name).write_text(text)


@pytest.fixture
def published(tmp_path):
    (tmp_path / "cache/published").mkdir(parents=True)

    def run(**files):
        publish(writer=partial(write, files=files), rule="r", output=tmp_path, threads=1)
        (tmp_path / "cache/published/r-0.json").touch()
        return {path.name: path.read_text() for path in tmp_path.iterdir() if path.is_file()}

    return run


def test_an_edited_file_outlasts_its_result_and_its_retirement(published, tmp_path):
    published(a="1", b="1", c="1")
    (tmp_path / "a").write_text("edited")
    assert published(a="1", b="2") == {"a": "edited", "b": "2"}
    with pytest.raises(InputError, match="/a has been changed since"):
        published(a="2", b="3")
    assert (tmp_path / "b").read_text() == "3" and not list(tmp_path.glob("cache/published/*.json"))
    assert published(b="3") == {"a": "edited", "b": "3"}
    with pytest.raises(InputError, match="/a was not written by Eigenwalk"):
        published(a="1")


@pytest.mark.parametrize("kind", ["folder", "link", "broken link"])
def test_only_a_plain_file_is_replaced(published, tmp_path, kind):
    published(a="1", b="1")
    (tmp_path / "a").unlink()
    (tmp_path / "a").mkdir() if kind == "folder" else (tmp_path / "a").symlink_to("b" if kind == "link" else "none")
    with pytest.raises(InputError, match="/a has been changed"):
        published(a="2", b="1")
    assert (tmp_path / "a").is_dir() or (tmp_path / "a").is_symlink()


def test_a_crash_between_two_files_leaves_both_ours(published, monkeypatch):
    published(a="1", b="1")
    move = shutil.move
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr(shutil, "move", lambda old, new: move(old, new) if new.name == "a" else 1 / 0)
        published(a="2", b="2")
    assert published(a="3", b="3") == {"a": "3", "b": "3"}


def test_a_users_table_and_figure_and_edits_survive_real_runs(here):
    here.write(
        "study.yaml", f"{STUDY}\nfigures: {{kinds: comparison, metrics: nmi, dpi: 50}}".replace("1}", "1}, leiden: {}")
    )
    mine = [here.output / "tables/clustering-nmi.tex", here.output / "figures/comparison-clustering-nmi.pdf"]
    for path in mine:
        here.write(path, "mine")
    said = here.run(status=1)
    assert all(f"{path} was not written by Eigenwalk" in said and path.read_text() == "mine" for path in mine)
    # Snakemake deletes a rule's outputs before it runs it.
    here.write(edited := here.output / "tables/scores.csv", "edited")
    for path in (*mine, here.output / "tables/summary.csv"):
        path.unlink()
    here.run()
    assert edited.read_text() == "edited" and mine[1].read_bytes().startswith(b"%PDF")
    shutil.rmtree(here.output / "cache")
    assert "scores.csv has been changed" in here.run("--config", "replicates=2", status=1)
    assert edited.read_text() == "edited"


def test_an_output_is_one_studys_and_clean_keeps_what_its_tables_list(here, tmp_path):
    here.study(STUDY).run("--config", "replicates=2")
    before = here.digests()
    here.write("other.yaml", STUDY.replace("dim: 1", "dim: 2"))
    for words in (["run"], ["clean", "-y"], ["tables"]):
        assert "`output: results/other`" in here.command(words[0], "other.yaml", *words[1:], status=2)
    here.command("clean", "-y")
    assert here.digests() == before

    shutil.copytree(here.folder, tmp_path / "copy")
    copy = StudyFolder(tmp_path / "copy")
    (copy.folder / "study.yaml").rename(copy.folder / "renamed.yaml")
    copy.command("tables", "renamed.yaml")
    copy.command("clean", "renamed.yaml", "-y")
    assert len(here.cached()) - len(copy.cached()) == 2


def test_what_version_1_published_is_kept_when_it_is_replaced(tmp_path):
    folder = copy_of_study(CHECKOUT / "tests/released/v1", tmp_path / "v1")
    folder.write(unnoticed := folder.output / "tables/clustering-nmi.tex", "edited")
    folder.write(noticed := folder.output / "report.html", "edited")
    os.utime(unnoticed, (0, 0))
    os.utime(noticed, (0, 2**32))
    before = {path.relative_to(folder.output): path.read_bytes() for path in folder.output.glob("tables/*")}
    cached = folder.cached()
    folder.command("clean", "-y")
    assert folder.cached() == cached
    assert "report.html has been changed" in folder.command("tables", "--force", status=2)
    assert noticed.read_text() == "edited"
    for name, content in before.items():
        places = (folder.output / "earlier/1" / name, folder.output / name)
        assert next(place for place in places if place.exists()).read_bytes() == content
