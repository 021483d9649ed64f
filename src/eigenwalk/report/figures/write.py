"""Draws the figures, each as PDF and PNG beside a CSV of its numbers."""

import json
from collections import Counter
from itertools import islice
from multiprocessing import get_context
from pathlib import Path

from eigenwalk.catalog.figures import FIGURE_KINDS, FigureSettings
from eigenwalk.compare.scores import Scores
from eigenwalk.core.code import code_identity, digest, load_function
from eigenwalk.pipeline.plan.pictures import PicturedGraph
from eigenwalk.pipeline.step import slug
from eigenwalk.pipeline.store.tables import FIGURE_INDEX, read_manifest, read_scores, write_csv

_LONGEST_NAME = 120


def draw_figures(
    folder: Path, *, output: Path, threads: int, settings: FigureSettings | None, graphs: list[PicturedGraph]
) -> None:
    """Without settings it draws nothing, which removes an earlier run's figures."""
    if settings is None:
        return

    from eigenwalk.report.figures.canvas import open_canvas
    from eigenwalk.report.figures.pictures import Pictures
    from eigenwalk.report.figures.reuse import PublishedFigures

    manifest = read_manifest(output)
    rows = [
        (row, folds)
        for row, folds in read_scores(output, manifest)
        if row["graph"] in (settings.graphs or [row["graph"]])
        and row["method"] in (settings.methods or [row["method"]])
    ]
    scores = Scores(manifest, rows)
    if not settings.metrics:
        leading = {each for task in scores.tasks for each in scores.leading(task)}
        for (_, metric), variants in scores.values.items():
            for variant in [each for each in variants if (each, metric) not in leading]:
                del variants[variant]
    metrics = [key for key, variants in scores.values.items() if variants and key[1] in (settings.metrics or [key[1]])]
    pictures = Pictures(output, graphs, settings, scores)
    (folder / "figures").mkdir()
    drawn, limited, due = [], [], []
    with open_canvas(scores.methods, **settings.model_dump(include={"width", "font", "font_size", "dpi"})) as canvas:
        for kind in dict.fromkeys(settings.kinds):
            make = load_function(FIGURE_KINDS[kind].function)
            found = make(scores, metrics) if FIGURE_KINDS[kind].plots_scores else make(pictures)
            charts = list(islice(found, settings.limit + 1))
            limited += [kind] if len(charts) > settings.limit or None in charts else []
            charts = list(filter(None, charts))[: settings.limit]
            for chart, name in zip(charts, _file_names(kind, [each.name for each in charts]), strict=True):
                due.append((chart, folder / "figures" / name))
                drawn.append({"name": name, "kind": kind, "caption": chart.caption})
        code = code_identity(f"{__name__}:draw_figures", *(kind.function for kind in FIGURE_KINDS.values()))
        published = PublishedFigures(
            output, digest(code, canvas.families, canvas.font_size), {stem.name for _, stem in due}
        )

        def draw(share: int) -> None:
            for chart, stem in due[share::threads]:
                published.save(chart.draw(canvas), stem)
                write_csv(Path(f"{stem}.csv"), chart.columns, chart.rows)

        # Matplotlib holds the interpreter, so only copies of this process can draw side by side.
        copies = [get_context("fork").Process(target=draw, args=[share]) for share in range(1, min(threads, len(due)))]
        for copy in copies:
            copy.start()
        draw(0)
        for share, copy in enumerate(copies, 1):
            copy.join()
            if copy.exitcode:
                draw(share)  # Here, where its error is reported.
    index = {"figures": drawn, "width": settings.width, "limit": settings.limit, "kinds_with_more": limited}
    (folder / FIGURE_INDEX).write_text(json.dumps(index, indent=2, ensure_ascii=False) + "\n", "utf-8")


def _file_names(kind: str, subjects: list[tuple[str, ...]]) -> list[str]:
    """A name that loses letters, or would equal another, gets a hash of what it stands for."""
    texts = ["-".join([kind, *subject]) for subject in subjects]
    names = [slug(text, _LONGEST_NAME) for text in texts]
    uses = Counter(names)
    return [
        name if uses[name] == 1 and text.isascii() else f"{name}-{digest(subject)[:8]}"
        for text, name, subject in zip(texts, names, subjects, strict=True)
    ]
