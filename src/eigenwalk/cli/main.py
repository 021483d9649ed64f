"""Parses the command line. Each command's module loads only when it is called."""

import argparse
import json
import re
import signal
import sys
from collections.abc import Sequence
from contextlib import suppress
from importlib.metadata import version
from itertools import pairwise
from pathlib import Path
from typing import NoReturn

from pydantic.fields import FieldInfo

from eigenwalk.catalog.formats import LabelSettings, ReadSettings
from eigenwalk.core.code import load_function
from eigenwalk.core.errors import InputError, refuse
from eigenwalk.study.mistakes import describe_unknown_words
from eigenwalk.study.yaml_file import parse_scalar


class _Parser(argparse.ArgumentParser):
    """Refuses in one line. The usage of a command that reads a graph would fill the screen."""

    def error(self, message: str) -> NoReturn:
        raise SystemExit(refuse(InputError(f"{message}. See `{self.prog} --help`")))


def build_parser() -> argparse.ArgumentParser:
    parser = _Parser(prog="eigenwalk", description="Compare graph embeddings.", allow_abbrev=False)
    parser.add_argument("--version", action="version", version=f"eigenwalk {version('eigenwalk')}")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")

    def add(name: str, function: str, summary: str, *, on_study: bool = False) -> argparse.ArgumentParser:
        command = commands.add_parser(name, help=summary, description=summary, allow_abbrev=False)
        command.set_defaults(function=f"eigenwalk.cli.{function}", parser=command)
        if on_study:
            command.add_argument(
                "study", type=Path, nargs="?", help="the study file; by default study.yaml, or else config.yaml"
            )
            command.add_argument(
                "--data", type=Path, metavar="FOLDER", help="a folder to search for data files before any download"
            )
            command.add_argument(
                "--config",
                "-C",
                nargs="+",
                action="extend",
                default=[],
                metavar="KEY=VALUE",
                help="override top-level keys of the study, as in replicates=5",
            )
        return command

    init = add("init", "graphs:init", "Write a short study file that is ready to run.")
    init.add_argument("graph", type=Path, nargs="?", help="your graph file; by default the karate club")
    init.add_argument(
        "--output", "-o", type=Path, default=Path("study.yaml"), metavar="FILE", help="by default study.yaml"
    )
    inspect = add("inspect", "graphs:inspect", "Show how a graph file is read.")
    inspect.add_argument("file", type=Path, help="the graph file")
    embed = add("embed", "embed:embed_file", "Embed a graph file. A method's parameters are flags, as in --dim 64.")
    embed.add_argument("file", type=Path, help="the graph file")
    embed.add_argument("--method", "-m", default="node2vec", help="by default node2vec; see `eigenwalk methods`")
    embed.add_argument(
        "--output",
        "-o",
        type=Path,
        required=True,
        metavar="FILE",
        help="where to write the embedding: a .csv, .txt, .npz or .parquet file",
    )
    embed.add_argument("--features", type=Path, metavar="FILE", help="a file of node features")
    embed.add_argument("--seed", type=int, default=0, help="the random seed; by default 0")
    embed.add_argument(
        "--threads",
        "--cores",
        type=int,
        metavar="N",
        help="by default all cores; the result is the same for any number",
    )
    for command in (init, inspect, embed):
        add_read_options(command)

    run = add("run", "studies:run", "Run a study. Further flags, such as --cores N, go to Snakemake.", on_study=True)
    run.add_argument("--slice", metavar="I/N", help="divide the study into N parts that share a cache, and run part I")
    run.add_argument("--verbose", action="store_true", help="also print every job and every score")
    run.add_argument("--profile", help="`slurm`, or any Snakemake profile")
    add("status", "studies:status", "Show done, pending and failed jobs, and disk use.", on_study=True)
    tables = add(
        "tables",
        "studies:tables",
        "Write the tables from the finished jobs, and mark the other results as missing.",
        on_study=True,
    )
    tables.add_argument(
        "--force", action="store_true", help="rewrite the tables even if results that they now hold would go missing"
    )
    tables.add_argument("--verbose", action="store_true", help="also print every score")
    clean = add("clean", "studies:clean", "Delete cached files that the study no longer needs.", on_study=True)
    clean.add_argument("--yes", "-y", action="store_true", help="delete without asking")

    verify = add(
        "verify",
        "verify:verify",
        "Recompute a study without its cache, and check that its tables are reproduced.",
        on_study=True,
    )
    verify.add_argument(
        "--sample", type=float, default=1, metavar="SHARE", help="recompute only about this fraction, such as 0.1"
    )
    verify.add_argument(
        "--tolerance",
        type=float,
        help="how much a score may differ; by default 1e-6, or 0.01 with different BLAS kernels",
    )
    verify.add_argument("--cores", "-c", type=int, metavar="N", help="the number of cores to use; by default all")
    verify.add_argument("--profile", help="`slurm`, or any Snakemake profile")
    verify.add_argument(
        "--scratch", type=Path, metavar="FOLDER", help="a folder for temporary files; on a cluster it must be shared"
    )

    export = add("export", "graphs:export", "Export a stored embedding in a format that other programs read.")
    export.add_argument("embedding", type=Path, help="a file from the `path` column of the embeddings table")
    export.add_argument(
        "destination", type=Path, help="the file to write, ending in .txt (word2vec text), .npz or .csv"
    )
    export.add_argument("--format", help="word2vec, npz, csv or raw_csv; by default from the file's extension")
    methods = add("methods", "describe:methods", "List methods, tasks and generators with their parameters.")
    methods.add_argument("name", nargs="?", help="show only this method, task or generator")
    add("schema", "describe:schema", "Print the JSON Schema of a study file, for editors.")
    add("reference", "describe:reference", "Print the reference of every setting, as Markdown.")
    return parser


