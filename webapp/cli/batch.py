"""The command of a kind that reads files and writes merged ones, such as `twinsift papers`."""

import argparse
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from webapp import kinds
from webapp.audit.log import LOG_FILE
from webapp.batch import intake
from webapp.batch.inputs import opened
from webapp.batch.outputs import STANDARD_OUTPUT, exports
from webapp.cli import judging, options, searches
from webapp.cli.folder import choose_files, expanded, without_own_files
from webapp.cli.request import Request
from webapp.cli.steps import carry_out
from webapp.cli.terminal import say
from webapp.errors import InputError
from webapp.formats.types import InputFile
from webapp.judges import examples
from webapp.kinds.base import Export, Kind


def add_arguments(parser: argparse.ArgumentParser) -> None:
    kind = kinds.get(parser.get_default("command"))
    main = kind.exports[0].file
    parser.set_defaults(folder_pattern="*", screened=[], known=[], searches="", map=[], no_header=False)
    parser.set_defaults(says_unverified=False)
    source = parser.add_mutually_exclusive_group()
    source.add_argument(
        "--inputs", nargs="+", action="extend", metavar="FILE", help="files to read; - is standard input"
    )
    source.add_argument(
        "--input-dir", type=Path, metavar="DIR", help="read every file of a known format in this folder"
    )
    parser.add_argument(
        "-o", "--output", type=options.file_to_write, default=Path(main), metavar="FILE", help=f"default: {main}"
    )
    parser.add_argument(
        "--export",
        action="append",
        default=[],
        choices=list(exports(kind)),
        metavar="NAME",
        help="also write this beside the output: %(choices)s",
    )
    if kind.columns:
        parser.add_argument(
            "--map",
            action="append",
            metavar="COLUMN=FIELD",
            help="read a table's column as this field; with no field, ignore it",
        )
        parser.add_argument(
            "--no-header", action="store_true", help='a table\'s first row is data; map "column 1" and so on'
        )
    parser.add_argument("--encoding", default="", metavar="NAME", help="the inputs' encoding, if it is not recognised")
    if kind.searched:
        parser.add_argument(
            "--searches", metavar="FILE", help="a table or JSON file with each search's files and details"
        )
        parser.add_argument(
            "--known",
            nargs="+",
            action="extend",
            metavar="FILE",
            help="papers that the searches should find; not counted",
        )
        parser.add_argument(
            "--screened",
            nargs="+",
            action="extend",
            metavar="FILE",
            help="files screened before; new_records.* leave them out",
        )
    parser.add_argument("--examples", default="", metavar="FILE", help="pairs that you have decided, to guide a judge")
    options.add_common(parser, kind)
    judging.add_arguments(parser)


def run(arguments: argparse.Namespace) -> int:
    kind = kinds.get(arguments.command)
    outputs = _outputs(kind, arguments)
    for flag in "inputs", "screened", "known":
        setattr(arguments, flag, [path for name in getattr(arguments, flag) or () for path in expanded(name)])
    if not (arguments.inputs or arguments.input_dir or arguments.ingest_verdicts or arguments.project):
        raise InputError("Name the files to read with --inputs, or their folder with --input-dir.")
    if arguments.says_unverified and not arguments.no_verify:
        say("Note: nothing is verified online. DOIs and other details stay as the files give them.")
    if arguments.examples:
        arguments.context = "\n\n".join(filter(None, [arguments.context, _examples(arguments)]))
    with ExitStack() as stack:
        chosen: dict[str, InputFile] = {}
        others = [*outputs, *map(Path, filter(None, [arguments.emit_pairs]))]
        if arguments.input_dir:
            chosen = choose_files(kind, arguments.input_dir, arguments.folder_pattern, others, stack)
        screened = {Path(path).resolve() for path in arguments.screened}
        named = screened | {Path(path).resolve() for path in (*arguments.known, arguments.searches, arguments.examples)}
        inputs = [path for path in chosen if Path(path).resolve() not in named]
        inputs += without_own_files(kind, arguments.inputs or (), others, named)
        paths = [*arguments.screened, *inputs, *arguments.known]
        said = intake.checked_encoding(arguments.encoding), not arguments.no_header
        files = []
        for path in paths:
            file = chosen.get(path) or stack.enter_context(opened(path))
            files.append(
                (
                    InputFile(file.name, file.stream, *said) if said != ("", True) else file,
                    Path(path).resolve() in screened,
                )
            )
        described = [
            *(searches.read(arguments.searches) if arguments.searches else ()),
            *searches.known(arguments.known),
        ]
        protected = [Path(path) for path in (*paths, arguments.searches, arguments.examples) if path]
        request = Request(kind, files, _mapping(kind, arguments.map), outputs, protected, searches=described)
        return carry_out(request, arguments).exit_code


def _examples(arguments: argparse.Namespace) -> str:
    if arguments.judge == "none" and not arguments.emit_pairs:
        raise InputError("--examples needs --judge or --emit-pairs. The rules and the local models do not read them.")
    with opened(arguments.examples) as file:
        return examples.read(file)


def _outputs(kind: Kind[Any], arguments: argparse.Namespace) -> dict[Path, Export]:
    output: Path = arguments.output
    main, *others = exports(kind).values()
    planned = [(output, main)]
    for export in others:
        if export.file == LOG_FILE and arguments.log:
            planned.append((arguments.log, export))
        elif export.beside and output != STANDARD_OUTPUT and (arguments.screened or not export.needs_screened):
            planned.append((output.parent / export.beside.format(stem=output.stem), export))
        elif export.file in arguments.export:
            planned.append((output.parent / export.file, export))
    places: dict[Path, Export] = {}
    for path, export in planned:
        if (first := places.setdefault(path.resolve(), export)) is not export:
            raise InputError(
                f"{path} would be written twice, as {first.file} and as {export.file}. Choose another name."
            )
    return dict(planned)


def _mapping(kind: Kind[Any], pairs: list[str]) -> dict[str, str]:
    mapping = {}
    for pair in pairs:
        column, _, field = (part.strip() for part in pair.rpartition("="))
        if not column:
            raise InputError(f'--map {pair!r}: write COLUMN=FIELD, as in --map "Paper name={kind.columns[0].name}".')
        mapping[column] = field
    return intake.checked_mapping(kind, mapping)
