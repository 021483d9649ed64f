"""MkDocs hooks, so that pages which are written to be read in the repository also work as a site.

The notebook, and every file or folder outside docs/ that a page links to, becomes a page of the site.
"""

import inspect
import posixpath
import re
import textwrap
from collections.abc import Iterator
from importlib import import_module
from pathlib import Path
from typing import Any

from mkdocs.config.defaults import MkDocsConfig
from mkdocs.exceptions import PluginError
from mkdocs.structure.files import File, Files, InclusionLevel
from nbconvert import MarkdownExporter

import eigenwalk

ROOT = Path(__file__).parents[2]
# Code comes first, so that brackets within it are not taken for links.
CODE_OR_LINK = re.compile(r"(?s)(`+).*?\1|(?<=\]\()(?P<target>[^):#]+)(?=[#)])")
API_ENTRY = re.compile(r"(?m)^### (?P<name>\w+)\n\n[^#]*?\[Source\]\(\.\./src/(?P<module>[\w/]+)\.py\)")


def on_files(files: Files, config: MkDocsConfig) -> Files:
    pending = [ROOT / "docs" / file.src_uri for file in files if file.src_uri.endswith((".md", ".ipynb"))]
    pending += [path for path in ROOT.glob("*.md") if path.stem != "README"]
    done = set()
    while pending:
        if (path := pending.pop()) in done:
            continue
        done.add(path)
        markdown, attachments = as_markdown(path)
        if path.suffix in (".md", ".ipynb"):
            markdown, targets = relink(markdown, path)
            pending += targets
        if path.suffix == ".ipynb":
            markdown += f"\n\n[Download this notebook]({path.name}) to run it in Jupyter.\n"
        if original := files.get_file_from_path(place_in_site(path)):
            files.remove(original)
        inclusion = InclusionLevel.INCLUDED if ROOT / "docs" in path.parents else InclusionLevel.NOT_IN_NAV
        files.append(File.generated(config, place_in_site(path), content=markdown, inclusion=inclusion))
        for name, content in attachments.items():
            files.append(File.generated(config, str(Path(place_in_site(path)).with_name(name)), content=content))
    return files


def place_in_site(path: Path) -> str:
    name = path.relative_to(ROOT).as_posix()
    if name.startswith("docs/") or (path.parent == ROOT and path.suffix == ".md"):
        return name.removeprefix("docs/").replace(".ipynb", ".md")
    return f"repository/{name.lstrip('.')}.md"  # MkDocs leaves out hidden files.


def relink(markdown: str, page: Path) -> tuple[str, list[Path]]:
    """Point the links at places in the site, and list the targets that need a page. MkDocs reports broken ones."""
    targets = []

    def replace(match: re.Match[str]) -> str:
        if not match["target"] or not (target := (page.parent / match["target"]).resolve()).exists():
            return match[0]
        if ROOT / "docs" not in target.parents:
            targets.append(target)
        return posixpath.relpath(place_in_site(target), posixpath.dirname(place_in_site(page)))

    return CODE_OR_LINK.sub(replace, markdown), targets


def as_markdown(path: Path) -> tuple[str, dict[str, bytes]]:
    """The page for a file or folder, and the pictures that belong beside it."""
    if path.suffix == ".ipynb":
        markdown, resources = MarkdownExporter().from_filename(str(path), {"unique_key": path.stem})
        return markdown, resources["outputs"]
    if path == ROOT / "docs/api.md":
        return with_docstrings(path.read_text("utf-8")), {}
    if path.suffix == ".md":
        return path.read_text("utf-8"), {}
    return "\n\n".join(listing(path)), {}


def listing(path: Path) -> Iterator[str]:
    yield "---\nsearch: {exclude: true}\n---"
    yield f"# `{path.relative_to(ROOT)}`"
    for file in sorted(path.iterdir()) if path.is_dir() else [path]:
        if file.is_file() and not file.name.startswith("."):
            yield f'````{file.suffix[1:] or "text"} title="{file.name}"\n{file.read_text("utf-8")}\n````'


def with_docstrings(markdown: str) -> str:
    """Replace each entry's summary by its signature and docstring."""
    if missing := set(eigenwalk.__all__) - {entry["name"] for entry in API_ENTRY.finditer(markdown)}:
        raise PluginError(f"docs/api.md has no entry for {', '.join(sorted(missing))}")

    def replace(entry: re.Match[str]) -> str:
        name, module = entry["name"], entry["module"].replace("/", ".")
        call = signature(getattr(import_module(module), name))
        return f"### {name}\n\n{call}\n\n::: {module}.{name}\n"

    return API_ENTRY.sub(replace, markdown)


def signature(member: Any) -> str:
    """Without the annotations, which the docstring gives in words. Classes that users do not construct have none."""
    if "\nParameters\n" not in inspect.cleandoc(member.__doc__):
        return ""
    parameters = [each.replace(annotation=each.empty) for each in inspect.signature(member).parameters.values()]
    call = f"eigenwalk.{member.__name__}{inspect.Signature(parameters)}"
    return f"```python\n{textwrap.fill(call, 100, subsequent_indent='    ')}\n```"