def _is_study(word: str, before: str | None) -> bool:
    if word.startswith("-") or before is None:
        return not word.startswith("-")
    return word.endswith((".yaml", ".yml")) and "=" not in word and not re.search("profile|-config|configfile", before)


def parse(words: list[str]) -> argparse.Namespace:
    parser = build_parser()
    if words[:1] == ["embed"]:
        return _parse_embed(parser, complete_switches(words))
    if words[:1] != ["run"]:
        arguments, unknown = parser.parse_known_args(complete_switches(words))
        if unknown:
            problem = describe_unknown_words(unknown, arguments.parser.format_usage(), arguments.parser.prog)
            raise SystemExit(refuse(InputError(problem)))
        return arguments
    # argparse would take the 2 of `--cores 2` for the study, so the study is picked out first.
    rest = words[1:]
    places = (at for at, word in enumerate(rest) if _is_study(word, rest[at - 1] if at else None))
    study = rest.pop(at) if (at := next(places, None)) is not None else None
    arguments, unknown = parser.parse_known_args(["run", "-", *rest])
    arguments.study, arguments.snakemake = study and Path(study), unknown + ["--verbose"] * arguments.verbose
    return arguments


def _parse_embed(parser: argparse.ArgumentParser, words: list[str]) -> argparse.Namespace:
    """argparse would take the 64 of `--dim 64` for the file, if that comes later."""
    joined: list[str] = []
    for word in words:
        if (
            joined
            and re.fullmatch(r"--[\w-]+", joined[-1])
            and joined[-1] != "--help"
            and not re.match("-[-a-z]", word)
        ):
            joined[-1] += f"={word}"
        else:
            joined.append(word)
    arguments, rest = parser.parse_known_args(joined)
    arguments.rest = rest
    return arguments


def main(argv: Sequence[str] | None = None) -> int:
    arguments = parse(list(sys.argv[1:] if argv is None else argv))
    try:
        return int(load_function(arguments.function)(arguments) or 0)
    except BrokenPipeError:
        return 128 + signal.SIGPIPE
    except (InputError, OSError) as error:
        return refuse(error)
    except KeyboardInterrupt:
        return 128 + signal.SIGINT


def add_read_options(command: argparse.ArgumentParser) -> None:
    command.add_argument(
        "--node-list", type=Path, metavar="FILE", help="a file of node ids, to include nodes without edges"
    )
    command.add_argument("--labels", type=Path, metavar="FILE", help="a file of node labels")
    groups = {
        "": command.add_argument_group("how to read the graph"),
        "labels": command.add_argument_group(
            "how to read the labels", "Where a message says `column: 3`, give --labels-column 3."
        ),
    }
    for flag, field in _read_flags().items():
        group = groups["labels" if flag.startswith("--labels-") else ""]
        group.add_argument(flag, type=_value, metavar="VALUE", help=(field.description or "").replace("%", "%%"))


def _read_flags() -> dict[str, FieldInfo]:
    models: dict[str, type[ReadSettings | LabelSettings]] = {"--": ReadSettings, "--labels-": LabelSettings}
    fields = ((prefix + name, each) for prefix, model in models.items() for name, each in model.model_fields.items())
    return {flag.replace("_", "-"): field for flag, field in fields}


def _value(text: str) -> object:
    """As in a study file, so that what a message advises can be pasted."""
    with suppress(ValueError):
        if text.startswith(("[", '"')):
            return json.loads(text)
    return parse_scalar(text)


def complete_switches(words: list[str]) -> list[str]:
    """`--directed` alone means `--directed true`."""
    switches = {flag for flag, field in _read_flags().items() if field.annotation == bool | None}
    return [
        f"{word}=true" if word in switches and after.lower() not in ("true", "false", "yes", "no") else word
        for word, after in pairwise([*words, ""])
    ]
