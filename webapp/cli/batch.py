"""The command of a kind that reads files and writes merged ones, such as `twinsift papers`."""

import argparse
from collections.abc import Collection, Iterator, Mapping
from contextlib import ExitStack
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from webapp import kinds
from webapp.audit.log import LOG_FILE
from webapp.batch import intake
from webapp.batch.inputs import Manifest, opened, printable
from webapp.batch.outputs import STANDARD_OUTPUT, exports
from webapp.cli import judging, look_up, options, searches
from webapp.cli.folder import Outputs, expanded, in_folder, reason_to_skip, swept_up
from webapp.cli.request import Request
from webapp.cli.steps import carry_out
from webapp.cli.terminal import say
from webapp.common.errors import InputError
from webapp.engine.types import Role
from webapp.formats.types import InputFile
from webapp.judges import examples
from webapp.kinds.base import Export, Kind
from webapp.kinds.facets import read_rule
from webapp.kinds.papers.references.results import FILE as RESULTS_FILE

_PREVIOUS = ("previous_studies", "previous_reports")
_MOST_DIGITS = 9


def add_arguments(parser: argparse.ArgumentParser) -> None:
    kind = kinds.get(parser.get_default("command"))
    main = kind.writer.exports[0].file
    parser.set_defaults(**_defaults())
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
    if kind.reader.columns:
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
        _add_search_arguments(parser)
        look_up.add_arguments(parser)
    parser.add_argument("--examples", default="", metavar="FILE", help="pairs that you have decided, to guide a judge")
    options.add_common(parser, kind)
    judging.add_arguments(parser)


def _defaults() -> dict[str, Any]:
    """Return the values of the flags that not every kind has, and of what `lit-dedup` sets otherwise."""
    return {
        "map": [],
        "no_header": False,
        "searches": "",
        "screened": [],
        "known": [],
        "start_update": None,
        "set_aside": [],
        "previous_studies": None,
        "previous_reports": None,
        "retractions": "",
        "folder_pattern": "*",
        "says_unverified": False,
    }


def _add_search_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--searches", metavar="FILE", help="a table or JSON file with each search's files and details")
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
    parser.add_argument(
        "--start-update",
        nargs="?",
        const="",
        metavar="DATE",
        help="with --project: close its round first, so that the files are an update",
    )
    parser.add_argument(
        "--set-aside",
        action="append",
        metavar="FILTER",
        help="remove these papers before screening, as in category=meeting-abstract,registration or year=..2009",
    )
    for what in "studies", "reports":
        parser.add_argument(
            f"--previous-{what}", type=_count, metavar="N", help=f"{what} in the review's previous version"
        )


def _count(text: str) -> int:
    if not (text.isdecimal() and len(text) <= _MOST_DIGITS):
        raise argparse.ArgumentTypeError(f"{text} is not a whole number")
    return int(text)


def run(arguments: argparse.Namespace) -> int:
    kind = kinds.get(arguments.command)
    has_references = look_up.options(arguments) or arguments.retractions
    if has_references and arguments.output != STANDARD_OUTPUT:
        arguments.export = [*arguments.export, RESULTS_FILE]
    outputs = _outputs(kind, arguments)
    for flag in "inputs", "screened", "known":
        setattr(arguments, flag, [path for name in getattr(arguments, flag) or () for path in expanded(name)])
    if not (arguments.inputs or arguments.input_dir or arguments.ingest_verdicts or arguments.project):
        raise InputError("Name the files to read with --inputs, or their folder with --input-dir.")
    if arguments.start_update is not None and not arguments.project:
        raise InputError("--start-update needs --project. Without one, give last time's files with --screened.")
    if arguments.says_unverified and not (arguments.no_verify or arguments.look_up):
        say("Note: nothing is verified online. DOIs and other details stay as the files give them.")
    if arguments.examples:
        arguments.context = "\n\n".join(filter(None, [arguments.context, _examples(arguments)]))
    with ExitStack() as stack:
        chooser = _Chooser(kind, arguments, outputs, stack)
        chooser.choose()
        request = Request(
            kind,
            chooser.manifest,
            _mapping(kind, arguments.map),
            outputs,
            chooser.read,
            searches=searches.read(arguments.searches) if arguments.searches else (),
            earlier_outputs=chooser.earlier.still_in({path.parent for path in outputs}),
            aside_rules=[read_rule(kind, text) for text in arguments.set_aside],
            start_update=arguments.start_update,
            previous=options.given(arguments, _PREVIOUS),
        )
        return carry_out(request, arguments).exit_code


