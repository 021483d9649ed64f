"""Tell a file's format from how it starts, and failing that from its name. Imports no numeric library."""

import re
from itertools import islice

from eigenwalk.catalog.formats import FORMAT_ALIASES, FORMATS
from eigenwalk.core.errors import InputError
from eigenwalk.readers.files import InputFile

KONECT_BANNER = re.compile(r"%\s*(sym|asym|bip)\s+(\w+).*")
NETWORKX_LINE = re.compile(r"([^{]+)[\s,;](\{(?:['\"].*)?\})\s*")
_EXPORT = "export it as GraphML or as an edge list"
_REFUSED_SUFFIXES = {
    (".tar", ".tgz", ".7z", ".rar"): "an archive; unpack it, or give `url:` with `member:`",
    (".pkl", ".pickle", ".gpickle", ".pt"): f"a pickle, which could run code and is never loaded; {_EXPORT}",
    (".gephi", ".cys", ".rds", ".rdata", ".gt", ".h5", ".lgl", ".metis"): f"not a supported format; {_EXPORT}",
}
_REFUSED_STARTS = {
    r"version https://git-lfs": "a Git LFS pointer, not the file that it stands for",
    r"<!doctype html|<html": "a web page, not a graph",
    r"<\?xml": f"XML, but neither GraphML nor GEXF; {_EXPORT}",
    r"""\{\s*"|\[\s*[\[{]""": f"JSON, which is not a supported graph format; {_EXPORT}",
    r"(strict\s+)?(di)?graph\b[^\n]*\s*\{\s|nodedef>|dl\s+n\s*=|(c\b.*\n)*p (edge|sp|col) \d": (
        f"DOT, GDF, DL or DIMACS, which are not supported; {_EXPORT}"
    ),
}
_NETWORKX_STAMP = re.compile(r"# GMT \w{3} \w{3} [\d :]+")
"""The second line of what `networkx.write_adjlist` writes."""
_GML_START = re.compile(r'((creator|version)\s+("[^"]*"|[^\s"]+)\s+)*graph\s*\[', re.IGNORECASE)


def find_format(file: InputFile, named: str | None) -> str:
    """A key of FORMATS: the one that the user has named, or else the file's own."""
    return FORMAT_ALIASES.get(named, named) if named else _detect_format(file)


def _detect_format(file: InputFile) -> str:
    suffix, start = file.name.suffix, file.start
    by_suffix = next((name for name, each in FORMATS.items() if suffix in each.suffixes), None)
    if not start:
        raise InputError(f"{file}: no edges; the file is empty")
    if file.is_workbook:
        return "table"
    for name, each in FORMATS.items():
        if each.magic and start.startswith(each.magic) and b"\0" in start:
            return name
    # XML declares its own encoding.
    if root := re.search(rb"\A[^\w<]*<(?:.*?<)??(?:\w+:)?(graphml|gexf)\b", start.replace(b"\0", b""), re.DOTALL):
        return root[1].decode()
    refuse_foreign(file)
    if by_suffix and FORMATS[by_suffix].magic and (b"\0" in start or suffix != ".mat"):
        return by_suffix
    return _text_format(file) or (by_suffix if by_suffix and not FORMATS[by_suffix].magic else "table")


def _text_format(file: InputFile) -> str | None:
    lines = [line for _, text in islice(file.blocks(), 1) for line in text[: 1 << 16].split("\n")]
    opening = next(filter(str.strip, lines), "")
    body = [line.strip() for line in lines if line.strip() and not line.lstrip().startswith(("#", "%"))][:100]
    text = "\n".join(body)
    signs = {
        "mtx": re.match(r"%+\s*matrixmarket", opening, re.IGNORECASE),
        "konect": KONECT_BANNER.fullmatch(opening),
        "pajek": re.match(r"\*(vertices|network)\b", text, re.IGNORECASE),
        "gml": _GML_START.match(text),
        "adjlist": _NETWORKX_STAMP.fullmatch("".join(lines[1:2])),
        "networkx": NETWORKX_LINE.fullmatch("".join(body[:1])),
    }
    if found := next(filter(signs.get, signs), None):
        return found
    for pattern, cause in _REFUSED_STARTS.items():
        if re.match(pattern, text, re.IGNORECASE):
            raise InputError(f"{file}: {cause}")
    return None


def refuse_foreign(file: InputFile) -> None:
    for suffixes, cause in _REFUSED_SUFFIXES.items():
        if file.name.suffix in suffixes:
            raise InputError(f"{file}: {cause}")
