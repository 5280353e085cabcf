"""A cluster as the exports give it: one flat object in the shape that literature pipelines read."""

import re
from collections.abc import Collection, Iterator, Sequence
from hashlib import blake2b
from typing import NamedTuple

from webapp.audit.fates import EXPORTED, Fate
from webapp.audit.outcome import Cluster, Outcome
from webapp.engine.types import Data, Record, Settings
from webapp.kinds.papers import languages, merging, voting
from webapp.kinds.papers.categories import categorised
from webapp.kinds.papers.matching.stages import is_retracted
from webapp.kinds.papers.reading.json_records import PIPELINE_FORMAT
from webapp.kinds.papers.reading.name_forms import SUFFIX
from webapp.kinds.papers.reading.own_output import CATEGORY, ID, PROVENANCE, SEPARATOR, STUDY
from webapp.kinds.papers.references.filling import filled
from webapp.kinds.papers.studies import own_registration

_SHAPE = dict.fromkeys(("title", "authors", "year", "doi", "abstract", "journal", "url", "sources", "alt_url"), "")
_IDENTIFIERS = {"doi": "doi:", "pmid": "PMID ", "pmcid": ""}
_ID_FORM = re.compile(r"ts[0-9a-f]{12}(?:-[0-9]{1,6})?")
_RETRACTION_LABEL = re.compile(r"\W*retracted(?: article)?\W+", re.IGNORECASE)
_TITLE_START = 24


class MergedPaper(NamedTuple):
    cluster: Cluster
    members: Sequence[Record]
    """The kept record comes first."""
    paper: Data

    def alike(self) -> Sequence[Record]:
        return merging.of_kept_version(self.cluster, self.members)


def as_paper(members: Sequence[Record], data: Data) -> Data:
    """`data` with the keys that every exported paper has. `members` start with the kept record."""
    paper = _SHAPE | data
    paper["sources"] = merging.sources(members)
    if len(members) > 1:
        paper["alt_url"], paper["other_urls"] = merging.other_urls(members, paper["url"])
        if not paper["other_urls"]:
            del paper["other_urls"]
    if is_retracted(data):
        paper["retracted"] = True
    provenance = [line for member in members for line in _provenance(member, paper)]
    if provenance:
        paper[PROVENANCE] = list(dict.fromkeys(provenance))
    return paper


def _provenance(member: Record, paper: Data) -> list[str]:
    """Where a record can be found again, with any identifier of its own that the paper does not bear."""
    data = member.data
    earlier = data.get("extra", {}).get(PROVENANCE)
    if earlier:
        return list(map(str, earlier)) if isinstance(earlier, list) else str(earlier).split(SEPARATOR)
    facts = [data[key] for key in ("database", "platform", "accession_number") if key in data]
    for key, label in _IDENTIFIERS.items():
        value = data.get(key)
        if value and value != paper.get(key):
            facts.append(label + value)
    return [f"{member.source}: {', '.join(dict.fromkeys(facts))}"] if facts else []


def merged_papers(
    outcome: Outcome, wanted: Collection[Fate] = EXPORTED, *, only_duplicated: bool = False
) -> Iterator[MergedPaper]:
    """The papers that have one of these fates. Where two would have one id, the later gets a number after it."""
    settings, studies = outcome.run.settings, outcome.studies.names
    given: dict[str, int] = {}
    for whole in outcome.clusters():
        cluster = whole.counted()
        if cluster.fate(outcome) not in wanted or (only_duplicated and len(cluster.members) == 1):
            continue
        merged = merged_paper(cluster, settings)
        merged.paper[STUDY] = studies.get(cluster.id, "")
        its_id = merged.paper[ID]
        times = given.get(its_id, 0) + 1
        given[its_id] = times
        if times > 1:
            merged.paper[ID] = f"{its_id}-{times}"
        yield merged


def merged_paper(cluster: Cluster, settings: Settings) -> MergedPaper:
    members = merging.kept_first(cluster, settings)
    whole = filled(cluster, members, merging.merge(cluster, members, settings).data).data
    paper = as_paper(members, whole)
    paper[CATEGORY] = categorised(cluster, whole, settings).category
    language = languages.name(whole.get("language", ""))
    if language:
        paper["language"] = language
    paper[ID] = cluster.remembered("id", lambda: _twinsift_id(members, _uncorrected(cluster, members, settings)))
    return MergedPaper(cluster, members, paper)


def _uncorrected(cluster: Cluster, members: Sequence[Record], settings: Settings) -> Data:
    """The merged record without what a person corrected or a look-up filled in. Neither makes it another paper."""
    if cluster.picks or cluster.typed:
        cluster = cluster._replace(picks={}, typed={}, memo=None)
    return merging.merge(cluster, members, settings).data


def _twinsift_id(members: Sequence[Record], data: Data) -> str:
    """The id that an earlier export gave the paper, or else one made of what identifies it."""
    earlier = [str(member.data["extra"][ID]) for member in members if ID in member.data.get("extra", ())]
    earlier = [its_id for its_id in earlier if _ID_FORM.fullmatch(its_id)]
    if earlier:
        return min(earlier)
    label = _RETRACTION_LABEL.match(data["title"])
    title = data["title"][label.end() if label else 0 :]
    number = own_registration(data) or data.get("pmid")
    if data["doi"]:
        # The abstracts of a supplement, and the chapters of a book, may share a DOI.
        parts = [data["doi"], voting.letters(title[: _TITLE_START * 3])[:_TITLE_START]]
    elif number:
        parts = [number]
    else:
        parts = [voting.letters(title), data["year"], voting.letters(voting.first_family_name(data))]
    return "ts" + blake2b("\n".join(parts).encode(), digest_size=6).hexdigest()


def pipeline_objects(outcome: Outcome, wanted: Collection[Fate] = EXPORTED) -> Iterator[Data]:
    from_pipeline = {batch.id for batch in outcome.run.batches if batch.format == PIPELINE_FORMAT}
    for _, members, paper in merged_papers(outcome, wanted):
        yield _with_own_keys(paper, members[0], from_pipeline)


def _with_own_keys(paper: Data, kept: Record, from_pipeline: Collection[int]) -> Data:
    """The paper with a pipeline's own keys back where it had them.

    A database's keys stay under `extra`, where a column called "source" cannot be taken for ours.
    """
    if kept.batch in from_pipeline:
        extra = paper.pop("extra", {})
        for key, value in extra.items():
            paper.setdefault(key, value)
        if "type" in extra and paper.get("type") == kept.data.get("type"):
            paper["type"] = extra["type"]
        paper["authors"] = _given_names_first(paper["authors"], paper.get("author_list", ()))
    if kept.input_id is not None:
        paper.setdefault("id", kept.input_id)
    return paper


def _given_names_first(authors: str, names: Sequence[str]) -> str:
    """The form that pipelines read: "Ann Lee, Bo Chen". Text that has it already stays as it was written."""
    if not names:
        return authors
    family, inverted, _ = names[0].partition(", ")
    is_parted_by_commas = ";" not in authors and authors.count(",") >= len(names) - 1
    has_family_name_first = inverted and authors.startswith(family)
    if is_parted_by_commas and not has_family_name_first:
        return authors
    written = []
    for name in names:
        family, _, given = name.partition(", ")
        words = [*given.split(), family]
        words.sort(key=lambda word: bool(SUFFIX.fullmatch(word)))  # "Jr." goes last.
        written.append(" ".join(words))
    if voting.is_cut("authors", authors):
        written.append("et al.")
    return ", ".join(written)
