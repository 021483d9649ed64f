"""The figures, embedded in the page as data URLs."""

import io
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from PIL import Image

from eigenwalk.catalog.figures import FIGURE_KINDS
from eigenwalk.compare.scores import Row, Scores
from eigenwalk.core.wording import counted, listed, sentences
from eigenwalk.pipeline.step import slug
from eigenwalk.report.page.attachments import Attachment, Room, data_url

_PIXELS_PER_INCH = 240
_MOST_PIXELS = (2400, 4000)
_MOST_BYTES = 6_000_000
_MOST_LEADING = 3
_SUFFIXES = ("pdf", "csv")
_TIMED_KIND = "scaling"
_KINDS_WITH_IDS = ("embedding", "network", "points", "matrix")


@dataclass(frozen=True)
class Picture:
    name: str
    kind: str
    caption: str
    address: str
    size: tuple[int, int]
    inches: float
    files: dict[str, Attachment | None] = field(default_factory=dict)
    """The figure's PDF and CSV files, by suffix. None if the page has no room for one."""


class Gallery(NamedTuple):
    leading: list[Picture]
    timed: list[Picture]
    others: dict[str, list[Picture]]
    """By heading."""
    note: str
    """On what is left out."""


def make_gallery(folder: Path, index: Row, scores: Scores, with_ids: bool) -> Gallery:
    """The figure of running times has a room of its own, so that its size cannot decide what else fits."""
    allowed = [each for each in index["figures"] if with_ids or each["kind"] not in _KINDS_WITH_IDS]
    timed = [each for each in allowed if each["kind"] == _TIMED_KIND]
    steady = [each for each in allowed if each["kind"] != _TIMED_KIND]
    leading = _leading(steady, scores)
    pictures = _embed(folder, leading + [each for each in steady if each not in leading], index["width"])
    others: dict[str, list[Picture]] = {}
    for picture in pictures[len(leading) :]:
        others.setdefault(FIGURE_KINDS[picture.kind].heading, []).append(picture)
    limited, hidden = index["kinds_with_more"], len(index["figures"]) - len(allowed)
    left_out, bare = len(steady) - len(pictures), sum(not all(each.files.values()) for each in pictures)
    cuts = []
    if left_out:
        cuts.append(counted(left_out, "figure"))
    if bare:
        cuts.append(f"the PDF or CSV of {counted(bare, 'figure')}")
    note = sentences(
        f"Left out: {listed(limited)} figures after the first {index['limit']}. The study's figures.limit allows more."
        if limited
        else "",
        f"To keep this file small, it leaves out {listed(cuts)}. All are in the folder figures/." if cuts else "",
        f"The folder figures/ has {counted(hidden, 'more figure')}, which could name nodes." if hidden else "",
    )
    return Gallery(pictures[: len(leading)], _embed(folder, timed, index["width"]), others, note)


def _leading(figures: list[Row], scores: Scores) -> list[Row]:
    """A figure for each task. A study that sweeps a graph asks about that sweep, and any other who wins."""
    swept = [name for graph in scores.graphs.values() for name in graph["swept"]]
    subjects = [*(f"sweep-{name}" for name in swept), "comparison"]
    found = []
    for task in scores.tasks:
        starts = [f"{slug(f'{subject}-{task}')}-" for subject in subjects]
        found += [each for start in starts for each in figures if each["name"].startswith(start)][:1]
    return (found or figures)[:_MOST_LEADING]


def _embed(folder: Path, figures: list[Row], inches: float) -> list[Picture]:
    """The first figures, as far as there is room. Their PDF and CSV files are attached as far as room remains."""
    room, pictures = Room(_MOST_BYTES), []
    for figure in figures:
        data, size = _shrink(folder / f"{figure['name']}.png", inches)
        if not room.take(address := data_url("image/png", data)):
            break
        pictures.append(Picture(figure["name"], figure["kind"], figure["caption"], address, size, inches))
    for picture in pictures:
        for suffix in _SUFFIXES:
            picture.files[suffix] = room.attach(folder / f"{picture.name}.{suffix}", f"{picture.name}.{suffix}")
    return pictures


def _shrink(path: Path, inches: float) -> tuple[bytes, tuple[int, int]]:
    """A smaller PNG and its size in pixels. With a palette of 256 colours, a plot takes a third of the bytes."""
    with Image.open(path) as original:
        image = original.convert("RGB")
    image.thumbnail((min(_PIXELS_PER_INCH * inches, _MOST_PIXELS[0]), _MOST_PIXELS[1]))
    buffer = io.BytesIO()
    image = image.quantize(256, Image.Quantize.FASTOCTREE)
    # Quantising averages similar colours, which would turn the white background light grey.
    image.putpalette([255 if level > 250 else level for level in image.getpalette() or ()])
    image.save(buffer, "PNG")
    return buffer.getvalue(), image.size
