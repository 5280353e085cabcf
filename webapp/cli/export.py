"""`twinsift export`: a project's results for another program, whole or filtered, as a file or straight to Zotero."""

import argparse
from contextlib import suppress
from functools import partial
from pathlib import Path

from webapp.audit.facets import GAPS
from webapp.batch.outputs import check_targets, exports, in_words, refuse_stored, write_files
from webapp.cli import options
from webapp.cli.terminal import confirm, progress_bar, require_terminal, say
from webapp.common.errors import InputError
from webapp.common.phrases import counted
from webapp.store import deliveries, filtering, listing, rounds
from webapp.store.filtering import Filter
from webapp.store.folder import Store
from webapp.store.outcome import StoredOutcome
from webapp.zotero import sending
from webapp.zotero.connector import NotMoved, NotRunning, NotSaved, ReplyLost, Target, Targets, Zotero


def add_arguments(parser: argparse.ArgumentParser) -> None:
    what = parser.add_mutually_exclusive_group(required=True)
    what.add_argument("name", nargs="?", metavar="NAME", help="the file to write, such as endnote.ris")
    what.add_argument("--to-zotero", action="store_true", help="send the papers that were not yet sent to Zotero")
    parser.add_argument("--project", required=True, metavar="NAME", help="the project to export")
    parser.add_argument("-o", "--output", type=options.file_to_write, metavar="FILE", help="default: NAME")
    parser.add_argument("--round", type=int, metavar="N", help="the file as it was when this round was closed")
    options.add_data_dir(parser)

    filters = parser.add_argument_group("only the papers that pass all of these filters")
    add = partial(filters.add_argument, action="append", default=[])
    add("--search", dest="q", metavar="WORDS", help="in the title, the authors or an identifier")
    filters.add_argument("--abstracts", action="append_const", const="yes", default=[], help="search abstracts too")
    add("--source", metavar="NAME", help="found by this search")
    add("--only", action="extend", nargs="+", metavar="NAME", help="found by these searches and no other")
    add("--category", metavar="NAME", help="in this category, or in any of several")
    add("--language", metavar="NAME", help="in this language, or in any of several")
    add("--not-language", metavar="NAME", help="in a known language that is not this one")
    add("--year", metavar="YEARS", help="published in this year, or in a range such as 2010..2015")
    add("--lacks", choices=GAPS, help="without this field")
    filters.add_argument("--retracted", action="append_const", const="yes", default=[], help="marked as retracted")
    add("--study", metavar="NAME", help=f"a report of this study, or with {filtering.ANY_STUDY} of any")
    add("--state", choices=filtering.STATES, help="new: not screened before")
    add("--size", choices=filtering.SIZES, help="merged from this many records")
    add("--rule", metavar="NAME", help="merged by this rule")

    zotero = parser.add_argument_group("with --to-zotero")
    zotero.add_argument(
        "--collection", metavar="NAME", help="default: the one last sent to, or else the one selected in Zotero"
    )
    zotero.add_argument("--zotero-port", metavar="N", help="default: as set in the dashboard")
    zotero.add_argument(
        "--unknown", choices=("arrived", "missing"), help="what became of the papers that Zotero did not confirm"
    )
    parser.add_argument("--yes", "-y", action="store_true", help="ask no questions")


def run(arguments: argparse.Namespace) -> int:
    store = Store.open(arguments.data_dir)
    project_id = store.project_named(arguments.project)
    with store.read(project_id) as project:
        wanted = filtering.read(project.kind, {name: getattr(arguments, name, ()) for name in filtering.NAMES})
        filtering.checked(StoredOutcome(project), wanted)
    if arguments.round is not None and (arguments.to_zotero or wanted != Filter()):
        raise InputError("--round writes a closed round's file as it was. It cannot be filtered, or sent to Zotero.")
    if arguments.to_zotero:
        return _send(store, project_id, wanted, arguments)
    return _write(store, project_id, wanted, arguments)


