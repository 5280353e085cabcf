"""The files that a finished deduplication of papers can be saved as. Each one streams."""

from collections.abc import Callable, Collection, Iterable, Iterator
from functools import partial

from webapp.audit.fates import ASIDE, EXPORTED, Fate
from webapp.audit.outcome import Outcome
from webapp.common.phrases import shortened
from webapp.engine.types import Data, Record
from webapp.formats.csv_writer import write_csv
from webapp.formats.json_writer import write_array
from webapp.kinds.base import Export
from webapp.kinds.papers.fields import FIELDS, Tidy, tidied_as
from webapp.kinds.papers.reading.notes import own_notes
from webapp.kinds.papers.reading.own_output import CATEGORY, ID, PROVENANCE, SEPARATOR, SET_ASIDE_NOTE, STUDY
from webapp.kinds.papers.references import results
from webapp.kinds.papers.writing.bibtex import write_bibtex
from webapp.kinds.papers.writing.covidence import write_covidence, write_rayyan
from webapp.kinds.papers.writing.csl import write_csl
from webapp.kinds.papers.writing.for_zotero import carried_tags
from webapp.kinds.papers.writing.merged import MergedPaper, as_paper, merged_papers, pipeline_objects
from webapp.kinds.papers.writing.related import papers_with_related
from webapp.kinds.papers.writing.report_files import REPORT_EXPORTS
from webapp.kinds.papers.writing.ris import ENDNOTE, PLAIN, ZOTERO, write_ris

_CSV_FIELDS = (
    *(field.name for field in FIELDS),
    *("alt_url", "retracted", "related", "twinsift_sources", "twinsift_cluster", "twinsift_records", ID, PROVENANCE),
    *(CATEGORY, STUDY),
)
_LISTS_OF_PROSE = (*tidied_as(Tidy.PARAGRAPHS), "related", PROVENANCE)
"""Their items may hold a semicolon."""
_ONLY_NEW = (Fate.TO_SCREEN,)
_LONGEST_CELL = 32_000
"""Excel breaks a row at a cell of more than 32,767 characters."""


def cited_papers(outcome: Outcome, wanted: Collection[Fate] = EXPORTED) -> Iterator[MergedPaper]:
    """The papers as a person will see them: with their related reports, and no database's boilerplate."""
    formats = {batch.id: batch.format for batch in outcome.run.batches}
    no_keywords = outcome.run.settings.get("no_keywords")
    for merged in papers_with_related(outcome, wanted):
        carried = carried_tags(merged.alike(), formats)
        if no_keywords:
            carried = [(tag, value) for tag, value in carried if tag != "KW"]
        merged.paper["carried_tags"] = carried
        merged.paper["notes"] = own_notes([member.data for member in merged.members])
        yield merged


def _json(outcome: Outcome, wanted: Collection[Fate] = EXPORTED) -> Iterator[bytes]:
    return write_array(pipeline_objects(outcome, wanted), indent=True)


def _csv(outcome: Outcome, wanted: Collection[Fate] = EXPORTED) -> Iterator[bytes]:
    def cell(paper: Data, field: str) -> str:
        value = paper.get(field, "")
        if field in _LISTS_OF_PROSE:
            return shortened(SEPARATOR.join(value), _LONGEST_CELL)
        return value if isinstance(value, str) else "; ".join(value)

    def rows() -> Iterator[list[str]]:
        for cluster, members, paper in cited_papers(outcome, wanted):
            paper |= {
                "authors": paper.get("author_list", paper["authors"]),
                "retracted": "yes" if "retracted" in paper else "",
                "twinsift_sources": paper["sources"],
                "twinsift_cluster": str(cluster.id),
                "twinsift_records": str(len(members)),
            }
            yield [cell(paper, field) for field in _CSV_FIELDS]

    return write_csv(_CSV_FIELDS, rows())


def _with_writer(
    write: Callable[[Iterable[Data]], Iterator[bytes]], wanted: Collection[Fate] = EXPORTED
) -> Callable[[Outcome], Iterator[bytes]]:
    """A function that writes an outcome's papers of these fates with `write`."""
    return lambda outcome: write(merged.paper for merged in cited_papers(outcome, wanted))


def _set_aside(outcome: Outcome) -> Iterator[Data]:
    for cluster, _, paper in cited_papers(outcome, ASIDE):
        yield paper | {"notes": [f"{SET_ASIDE_NOTE}: {outcome.grounds.caught[cluster.id].reason}", *paper["notes"]]}


