"""Escapes any text so that LaTeX and Markdown print it literally."""

import re
import unicodedata
from collections.abc import Mapping

_GREEK = "alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi - pi rho varsigma sigma tau upsilon"
# Only what plain LaTeX can set in every font encoding, so that a manuscript needs no package for it.
_LATEX = (
    {character: f"\\{character}" for character in "&%$#_{}"}
    | {character: f"{{{character}}}" for character in "[]*`"}
    | {
        chr(ord("α") + at): f"$\\{name}$"
        for at, name in enumerate(f"{_GREEK} phi chi psi omega".split())
        if name != "-"
    }
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}", "|": r"\textbar{}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", '"': r"\texttt{\char34}", "–": "--", "—": "---", "’": "'"}
    | {"±": r"$\pm$", "×": r"$\times$", "−": "$-$", "†": r"$\dagger$", "‡": r"$\ddagger$", "…": r"\dots{}", "²": "$^2$"}
    | {
        "∈": r"$\in$",
        "ß": r"{\ss}",
        "ø": r"{\o}",
        "Ø": r"{\O}",
        "ł": r"{\l}",
        "Ł": r"{\L}",
        "æ": r"{\ae}",
        "œ": r"{\oe}",
        "ı": r"{\i}",
    }
)
_ACCENTS = dict(
    zip("\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0327", "`'^~=u.\"rHvc", strict=True)
)
_MARKDOWN = re.compile(r"[\\`*\[\]|$~]|(?<![^\W_])_|_(?![^\W_])")


class Typeset(str):
    """Plain text that has a form of its own in LaTeX."""

    source: str


def typeset(text: str, sources: Mapping[str, str]) -> str:
    """If the text is one of the names in `sources`, with any settings or marks after it, that name's LaTeX is used.

    >>> print(latex(typeset("net (a_b=1)", {"net": "$x$-Net"})))
    $x$-Net (a\\_b=1)
    """
    for name in sorted(sources, key=len, reverse=True):
        if re.match(rf"{re.escape(name)}($| [(†‡]|, )", text):
            marked = Typeset(text)
            marked.source = sources[name] + latex(text.removeprefix(name))
            return marked
    return text


def code_point(character: str) -> str:
    return f"[U+{ord(character):04X}]"


def _known_to_latex(character: str) -> str | None:
    if character in _LATEX or " " <= character <= "~":
        return _LATEX.get(character, character)
    parts = unicodedata.normalize("NFD", character)
    base, marks = parts[0], parts[1:]
    if base.isascii() and base.isalpha() and marks in _ACCENTS:
        return f"{{\\{_ACCENTS[marks]}{{{base}}}}}"
    return None


def _latex_character(character: str) -> str:
    if known := _known_to_latex(character):
        return known
    if not character.isprintable():
        return " "
    # pdfLaTeX stops at a character that it has no font for. XeLaTeX and LuaLaTeX take it as it is.
    return rf"{{\ifdefined\Umathcode {character}\else{code_point(character)}\fi}}"


def latex(text: str) -> str:
    r"""
    >>> print(latex("50% of a_b in Zürich"))
    50\% of a\_b in Z{\"{u}}rich
    """
    if isinstance(text, Typeset):
        return text.source
    unligated = re.split(r"(?<=([-',]))(?=\1)", unicodedata.normalize("NFC", text))[::2]
    return "{}".join("".join(map(_latex_character, part)) for part in unligated)


def latex_width(text: str) -> float:
    """The approximate printed width of the text, in widths of a digit."""
    return sum(map(_width, text))


def _width(character: str) -> float:
    if not _known_to_latex(character):
        return 10
    if character.isupper() or character in "mw%&@#+=<>±−":
        return 2.1 if character in "MW" else 1.6
    return 0.6 if character in "fijl.,:;'" else 0.8 if character in "rst()_ " else 1.05 if character.isalpha() else 1


def markdown(text: str) -> str:
    r"""
    >>> print(markdown("<b>*a_b*</b> | $x$"))
    &lt;b&gt;\*a_b\*&lt;/b&gt; \| \$x\$
    """
    escaped = _MARKDOWN.sub(r"\\\g<0>", re.sub(r"[\r\n]", " ", text))
    return escaped.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")
