"""The files that a finished deduplication of papers can be saved as. Each one streams."""

from collections.abc import Iterator
from functools import partial

from webapp.audit.outcome import Outcome
from webapp.engine.types import Data
from webapp.formats.csv_writer import write_csv
from webapp.formats.json_writer import write_array
from webapp.kinds.base import Export
from webapp.kinds.papers.writing.merged import as_paper, merged_papers, pipeline_objects
from webapp.kinds.papers.writing.report_files import REPORT_EXPORTS
from webapp.kinds.papers.writing.ris import write_ris

_CSV_FIELDS = (
    *("title", "authors", "year", "journal", "volume", "issue", "pages", "article_number", "doi", "pmid"),
    *("issn", "isbn", "type", "publication_types", "language", "publisher", "edition", "original_title"),
    *("date", "journal_abbreviation", "abstract", "keywords", "url", "alt_url"),
)
_CSV_COLUMNS = (*_CSV_FIELDS, "retracted", "twinsift_sources", "twinsift_cluster", "twinsift_records")


def _json(outcome: Outcome, *, only_new: bool = False) -> Iterator[bytes]:
    return write_array(pipeline_objects(outcome, only_new=only_new), indent=True)


def _ris(outcome: Outcome, *, only_new: bool = False) -> Iterator[bytes]:
    return write_ris(paper for _, _, paper in merged_papers(outcome, only_new=only_new))


def _csv(outcome: Outcome, *, only_new: bool = False) -> Iterator[bytes]:
    def rows() -> Iterator[list[str]]:
        for cluster, members, paper in merged_papers(outcome, only_new=only_new):
            if "author_list" in paper:
                paper["authors"] = paper["author_list"]
            paper["retracted"] = "yes" if "retracted" in paper else ""
            values = [paper.get(field, "") for field in (*_CSV_FIELDS, "retracted", "sources")]
            cells = [value if isinstance(value, str) else "; ".join(value) for value in values]
            yield [*cells, str(cluster.id), str(len(members))]

    return write_csv(_CSV_COLUMNS, rows())


def _removed(outcome: Outcome) -> Iterator[Data]:
    for _, members, paper in merged_papers(outcome, only_duplicated=True):
        kept = members[0]
        details = ", ".join(
            filter(None, (paper["year"], paper["doi"] and f"doi:{paper['doi']}", f"from {kept.source}"))
        )
        note = f"Duplicate of kept record {kept.id}: {paper['title'] or 'Untitled'} ({details})"
        for member in members[1:]:
            yield as_paper([member], member.data) | {"notes": [note]}


EXPORTS = (
    Export("merged_results.json", "Papers as JSON", "One object a paper, for scripts and pipelines.", _json),
    Export(
        "merged_results.ris",
        "Papers as RIS",
        "For Zotero, EndNote, Covidence, Rayyan and other reference tools.",
        _ris,
        beside="{stem}.ris",
    ),
    Export("merged_results.csv", "Papers as CSV", "One row a paper, for a spreadsheet.", _csv),
    Export(
        "new_records.ris",
        "New papers as RIS",
        "Only the papers that are in no file which was screened before.",
        partial(_ris, only_new=True),
        beside="new_records.ris",
        needs_screened=True,
    ),
    Export(
        "new_records.json",
        "New papers as JSON",
        "The new papers, for scripts and pipelines.",
        partial(_json, only_new=True),
        beside="new_records.json",
        needs_screened=True,
    ),
    Export(
        "new_records.csv",
        "New papers as CSV",
        "The new papers, for a spreadsheet.",
        partial(_csv, only_new=True),
        needs_screened=True,
    ),
    Export(
        "removed_duplicates.ris",
        "Removed duplicates",
        "Every record that was removed, with a note of the kept record that it duplicates. For your archive.",
        lambda outcome: write_ris(_removed(outcome)),
    ),
    *REPORT_EXPORTS,
)
