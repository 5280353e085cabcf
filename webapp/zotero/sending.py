"""Sends a project's papers to Zotero a part at a time, and each paper once."""

import re
import time
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta
from itertools import chain, count
from typing import NamedTuple

from filelock import Timeout

from webapp.audit.fates import ASIDE
from webapp.common.errors import InputError
from webapp.kinds.papers.reading.own_output import ID
from webapp.kinds.papers.writing.exports import cited_papers
from webapp.kinds.papers.writing.merged import MergedPaper, merged_papers
from webapp.kinds.papers.writing.ris import write_ris
from webapp.store import deliveries, listing
from webapp.store.deliveries import Detail
from webapp.store.filtering import Filter
from webapp.store.folder import Store
from webapp.store.outcome import StoredOutcome
from webapp.zotero import library
from webapp.zotero.connector import DEFAULT_PORT, NotMoved, NotSaved, Target, Targets, Zotero

FIRST_PART = 5
LARGEST_PART = 50
"""A part is small enough for a person to look for in Zotero, should a reply be lost."""
_SECONDS_A_PART = 10
_STILL_SAVING = timedelta(minutes=5)
"""Zotero goes on saving after its reply is given up on. It is taken to have stopped once it is quiet for this long."""
_LAST_PORT = 65535
_PORT_FILE = "zotero-port.txt"
KEYWORDS_DROPPED = (
    "Zotero dropped the keywords, since automatic tags are off. To keep them, open Settings › General in Zotero, and "
    "tick “Automatically tag items with keywords and subject headings”."
)


class SendingStatus(NamedTuple):
    """How far the papers of a list have come, each by its cluster."""

    waiting: list[int]
    sent: list[int]
    unknown: list[int]
    in_library: list[int]
    """The papers that the library holds, which need not be sent."""

    @property
    def total(self) -> int:
        return sum(map(len, self))


class Part(NamedTuple):
    """What came of sending one part."""

    papers: int
    next_size: int
    without_keywords: int = 0
    """How many of its papers lost their keywords."""


def checked_port(text: str) -> int:
    if not (re.fullmatch("[0-9]{1,5}", text) and 1 <= int(text) <= _LAST_PORT):
        raise InputError(f"Zotero's port must be a number from 1 to {_LAST_PORT}, not “{text[:40]}”.")
    return int(text)


def port(store: Store) -> int:
    """Return Zotero's port. It belongs to the computer and not to a project, so it is kept beside the database."""
    try:
        return checked_port((store.folder / _PORT_FILE).read_text("ascii", "replace").strip())
    except (FileNotFoundError, InputError):
        return DEFAULT_PORT


def set_port(store: Store, number: int) -> None:
    (store.folder / _PORT_FILE).write_text(f"{number}\n", "ascii")


def _twinsift_ids(outcome: StoredOutcome) -> dict[int, str]:
    """Return each paper's id in the file of all papers. An id depends on the other papers, so all are worked out."""

    def work_out() -> dict[int, str]:
        ids = {merged.cluster.id: merged.paper[ID] for merged in merged_papers(outcome)}
        taken = set(ids.values())
        # Papers that are set aside are not in that file, and can be sent all the same.
        for merged in merged_papers(outcome, ASIDE):
            stem = merged.paper[ID].partition("-")[0]
            numbered = (f"{stem}-{number}" for number in count(2))
            ids[merged.cluster.id] = next(one for one in chain([stem], numbered) if one not in taken)
            taken.add(ids[merged.cluster.id])
        return ids

    return outcome.remembered("Twinsift ids", work_out)


def standing(outcome: StoredOutcome, wanted: Filter) -> SendingStatus:
    if outcome.kind.name != "papers":
        raise InputError("Only papers can be sent to Zotero.")
    known, gone = deliveries.delivered(outcome)
    held = deliveries.in_library(outcome)
    ids = _twinsift_ids(outcome) if gone else {}
    found = SendingStatus(waiting=[], sent=[], unknown=[], in_library=[])
    for cluster in listing.exported_ids(outcome, wanted):
        state = known.get(cluster) or gone.get(ids.get(cluster, ""))
        if state == "sent":
            found.sent.append(cluster)
        elif cluster in held:
            found.in_library.append(cluster)
        elif state == "unknown":
            found.unknown.append(cluster)
        else:
            found.waiting.append(cluster)
    return found


def usual_target(outcome: StoredOutcome, targets: Targets) -> str:
    """Return the id of the collection that this project last sent to, or else of the one selected in Zotero."""
    last = deliveries.last(outcome.project)
    # On another computer, the same collection has another id.
    namesakes = [one.id for one in targets.every if last and one.name == last["target"]]
    if last and last.get("target_id") in namesakes:
        return last["target_id"]
    return namesakes[0] if len(namesakes) == 1 else targets.selected


