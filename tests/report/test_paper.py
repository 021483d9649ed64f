import random
import re
import shutil
import subprocess

import pytest
from report.made_up import ODD_NAMES, made_up_scores

from eigenwalk.compare.comparison import compare
from eigenwalk.report.captions import table_caption
from eigenwalk.report.paper.escaping import latex
from eigenwalk.report.paper.tables import score_panel
from eigenwalk.report.paper.typesetting import latex_table, markdown_table

needs_latex = pytest.mark.skipif(
    not all(map(shutil.which, ("pdflatex", "bibtex", "pdftotext"))), reason="needs pdflatex, bibtex and pdftotext"
)


def run(folder, *words):
    done = subprocess.run(words, cwd=folder, capture_output=True, text=True, errors="replace")
    assert done.returncode == 0, done.stdout[-2000:]
    return done.stdout


def compiled(folder, body, options=""):
    """The log, and the text of the PDF."""
    preamble = rf"\documentclass[{options}]{{article}}\usepackage{{booktabs}}"
    (folder / "paper.tex").write_text(f"{preamble}\\begin{{document}}\n{body}\n\\end{{document}}\n", "utf-8")
    log = run(folder, "pdflatex", "-interaction=nonstopmode", "-halt-on-error", "paper.tex")
    return log, run(folder, "pdftotext", "-layout", "paper.pdf", "-")


def tables_of(scores):
    comparisons = compare(scores, "classification", "micro_f1")
    panels, caption = list(map(score_panel, comparisons)), table_caption(scores, comparisons)
    return latex_table(panels, caption, "tab:x"), markdown_table(panels, caption)


@needs_latex
def test_names_stay_text_in_latex(tmp_path):
    names = [*ODD_NAMES, "[1]", "*", r"\input{x}"]
    _, text = compiled(
        tmp_path, "".join(tables_of(made_up_scores(lambda row: 0.5, [name], [name]))[0] for name in names)
    )
    for piece in ("<b>x</b> 50%", "=1+1", "$a$", "[x] \\", "#{ --|", "[U+6771][U+4EAC]", "[1]", r"\input{x}"):
        assert text.count(piece) >= 2, piece


@needs_latex
def test_every_character_compiles(tmp_path):
    characters = [*map(chr, range(1, 0x460)), "\u2028", "😀"]
    assert "Missing character" not in compiled(tmp_path, " ".join(map(latex, characters)))[0]


@needs_latex
@pytest.mark.parametrize(("methods", "graphs", "options"), [(40, 20, ""), (3, 2, "twocolumn"), (5, 9, "twocolumn")])
def test_large_tables_fit_the_page_and_lose_no_number(tmp_path, methods, graphs, options):
    rng = random.Random(0)
    names = ["A VERY LONG NAME " * 5 + "W" * 40] * (not options) + [f"belief_propagation_{at}" for at in range(methods)]
    scores = made_up_scores(lambda row: rng.uniform(-1, 1), names, [f"Graph number {at}" for at in range(graphs)])
    log, text = compiled(tmp_path, tables_of(scores)[0], options)
    assert not re.search(r"Overfull \\hbox \(\d\d|too large", log)
    assert len(re.findall(r"\d\.\d{3}", text)) == 2 * len(names) * graphs


def test_markdown_marks_the_best_and_keeps_its_columns():
    means = {"a|b": 0.9, "<i>*c*</i>": 0.5}
    scores = made_up_scores(lambda row: means[row["method"]] + row["replicate"] / 100, list(means), ["$g$"])
    assert tables_of(scores)[1].splitlines()[:4] == [
        r"| Method | \$g\$ | Rank |",
        "| :-- | --: | --: |",
        r"| a\|b | **0.910** ± 0.025 | 1.00 |",
        r"| &lt;i&gt;\*c\*&lt;/i&gt; | 0.510 ± 0.025 | 2.00 |",
    ]


@needs_latex
def test_a_runs_tables_figures_and_methods_make_a_manuscript(odd_study, tmp_path):
    shutil.copytree(odd_study[0] / "results/tables", tmp_path, dirs_exist_ok=True)
    body = "\n".join(rf"\input{{{path.name}}}" for path in sorted(tmp_path.glob("*.tex")))
    body += r"\bibliographystyle{plain}\bibliography{references}"
    compiled(tmp_path, body)
    assert "Warning" not in run(tmp_path, "bibtex", "paper")
    compiled(tmp_path, body)
    log, text = compiled(tmp_path, body)
    assert "undefined" not in log
    words = " ".join(text.split())
    assert all(piece in words for piece in ("34 nodes", "Laplacian Eigenmaps", "From Louvain to Leiden", "NMI in"))
    assert "DeepWalk" not in words


@needs_latex
def test_seven_graphs_fit_one_table_with_display_names_and_digits(tmp_path):
    graphs = ["blogcatalog", "deezer_europe", "email_eu_core", "usa_airports", "wikipedia", "citeseer", "ppi"]
    rng, display = random.Random(0), {"names": {"ppi": "Proteins", "b": "Bethe Hessian"}, "digits": 4}
    table, markdown = tables_of(
        made_up_scores(lambda row: rng.random(), ["belief_propagation", "b"], graphs, display=display)
    )
    log, text = compiled(tmp_path, table)
    assert table.count("toprule") == 1 and "Overfull" not in log and len(re.findall(r"\d\.\d{4}", text)) == 28
    assert "| Proteins |" in markdown and "| Bethe Hessian |" in markdown