def _write(store: Store, project_id: int, wanted: Filter, arguments: argparse.Namespace) -> int:
    path = arguments.output or Path(arguments.name)
    with store.read(project_id) as project:
        offered = exports(project.kind)
        outcome = StoredOutcome(project)
        if arguments.name not in offered:
            raise InputError(f"There is no output {arguments.name!r}. The outputs are: {', '.join(offered)}.")
        check_targets([path], ())
        refuse_stored([path], outcome.run.batches)
        if arguments.round is None:
            content = listing.write(offered[arguments.name], outcome, wanted)
        else:
            content = rounds.download(project, arguments.round, arguments.name)
        write_files({path: lambda: content})
        if wanted != Filter():
            say(f"The filters leave {counted(len(listing.exported_ids(outcome, wanted)), 'paper')}.")
    say(f"Wrote {in_words(path)}.")
    return 0


def _send(store: Store, project_id: int, wanted: Filter, arguments: argparse.Namespace) -> int:
    port = sending.checked_port(arguments.zotero_port) if arguments.zotero_port else sending.port(store)
    if arguments.unknown:
        asked = [paper["records"][0] for paper in _unknown(store, project_id)]
        sending.answer(store, project_id, asked, asked if arguments.unknown == "arrived" else ())
    # If Zotero cannot be read, the user is asked below.
    with suppress(InputError):
        sending.look_for_unknown(store, project_id, Zotero(port))
    with store.read(project_id) as project:
        before = sending.standing(StoredOutcome(project), wanted)
    held = f" Already in your library: {len(before.in_library):,}." if before.in_library else ""
    say(f"Sent before: {len(before.sent):,}.{held} To send: {len(before.waiting):,}.")
    failed = False
    try:
        if before.waiting:
            _send_waiting(store, project_id, wanted, Zotero(port), len(before.waiting), arguments)
    except NotRunning as error:
        say(f"Error: {error} Start it and try again, or export merged_results.ris and import that.")
        failed = True
    except (NotSaved, NotMoved, ReplyLost) as error:  # Earlier parts have gone, so this is no mere bad input.
        say(f"Error: {error}")
        failed = True
    unknown = _unknown(store, project_id)
    if unknown:
        _show_unknown(unknown)
    return 1 if failed or unknown else 0


def _show_unknown(papers: list[deliveries.Detail]) -> None:
    say(f"Zotero did not confirm {counted(len(papers), 'paper')}, sent to “{papers[0]['target']}”:")
    for paper in papers:
        say(f"  {paper['title'] or '(no title)'}")
    say("Zotero may go on saving for some minutes. If it lets other programs read it, run this again after that.")
    say("Otherwise look for them there, and run this again with --unknown arrived or --unknown missing.")
    say("If only some arrived, tick those in the dashboard.")


def _unknown(store: Store, project_id: int) -> list[deliveries.Detail]:
    with store.read(project_id) as project:
        return [paper for _, paper in deliveries.unknown(StoredOutcome(project))]


def _send_waiting(
    store: Store, project_id: int, wanted: Filter, zotero: Zotero, total: int, arguments: argparse.Namespace
) -> None:
    targets = zotero.targets()
    with store.read(project_id) as project:
        target = _chosen(targets, arguments.collection, sending.usual_target(StoredOutcome(project), targets))
    if not arguments.yes:
        require_terminal("sending")
        if not confirm(f"Send {counted(total, 'paper')} to “{target.name}”?"):
            say("Nothing was sent.")
            return
    done = 0
    size = sending.FIRST_PART
    is_warned = False
    with progress_bar() as progress:
        while True:
            part = sending.send_part(store, project_id, wanted, zotero, target.id, size)
            if not part.papers:
                break
            done += part.papers
            size = part.next_size
            if part.without_keywords and not is_warned:
                say(f"Warning: {sending.KEYWORDS_DROPPED}")
                is_warned = True
                if not (arguments.yes or confirm("Go on?")):
                    break
            progress("Sending", done, total)
    say(f"Sent {counted(done, 'paper')} to “{target.name}”.")


def _chosen(targets: Targets, name: str | None, usual: str) -> Target:
    if name:
        fitting = [one for one in targets.every if name in (one.name, one.name.rpartition(" › ")[2])]
    else:
        fitting = [one for one in targets.every if one.id == usual]
    if len(fitting) != 1:
        choices = "".join(f"\n  {one.name}" for one in fitting or targets.every)
        raise InputError(f"Name one of Zotero's collections with --collection:{choices}")
    return fitting[0]