def send_part(
    store: Store, project_id: int, wanted: Filter, zotero: Zotero, target_id: str, size: int = FIRST_PART
) -> Part:
    """Send the next papers that wait. Raises `NotSaved` or `ReplyLost`.

    No transaction is open while Zotero works, so the project stays free for others.
    """
    size = min(max(size, 1), LARGEST_PART)
    with _alone(store, project_id):
        part = _next_papers(store, project_id, wanted, size)
        if not part:
            return Part(0, size)
        records = [b"".join(write_ris([merged.paper])) for merged in part]
        target = zotero.select(target_id)
        with store.write(project_id) as project:
            deliveries.begin(project, [_detail(merged, target, position) for position, merged in enumerate(part)])
        kept = [merged.members[0].id for merged in part]
        began = time.monotonic()
        try:
            saved = zotero.save(b"".join(records), len(part))
        except NotSaved:
            _settle(store, project_id, missing=kept)
            raise
        _settle(store, project_id, arrived=kept)
        # They are always moved, since the user may have selected another collection in the meantime.
        if not zotero.move(saved.session, target):
            raise NotMoved(
                f"The last {len(part)} reached Zotero, but it did not confirm that they are in “{target.name}”. "
                "If they are not, look in the collection that is selected there."
            )
    without_keywords = 0 if saved.has_tags else sum(b"\nKW  - " in record for record in records)
    return Part(len(part), _next_size(len(part), time.monotonic() - began), without_keywords)


def _next_papers(store: Store, project_id: int, wanted: Filter, size: int) -> list[MergedPaper]:
    with store.read(project_id) as project:
        outcome = StoredOutcome(project)
        waiting = standing(outcome, wanted).waiting[:size]
        papers = list(cited_papers(listing.FilteredOutcome(outcome, waiting)))
        ids = _twinsift_ids(outcome)
    for merged in papers:
        merged.paper[ID] = ids[merged.cluster.id]
    return papers


def _detail(merged: MergedPaper, target: Target, position: int) -> Detail:
    return Detail(
        records=[member.id for member in merged.members],
        twinsift_id=merged.paper[ID],
        title=merged.paper["title"],
        target=target.name,
        target_id=target.id,
        position=position,
    )


def _next_size(papers: int, seconds: float) -> int:
    """Return as many papers as Zotero saves in a few seconds. It grows slowly, since one quick part proves little."""
    in_time = int(papers * _SECONDS_A_PART / max(seconds, 0.001))
    return max(1, min(in_time, 2 * papers, LARGEST_PART))


def _settle(store: Store, project_id: int, *, arrived: Collection[int] = (), missing: Collection[int] = ()) -> None:
    with store.write(project_id) as project:
        deliveries.settle(project, arrived=arrived, missing=missing)


def answer(store: Store, project_id: int, asked: Collection[int], arrived: Collection[int]) -> None:
    """Take a person's word on which of the unknown papers are in Zotero. The others will be sent again."""
    with _alone(store, project_id):
        _settle(store, project_id, arrived=arrived, missing=asked)


def look_for_unknown(store: Store, project_id: int, zotero: Zotero) -> None:
    """Settle the unknown papers by reading Zotero, as far as it has finished saving. Raises `library.ApiOff`."""
    with _alone(store, project_id):
        with store.read(project_id) as project:
            unknown = deliveries.unknown(StoredOutcome(project))
        if not unknown:
            return
        times = [datetime.fromisoformat(sent_at) for sent_at, _ in unknown]
        added = library.added_since(zotero, times[0])
        asked = {paper["records"][0]: paper["twinsift_id"] for _, paper in unknown}
        has_stopped = datetime.now(UTC) - max(added.latest, times[-1]) >= _STILL_SAVING
        arrived = [record for record, its_id in asked.items() if its_id in added.twinsift_ids]
        _settle(store, project_id, arrived=arrived, missing=asked if has_stopped else ())


def forget(store: Store, project_id: int, wanted: Filter, shown: int) -> None:
    """Forget that the papers of a list were sent, if they are still as many as the user was shown."""
    with _alone(store, project_id), store.write(project_id) as project:
        outcome = StoredOutcome(project)
        sent = standing(outcome, wanted).sent
        if len(sent) != shown:
            raise InputError("What was sent has changed since this page was drawn, so nothing was forgotten.")
        ids = _twinsift_ids(outcome)
        deliveries.forget(outcome, {cluster: ids[cluster] for cluster in sent}, all_gone=wanted == Filter())


def is_under_way(store: Store, project_id: int) -> bool:
    """Return whether a part is being sent right now, from any tab or command."""
    try:
        with store.lock(f"zotero-{project_id}").acquire(blocking=False):
            return False
    except Timeout:
        return True


@contextmanager
def _alone(store: Store, project_id: int) -> Iterator[None]:
    try:
        held = store.lock(f"zotero-{project_id}").acquire(timeout=1)
    except Timeout:
        raise InputError("These papers are being sent from another tab or command. Wait until it is done.") from None
    with held:
        yield