def _removed(outcome: Outcome) -> Iterator[Data]:
    """Each removed duplicate as a paper of its own, with a note of the record that was kept."""
    for _, (kept, *removed), paper in merged_papers(outcome, (*EXPORTED, *ASIDE), only_duplicated=True):
        doi = f"doi:{paper['doi']}" if paper["doi"] else ""
        details = ", ".join(filter(None, (paper["year"], doi, f"from {kept.source}")))
        note = f"Duplicate of kept record {kept.id}: {paper['title'] or 'Untitled'} ({details})"
        for member in removed:
            notes = [note, *member.data.get("notes", ()), *_other_fields(member)]
            yield as_paper([member], member.data) | {"notes": notes}


def _other_fields(record: Record) -> list[str]:
    """A note with the fields that Twinsift has no name for, so that the archive has the record whole."""
    fields = [
        f"{name}: {'; '.join(map(str, value)) if isinstance(value, list) else value}"
        for name, value in record.data.get("extra", {}).items()
    ]
    return ["Other fields: " + SEPARATOR.join(fields)] if fields else []


def _destination(destination: str, file: str, how: str, write: Callable[[Outcome], Iterator[bytes]]) -> Export:
    return Export(file, destination, how, write, is_destination=True, filterable=True)


def _only_new(form: str, write: Callable[[Outcome], Iterator[bytes]], *, beside: bool) -> Export:
    file = f"new_records.{form.lower()}"
    how = "Only the papers that were not screened before."
    label = f"New papers as {form}"
    return Export(file, label, how, write, file if beside else "", needs="update", of_round=True, filterable=True)


_ZOTERO = _destination(
    "Zotero",
    "merged_results.ris",
    "Send the papers to the running app, or download the file and choose File › Import in Zotero.",
    _with_writer(write_ris),
)._replace(beside="{stem}.ris")
_SPREADSHEET = _destination(
    "A spreadsheet", "merged_results.csv", "One row a paper, for Excel, Numbers or Google Sheets.", _csv
)
_JSON = Export(
    "merged_results.json", "Papers as JSON", "One object a paper, for scripts and pipelines.", _json, filterable=True
)

EXPORTS = (
    _JSON,
    _ZOTERO,
    _destination(
        "EndNote",
        "endnote.ris",
        "With the authors' addresses. Import it with the option “Reference Manager (RIS)”, as Unicode (UTF-8).",
        _with_writer(partial(write_ris, flavour=ENDNOTE)),
    ),
    _destination(
        "Covidence",
        "covidence.zip",
        "One file a search, within Covidence's limits. Unzip it, and import each file under its source. Covidence "
        "will not see the duplicates, so take the PRISMA numbers from Twinsift's report.",
        _with_writer(write_covidence),
    ),
    _destination(
        "Rayyan",
        "rayyan.zip",
        "In files within Rayyan's limit. Unzip it, and upload each file as a review's references.",
        _with_writer(write_rayyan),
    ),
    _destination(
        "ASReview",
        "asreview.ris",
        "Add it as a project's dataset. ASReview can then export your results as RIS too.",
        _with_writer(partial(write_ris, flavour=PLAIN)),
    ),
    _destination("BibTeX", "references.bib", "For LaTeX, Overleaf and JabRef.", _with_writer(write_bibtex)),
    _destination("CSL JSON", "references.csl.json", "For Pandoc and Quarto.", _with_writer(write_csl)),
    _SPREADSHEET,
    Export(
        "rayyan.ris",
        "Plain RIS in one file",
        "Rayyan takes it as it is, if it is under 100 MB.",
        _with_writer(partial(write_ris, flavour=PLAIN)),
        filterable=True,
    ),
    _only_new("RIS", _with_writer(write_ris, wanted=_ONLY_NEW), beside=True),
    _only_new("JSON", partial(_json, wanted=_ONLY_NEW), beside=True),
    _only_new("CSV", partial(_csv, wanted=_ONLY_NEW), beside=False),
    Export(
        "set_aside.ris",
        "Papers set aside",
        "Every paper that is set aside, with a note of the reason. No other file of papers holds them.",
        lambda outcome: write_ris(_set_aside(outcome)),
        beside="set_aside.ris",
        needs="set aside",
        of_round=True,
    ),
    Export(
        "removed_duplicates.ris",
        "Removed duplicates",
        "Every record that was removed, whole, with a note of the kept record that it duplicates. For your archive.",
        lambda outcome: write_ris(_removed(outcome), ZOTERO._replace(addresses=True)),
        filterable=True,
    ),
    Export(
        results.FILE,
        "Look-ups",
        "For each paper: whether it was checked for retractions, its notices, and what was filled in.",
        results.write_results,
        filterable=True,
    ),
    *REPORT_EXPORTS,
)
