"""The size, fonts and colours that all figures share."""

import textwrap
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from io import BytesIO
from pathlib import Path
from string import printable
from typing import Any
from zlib import crc32

import numpy as np
from fontTools import subset
from matplotlib import font_manager, get_cachedir, style
from matplotlib.artist import Artist
from matplotlib.axis import Axis
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.ft2font import LoadFlags
from matplotlib.ticker import FixedFormatter, FixedLocator, ScalarFormatter
from PIL import Image

from eigenwalk.core.errors import InputError
from eigenwalk.core.files import write_whole
from eigenwalk.report.palette import Mark, method_marks
from eigenwalk.report.paper.escaping import code_point

# Matplotlib carries these three, so they look the same on every machine.
_FAMILIES = {"sans-serif": "DejaVu Sans", "serif": "DejaVu Serif", "monospace": "DejaVu Sans Mono"}
_EAST_ASIAN = ("Noto Sans CJK JP", "Source Han Sans", "WenQuanYi Zen Hei", "Droid Sans Fallback", "Arial Unicode MS")
_USUAL_CHARACTERS = printable + "−–±×…†‡"
_EMS_PER_CHARACTER = 0.62
_FEWEST_CHARACTERS = 3
_LEGEND_GAP_EMS = 1.4
_STYLE: dict[str, Any] = {
    "text.parse_math": False,
    "pdf.fonttype": 42,  # Publishers refuse Type 3 fonts.
    "ps.fonttype": 42,  # Matplotlib 3.11 reads this one for a PDF too, and would embed a font for each 256 characters.
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.linewidth": 0.6,
    "axes.titlesize": "medium",
    "axes.titley": 1.0,  # Else every pass measures the axes again, to find the title a place.
    "axes.axisbelow": True,
    "axes.formatter.useoffset": False,
    "axes.formatter.limits": (-3, 5),
    "figure.titlesize": "medium",
    "figure.labelsize": "medium",
    "grid.color": "#e4e4e4",
    "grid.linewidth": 0.5,
    "legend.frameon": False,
    "legend.columnspacing": 1.0,
    "legend.handletextpad": 0.4,
    "legend.borderaxespad": 0.0,
    "lines.linewidth": 1.1,
    "lines.markersize": 4.0,
} | {f"{axis}tick.major.{name}": size for axis in "xy" for name, size in (("width", 0.6), ("size", 2.5), ("pad", 2))}


def _wrap(text: str, count: int, lines: int) -> str:
    """At most `count` characters a line. What is too long loses its middle: related names tend to differ at the end."""
    count = max(count, _FEWEST_CHARACTERS)
    if len(wrapped := textwrap.wrap(text, count, break_on_hyphens=False)) > lines:
        kept = count * lines - 1
        short = text if len(text) <= kept + 1 else f"{text[: kept - kept // 2]}…{text[-(kept // 2) :]}"
        wrapped = [short[at : at + count] for at in range(0, len(short), count)]
    return "\n".join(wrapped)


