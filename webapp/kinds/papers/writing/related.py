"""The reports that belong with a paper: its erratum, its meeting abstract, its other versions."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator
from typing import NamedTuple

from webapp.audit.fates import Fate
from webapp.audit.outcome import Outcome
from webapp.engine.types import COUNTED_ROLES, SAME_STUDY, Data
from webapp.kinds.papers import voting
from webapp.kinds.papers.matching.paper import prepare
from webapp.kinds.papers.reading.own_output import SEPARATOR
from webapp.kinds.papers.references.filling import told
from webapp.kinds.papers.references.types import NOTICES
from webapp.kinds.papers.writing.merged import MergedPaper, merged_papers

_MOST_NAMED = 6
_MEETING_ABSTRACT = "meeting abstract"
_MEDLINE_LINKS = {
    "RIN": "Retraction in",
    "ROF": "Retraction of",
    "ECI": "Expression of concern in",
    "EIN": "Erratum in",
    "EFR": "Erratum for",
    "UIN": "Update in",
    "UOF": "Update of",
    "CIN": "Comment in",
    "CON": "Comment on",
}
_STATING = (*_MEDLINE_LINKS, "T3", "related")
_OVID_LINK = re.compile(r"\[(?:Retraction|Expression of concern|Erratum|Update|Comment)\b", re.IGNORECASE)
_BRACKETED_URL = re.compile(r" ?\[https?://[^\s\]]*\]")


class _RelatedRecord(NamedTuple):
    role: str
    """What it is to the paper, such as "erratum"."""
    data: Data


def papers_with_related(outcome: Outcome, wanted: Collection[Fate]) -> Iterator[MergedPaper]:
    """The merged papers, in which `related` lists a line for each related report."""
    links: dict[int, list[tuple[int, str]]] = defaultdict(list)
    for decision in outcome.decisions():
        relation = decision.judgement.relation
        if relation and decision.state == "apart":
            links[decision.a].append((decision.b, relation))
            links[decision.b].append((decision.a, relation))
    for merged in merged_papers(outcome, wanted):
        lines = list(map(told, merged.paper.get(NOTICES, ())))
        lines += _lines(_related_records(merged, links, outcome))
        for member in merged.members:
            if "extra" in member.data:
                lines += _stated(member.data["extra"])
        lines = list(dict.fromkeys(lines))
        if len(lines) > _MOST_NAMED:
            lines[_MOST_NAMED:] = [f"and {len(lines) - _MOST_NAMED} more"]
        if lines:
            merged.paper["related"] = lines
        yield merged


def _lines(found: list[_RelatedRecord]) -> list[str]:
    """Each report once, however many databases have it, from the record that says most."""
    # The last record of a report stays.
    reports = {(role, data["year"], voting.letters(data["title"])): data for role, data in sorted(found, key=_fullness)}
    return [f"{role}: {_cited(data)}" for (role, *_), data in sorted(reports.items())]


def _fullness(record: _RelatedRecord) -> tuple[bool, int, str]:
    text = _cited(record.data)
    return bool(record.data["doi"]), len(text), text


def _related_records(
    merged: MergedPaper, links: dict[int, list[tuple[int, str]]], outcome: Outcome
) -> list[_RelatedRecord]:
    """The paper's other versions, and the records that the matcher relates to it."""
    found = []
    if len(merged.members) > 1:
        alike = {member.id for member in merged.alike()}
        others = (member.data for member in merged.members if member.id not in alike)
        found += [_RelatedRecord("other version", data) for data in others if data["doi"] or data.get("journal")]
    for other, relation in {link for member in merged.members for link in links.get(member.id, ())}:
        record = outcome.record(other)
        if record.role in COUNTED_ROLES:
            found.append(_RelatedRecord(_role(relation, record.data, merged.paper), record.data))
    return found


def _stated(extra: Data) -> Iterator[str]:
    """The reports that a record names itself, which need not be among the user's records."""
    for name in filter(extra.__contains__, _STATING):
        given = extra[name]
        for text in map(str, given if isinstance(given, list | tuple) else [given]):
            if name == "related":  # From an earlier export
                yield from text.split(SEPARATOR)
            elif name != "T3":
                yield f"{_MEDLINE_LINKS[name]}: {text}"
            elif _OVID_LINK.match(text):
                yield _BRACKETED_URL.sub("", text).strip("[]")


def _role(relation: str, other: Data, paper: Data) -> str:
    """What the other record is to this paper. A relation holds for the pair, and does not say which is which."""
    if relation == SAME_STUDY:
        return "other report of the same study"
    ours = prepare(paper)
    if relation == _MEETING_ABSTRACT:
        return "fuller report" if ours.is_abstract and not prepare(other).is_abstract else relation
    is_its_subject = ours.notice == relation and prepare(other).notice != relation
    return f"subject of this {relation}" if is_its_subject else relation


def _cited(data: Data) -> str:
    title = data["title"] or "Untitled"
    doi = f"doi:{data['doi']}" if data["doi"] else ""
    details = ", ".join(filter(None, (data.get("journal"), data["year"], doi)))
    return f"{title} ({details})" if details else title
