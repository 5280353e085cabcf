"""Sends a project's papers to Zotero a part at a time, and each paper once."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager
from typing import NamedTuple

from filelock import Timeout

from webapp.errors import InputError
from webapp.kinds.papers.reading.own_output import ID
from webapp.kinds.papers.writing.exports import cited_papers
from webapp.kinds.papers.writing.ris import write_ris
from webapp.store import deliveries, listing
from webapp.store.deliveries import Detail
from webapp.store.folder import Store
from webapp.store.outcome import StoredOutcome
from webapp.zotero.connector import DEFAULT_PORT, NotMoved, NotSaved, Target, Zotero

PART = 50
"""Few enough for a person to look for in Zotero, should a reply be lost."""
_PORT_FILE = "zotero-port.txt"


class Standing(NamedTuple):
    """How far the papers of a list have come."""

    waiting: list[int]
    """The clusters that are yet to be sent."""
    sent: int
    unknown: int

    @property
    def total(self) -> int:
        return len(self.waiting) + self.sent + self.unknown


def checked_port(text: str) -> int:
    if not (text.isascii() and text.isdecimal() and len(text) <= 5 and 0 < int(text) < 1 << 16):
        raise InputError(f"Zotero's port must be a number from 1 to 65535, not “{text[:40]}”.")
    return int(text)


def port(store: Store) -> int:
    """It belongs to the computer and not to a project, so it is kept beside the database."""
    try:
        return checked_port((store.folder / _PORT_FILE).read_text("ascii", "replace").strip())
    except (FileNotFoundError, InputError):
        return DEFAULT_PORT


def set_port(store: Store, number: int) -> None:
    (store.folder / _PORT_FILE).write_text(f"{number}\n", "ascii")


def standing(outcome: StoredOutcome, wanted: listing.Filter) -> Standing:
    if outcome.kind.name != "papers":
        raise InputError("Only papers can be sent to Zotero.")
    known, gone = deliveries.delivered(outcome)
    ids = listing.exported_ids(outcome, wanted)
    if gone:
        for cluster in outcome.load([one for one in ids if one not in known]):
            if state := gone.get(outcome.kind.handed(cluster, outcome.settings).identity):
                known[cluster.id] = state
    states = [known.get(one) for one in ids]
    return Standing([one for one in ids if one not in known], states.count("sent"), states.count("unknown"))


def send_part(store: Store, project_id: int, wanted: listing.Filter, zotero: Zotero, target_id: str) -> int:
    """Send the next papers that wait, and return how many. Raises `NotSaved` or `ReplyLost`.

    No transaction is open while Zotero works, so the project stays free for others.
    """
    with _alone(store, project_id):
        target = _target(zotero, target_id)
        with store.read(project_id) as project:
            outcome = StoredOutcome(project)
            part = list(cited_papers(listing.Selection(outcome, standing(outcome, wanted).waiting[:PART])))
        if not part:
            return 0
        ris = b"".join(write_ris(merged.paper for merged in part))
        kept = [merged.members[0].id for merged in part]
        details = [
            Detail(
                records=[m.id for m in members],
                twinsift_id=paper[ID],
                title=paper["title"],
                target=target.name,
                position=position,
            )
            for position, (_, members, paper) in enumerate(part)
        ]
        with store.write(project_id) as project:
            deliveries.begin(project, details)
        try:
            session = zotero.save(ris, len(part))
        except NotSaved:
            _settle(store, project_id, missing=kept)
            raise
        # Always, since the user may have selected another collection in the meantime.
        moved = zotero.move(session, target)
        _settle(store, project_id, arrived=kept)
        if not moved:
            raise NotMoved(
                f"The last {len(part)} reached Zotero, but it did not confirm that they are in “{target.name}”. "
                "Look for them in the collection that was selected there."
            )
        return len(part)


def _target(zotero: Zotero, target_id: str) -> Target:
    for target in zotero.targets().every:
        if target.id == target_id:
            return target
    raise NotSaved("Zotero no longer has the collection that you chose. Choose another.")


def _settle(store: Store, project_id: int, *, arrived: Collection[int] = (), missing: Collection[int] = ()) -> None:
    with store.write(project_id) as project:
        deliveries.settle(project, arrived=arrived, missing=missing)


def answer(store: Store, project_id: int, asked: Collection[int], arrived: Collection[int]) -> None:
    """Take a person's word on which of the unknown papers are in Zotero. The others will be sent again."""
    with _alone(store, project_id):
        _settle(store, project_id, arrived=arrived, missing=asked)


def forget(store: Store, project_id: int) -> None:
    with _alone(store, project_id), store.write(project_id) as project:
        deliveries.forget(project)


@contextmanager
def _alone(store: Store, project_id: int) -> Iterator[None]:
    try:
        held = store.lock(f"zotero-{project_id}").acquire(timeout=1)
    except Timeout:
        raise InputError("These papers are being sent from another tab or command. Wait until it is done.") from None
    with held:
        yield