@dataclass(frozen=True)
class Canvas:
    width: float
    font_size: float
    dpi: int
    marks: Mapping[str, Mark]
    """By method."""
    families: tuple[str, ...]

    @property
    def line(self) -> float:
        """The height of a line of text, in inches."""
        return 1.3 * self.font_size / 72

    @property
    def characters(self) -> float:
        """How many fit across the figure."""
        return self.width * 72 / (self.font_size * _EMS_PER_CHARACTER)

    def length(self, text: str) -> float:
        """Of its longest line, in the unit of `characters`."""
        ems = max(sum(_advance(each, self.families) or 0 for each in line) for line in text.split("\n"))
        return ems / _EMS_PER_CHARACTER

    def text(self, text: str, share: float = 0.95, lines: int = 2) -> str:
        """A user's text, made to fit this share of the width. A character that no font has becomes its number."""
        plain = " ".join(text.split())
        known = "".join(code_point(each) if _advance(each, self.families) is None else each for each in plain)
        room = share * self.characters
        if self.length(known) <= room:
            return known
        count = int(room * len(known) / self.length(known)) + 2
        while self.length(fitted := _wrap(known, count, lines)) > room and count > _FEWEST_CHARACTERS:
            count -= 1
        return fitted

    def figure(
        self, height: float, title: str, legend: Sequence[tuple[Artist, str]] = (), dashed: bool = False
    ) -> Figure:
        """`height` is that of the plots with their labels. The title and the legend add their own."""
        title = self.text(title)
        labels = [self.text(label, 0.8) for _, label in legend]
        widest = max(map(self.length, labels), default=0)
        handle_ems = 3.2 if dashed else 1.5
        columns = max(
            1, min(len(labels), int(self.characters // (widest + (handle_ems + _LEGEND_GAP_EMS) / _EMS_PER_CHARACTER)))
        )
        legend_lines = -(-len(labels) // columns) * max((label.count("\n") + 1.2 for label in labels), default=0)
        figure = Figure(
            (self.width, height + self.line * (title.count("\n") + 1 + legend_lines)), self.dpi, layout="constrained"
        )
        figure.suptitle(title)
        if legend:
            handles = [handle for handle, _ in legend]
            figure.legend(handles, labels, loc="outside lower center", ncols=columns, handlelength=handle_ems)
        return figure


@contextmanager
def open_canvas(
    methods: Iterable[str], *, width: float, font: Sequence[str], font_size: float, dpi: int
) -> Iterator[Canvas]:
    """Within it, a matplotlibrc has no effect."""
    installed = set(font_manager.fontManager.get_font_names())
    families = [_FAMILIES.get(name, name) for name in font]
    if unknown := [name for name in families if name not in installed]:
        raise InputError(f"figures.font: {unknown[0]!r} is not installed. Choices: {', '.join(sorted(installed))}")
    families = list(dict.fromkeys([*families, "DejaVu Sans", *(name for name in _EAST_ASIAN if name in installed)]))
    lean = [_lean_copy(families[0])] if families[0] in _FAMILIES.values() else []
    with style.context(["default", _STYLE | {"font.family": [*lean, *families], "font.size": font_size}]):
        yield Canvas(width, font_size, dpi, method_marks(methods), tuple(families))


@cache
def _lean_copy(family: str) -> str:
    """Registers a copy of the font with only the usual characters, and returns its name.

    Each PDF embeds the glyphs that it uses. Cutting them out of the whole font takes as long as drawing the figure.
    """
    options = subset.Options(layout_features=[], legacy_kern=True, name_IDs=["*"])
    options.drop_tables += ["GPOS", "GSUB", "GDEF", "MATH", "FFTM"]
    font = subset.load_font(str(font_manager.findfont(font_manager.FontProperties(family=[family]))), options)
    subsetter = subset.Subsetter(options)
    subsetter.populate(text=_USUAL_CHARACTERS)
    subsetter.subset(font)
    for record in font["name"].names:
        if record.nameID in (1, 16):  # The family's names.
            record.string = f"{family} Lean"
        elif record.nameID == 6:  # The name within a PDF.
            record.string = f"{record}Lean"
    font.save(content := BytesIO())
    font.close()
    write_whole(path := Path(get_cachedir(), f"eigenwalk-{crc32(content.getvalue()):08x}.ttf"), content.getvalue())
    font_manager.fontManager.addfont(path)
    return f"{family} Lean"


@cache
def _advance(character: str, families: tuple[str, ...]) -> float | None:
    """In ems, in the first font that has the character."""
    for family in families:
        font = font_manager.get_font(font_manager.findfont(font_manager.FontProperties(family=[family])))
        if font.get_charmap().get(ord(character)):
            font.set_size(100, 72)
            return font.load_char(ord(character), LoadFlags.NO_HINTING).linearHoriAdvance / 2**16 / 100
    return None


def settle(figure: Figure) -> None:
    """Finds the layout once, and then drops ticks whose labels would touch."""
    visible = [axes for axes in figure.axes if axes.axison]
    for axis in (axis for axes in visible for axis in (axes.xaxis, axes.yaxis) if not axis.label.get_text()):
        axis.set_label_coords(0.5, 0.5)  # Else every pass measures all ticks, to place a label that is empty.
    if engine := figure.get_layout_engine():
        engine.execute(figure)
    figure.set_layout_engine(None)
    for axes in visible:
        axes.apply_aspect()
        for axis in (axes.xaxis, axes.yaxis):
            _thin_ticks(axis, horizontal=axis is axes.xaxis)


def _thin_ticks(axis: Axis, horizontal: bool) -> None:
    low, high = sorted(axis.get_view_interval())
    margin = 1e-9 * (high - low)
    ticks = [
        (at, label)
        for at, label in zip(axis.get_majorticklocs(), axis.get_majorticklabels(), strict=False)
        if low - margin <= at <= high + margin
    ]
    if len(ticks) < 2 or ticks[0][1].get_rotation():
        return
    gap = 0.6 * float(ticks[0][1].get_fontsize()) * axis.get_figure(root=True).dpi / 72 if horizontal else -1  # type: ignore[union-attr]
    boxes = [label.get_window_extent() for _, label in ticks]
    spans = [box.intervalx if horizontal else box.intervaly for box in boxes]
    kept = [0]
    for at in range(1, len(ticks)):
        if max(spans[at][0] - spans[kept[-1]][1], spans[kept[-1]][0] - spans[at][1]) >= gap:
            kept.append(at)
    if len(kept) < len(ticks):
        axis.set_major_locator(FixedLocator([ticks[at][0] for at in kept]))
        if not isinstance(axis.get_major_formatter(), ScalarFormatter):
            axis.set_major_formatter(FixedFormatter([ticks[at][1].get_text() for at in kept]))


def save(figure: Figure, stem: Path) -> None:
    """As PNG and PDF, without a date."""
    raster = FigureCanvasAgg(figure)  # With one renderer for the layout and the pixels, each text is measured once.
    settle(figure)
    raster.draw()
    # Without an alpha channel, light compression gives smaller files than `savefig`, in half the time.
    pixels = Image.fromarray(np.asarray(raster.buffer_rgba())).convert("RGB")
    pixels.save(f"{stem}.png", dpi=(figure.dpi, figure.dpi), compress_level=3)
    figure.savefig(f"{stem}.pdf", metadata={"CreationDate": None})
