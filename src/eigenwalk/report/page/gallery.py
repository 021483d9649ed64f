"""The figures, packed into the page."""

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
    """By suffix, the addresses of those that the page holds too."""


def make_gallery(folder: Path, index: Row) -> tuple[dict[str, list[Picture]], str]:
    """The pictures under their headings, and what was left out. Their files take what room the pictures leave."""
    gallery: dict[str, list[Picture]] = {}
    room, left_out = _MOST_BYTES, 0
    for figure in index["figures"]:
        if room < 0:
            left_out += 1
            continue
        data, size = _pack(folder / f"{figure['name']}.png", index["width"])
        picture = Picture(figure["name"], figure["caption"], _address("image/png", data), size, index["width"])
        room -= len(picture.address)
        gallery.setdefault(FIGURE_KINDS[figure["kind"]].heading, []).append(picture)
    for picture in chain(*gallery.values()):
        for suffix, kind in _ATTACHED.items():
            if len(address := _address(kind, (folder / f"{picture.name}.{suffix}").read_bytes())) <= room:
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


def _address(kind: str, data: bytes) -> str:
    return f"data:{kind};base64,{base64.b64encode(data).decode()}"


def _pack(path: Path, inches: float) -> tuple[bytes, tuple[int, int]]:
    """With a palette, a plot takes a third of the bytes."""
    with Image.open(path) as original:
        image = original.convert("RGB")
    image.thumbnail((min(_PIXELS_PER_INCH * inches, _MOST_PIXELS[0]), _MOST_PIXELS[1]))
    buffer = io.BytesIO()
    image = image.quantize(256, Image.Quantize.FASTOCTREE)
    image.putpalette(
        [255 if level > 250 else level for level in image.getpalette() or ()]
    )  # Averaging greys the white.
    image.save(buffer, "PNG")
    return buffer.getvalue(), image.size
