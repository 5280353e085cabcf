"""A cluster as the exports give it: one flat object in the shape that literature pipelines read."""

from collections.abc import Collection, Iterator, Sequence

from webapp.audit.outcome import Cluster, Outcome
from webapp.engine.types import Data, Record
from webapp.kinds.papers import merging
from webapp.kinds.papers.matching import is_retracted
from webapp.kinds.papers.reading.name_forms import SUFFIX

_PIPELINE_FORMAT = "Pipeline JSON"
_SHAPE = dict.fromkeys(("title", "authors", "year", "doi", "abstract", "journal", "url", "sources", "alt_url"), "")


def as_paper(members: Sequence[Record], data: Data) -> Data:
    """`data` with the keys that every exported paper has. `members` start with the kept record."""
    paper = _SHAPE | data
    if len(members) == 1:
        paper["sources"] = list(members[0].sources)
    else:
        paper["sources"] = merging.sources(members)
        paper["alt_url"] = merging.alt_url(members, paper["url"])
    if is_retracted(data):
        paper["retracted"] = True
    return paper


def merged_papers(
    outcome: Outcome, *, only_new: bool = False, only_duplicated: bool = False
) -> Iterator[tuple[Cluster, Sequence[Record], Data]]:
    """Each cluster, its members with the kept record first, and its paper."""
    settings, known = outcome.run.settings, outcome.run.known_batches
    for whole in outcome.clusters():
        cluster = whole.without(known)
        if cluster is None or (only_new and cluster.screened) or (only_duplicated and len(cluster.members) == 1):
            continue
        members = merging.kept_first(cluster, settings)
        yield cluster, members, as_paper(members, merging.merge(members, cluster.picks).data)


def pipeline_objects(outcome: Outcome, *, only_new: bool = False) -> Iterator[Data]:
    from_pipeline = {batch.id for batch in outcome.run.batches if batch.format == _PIPELINE_FORMAT}
    for _, members, paper in merged_papers(outcome, only_new=only_new):
        yield _with_own_keys(paper, members[0], from_pipeline)


def _with_own_keys(paper: Data, kept: Record, from_pipeline: Collection[int]) -> Data:
    """Put a pipeline's own keys back where it had them. A database's stay under `extra`, where a column
    called "source" cannot be taken for ours."""
    if kept.batch in from_pipeline:
        paper["authors"] = _given_names_first(paper["authors"], paper.get("author_list", ()))
        extra = paper.pop("extra", {})
        for key, value in extra.items():
            paper.setdefault(key, value)
        if "type" in extra and paper["type"] == kept.data.get("type"):
            paper["type"] = extra["type"]
    if kept.input_id is not None:
        paper.setdefault("id", kept.input_id)
    return paper


def _given_names_first(authors: str, names: Sequence[str]) -> str:
    """The form that pipelines read: "Ann Lee, Bo Chen". Text that has it already stays as it was written."""
    if not names:
        return authors
    family, inverted, _ = names[0].partition(", ")
    if ";" not in authors and authors.count(",") >= len(names) - 1 and not (inverted and authors.startswith(family)):
        return authors
    written = []
    for name in names:
        family, _, given = name.partition(", ")
        words = [*given.split(), family]
        written.append(" ".join(sorted(words, key=lambda word: bool(SUFFIX.fullmatch(word)))))
    return ", ".join(written + ["et al."] * merging.is_cut("authors", authors))