class _Chooser:
    """Goes through all the paths that the flags name, and fills the manifest. The files stay open on the stack."""

    def __init__(
        self, kind: Kind, arguments: argparse.Namespace, outputs: Mapping[Path, Export], stack: ExitStack
    ) -> None:
        self._kind = kind
        self._arguments = arguments
        self._stack = stack
        self._targets = list(outputs)
        if arguments.emit_pairs:
            self._targets.append(Path(arguments.emit_pairs))
        self._encoding = intake.checked_encoding(arguments.encoding)
        self.manifest = Manifest(kind)
        self.read = [Path(name) for name in (arguments.searches, arguments.examples, arguments.retractions) if name]
        """The paths of all inputs."""
        if look_up.options(arguments) and not arguments.project:
            self.read.append(look_up.replies_path(arguments))
        folders = {Path(name).parent for name in arguments.inputs}
        if arguments.input_dir:
            folders.add(arguments.input_dir)
        logs = [path for path, export in outputs.items() if export.file == LOG_FILE]
        self.earlier = Outputs(folders, logs)

    def choose(self) -> None:
        arguments = self._arguments
        with_other_use = {path.resolve() for path in (*self.read, *map(Path, [*arguments.screened, *arguments.known]))}
        for name in arguments.screened:
            self._offer(name, self._open(name), "screened")
        if arguments.input_dir:
            self._choose_in(arguments.input_dir, with_other_use)
        inputs = [name for name in arguments.inputs if Path(name).resolve() not in with_other_use]
        skipped = swept_up(inputs, self._targets, self.earlier)
        for name in inputs:
            what = skipped.get(Path(name).resolve())
            if what:
                self.manifest.skip(printable(Path(name).name), what)
            else:
                self._offer(name, self._open(name), "hits")
        for name in arguments.known:
            self._offer(name, self._open(name), "known")
        if arguments.retractions:
            self._offer_retractions(arguments.retractions)
        for line in self.manifest.lines:
            if arguments.input_dir or line.status != "taken":
                say(str(line))
        if arguments.input_dir and "hits" not in self.manifest.roles.values():
            say(f"{arguments.input_dir} holds no input files.")

    def _offer_retractions(self, name: str) -> None:
        file = self._open(name)
        for part in intake.unpacked(self._kind, file):
            if not intake.recognise(self._kind, part, {}).is_reference:
                raise InputError(f"{part.name} is not Retraction Watch's CSV, which --retractions takes.")
        self._offer(name, file, "reference")

    def _choose_in(self, folder: Path, with_other_use: Collection[Path]) -> None:
        for path, plain_reason in in_folder(folder, self._arguments.folder_pattern):
            if path.resolve() in with_other_use:
                continue
            if plain_reason:
                self.manifest.skip(printable(path.name), plain_reason)
                continue
            file = self._open(str(path))
            reason = reason_to_skip(self._kind, file, self.earlier)
            if reason:
                self.manifest.skip(file.name, reason)
                # Windows could not replace an output that is still open.
                file.stream.close()
            else:
                self._offer(str(path), file, "hits")

    def _open(self, name: str) -> InputFile:
        file = self._stack.enter_context(opened(name))
        return InputFile(file.name, file.stream, self._encoding, not self._arguments.no_header)

    def _offer(self, name: str, file: InputFile, role: Role) -> None:
        path = Path(name)
        self.read.append(path)
        modified = datetime.fromtimestamp(path.stat().st_mtime, UTC) if name != "-" and path.is_file() else None
        self.manifest.offer(file, role, modified)


def _examples(arguments: argparse.Namespace) -> str:
    if arguments.judge == "none" and not arguments.emit_pairs:
        raise InputError("--examples needs --judge or --emit-pairs. The rules and the local models do not read them.")
    with opened(arguments.examples) as file:
        return examples.read(file)


def _outputs(kind: Kind, arguments: argparse.Namespace) -> dict[Path, Export]:
    """Return the files to write, and refuse a plan in which two have one path."""
    planned = list(_planned(kind, arguments))
    first_at: dict[Path, Export] = {}
    for path, export in planned:
        first = first_at.setdefault(path.resolve(), export)
        if first is not export:
            raise InputError(
                f"{path} would be written twice, as {first.file} and as {export.file}. Choose another name."
            )
    return dict(planned)


def _planned(kind: Kind, arguments: argparse.Namespace) -> Iterator[tuple[Path, Export]]:
    output: Path = arguments.output
    main, *others = exports(kind).values()
    yield output, main
    for export in others:
        is_asked_for = export.file in arguments.export
        if is_asked_for:
            export = export._replace(needs="")
        elif not _may_have(export.needs, arguments):
            continue
        if export.file == LOG_FILE and arguments.log:
            yield arguments.log, export
        elif export.beside and output != STANDARD_OUTPUT:
            yield output.parent / export.beside.format(stem=output.stem), export
        elif is_asked_for:
            yield output.parent / export.file, export


def _may_have(need: str, arguments: argparse.Namespace) -> bool:
    """Return whether the outcome can have what an export needs, as far as the flags tell."""
    if not need or arguments.project:
        return True
    if need == "update":
        return bool(arguments.screened or arguments.ingest_verdicts)
    return bool(arguments.set_aside)


def _mapping(kind: Kind, pairs: list[str]) -> dict[str, str]:
    mapping = {}
    for pair in pairs:
        column, _, field = (part.strip() for part in pair.rpartition("="))
        if not column:
            raise InputError(
                f'--map {pair!r}: write COLUMN=FIELD, as in --map "Paper name={kind.reader.columns[0].name}".'
            )
        mapping[column] = field
    return intake.checked_mapping(kind, mapping)
