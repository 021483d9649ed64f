"""The figures, embedded in the page as data URLs."""

import base64
import io
from dataclasses import dataclass, field
from itertools import chain
from pathlib import Path

from PIL import Image

from eigenwalk.catalog.figures import FIGURE_KINDS
from eigenwalk.compare.scores import Row
from eigenwalk.core.wording import counted, listed, sentences

_PIXELS_PER_INCH = 240
_MOST_PIXELS = (2400, 4000)
_MOST_BYTES = 6_000_000
_ATTACHED = {"pdf": "application/pdf", "csv": "text/csv"}


@dataclass(frozen=True)
class Picture:
    name: str
    caption: str
    address: str
    size: tuple[int, int]
    inches: float
    files: dict[str, str] = field(default_factory=dict)
    """The data URLs of the figure's PDF and CSV files, by suffix, if the page has room for them."""


def make_gallery(folder: Path, index: Row) -> tuple[dict[str, list[Picture]], str]:
    """The pictures by heading, and a note on what was left out.

    The page has a size limit. Pictures come first, and their PDF and CSV files are attached as far as room remains.
    """
    gallery: dict[str, list[Picture]] = {}
    room, left_out = _MOST_BYTES, 0
    for figure in index["figures"]:
        if room < 0:
            left_out += 1
            continue
        data, size = _compress(folder / f"{figure['name']}.png", index["width"])
        picture = Picture(figure["name"], figure["caption"], _data_url("image/png", data), size, index["width"])
        room -= len(picture.address)
        gallery.setdefault(FIGURE_KINDS[figure["kind"]].heading, []).append(picture)
    for picture in chain(*gallery.values()):
        for suffix, kind in _ATTACHED.items():
            if len(address := _data_url(kind, (folder / f"{picture.name}.{suffix}").read_bytes())) <= room:
                picture.files[suffix], room = address, room - len(address)
    limited = index["kinds_with_more"]
    return gallery, sentences(
        f"Left out: {listed(limited)} figures after the first {index['limit']}. The study's figures.limit allows more."
        if limited
        else "",
        f"To keep this file small, it leaves out {counted(left_out, 'figure')} that figures/ holds."
        if left_out
        else "",
    )


def _data_url(kind: str, data: bytes) -> str:
    return f"data:{kind};base64,{base64.b64encode(data).decode()}"


def _compress(path: Path, inches: float) -> tuple[bytes, tuple[int, int]]:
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
