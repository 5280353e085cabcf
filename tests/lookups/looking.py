import csv
import io

from webapp.lookups.options import LookUpOptions
from webapp.store import look_ups
from webapp.store.runs import queue

RETRACTION_WATCH = (
    "Record ID,Title,Subject,Author,RetractionDate,RetractionDOI,OriginalPaperDate,OriginalPaperDOI,"
    "OriginalPaperPubMedID,RetractionNature,Reason,Notes,\n"
)


def listed(title, doi="", nature="Retraction", date="7/3/2026", pmid="0"):
    """A row of Retraction Watch's list."""
    return (
        f'1,"{title}",Geology;,A B,{date} 0:00,10.5555/n,1/2/2020 0:00,{doi},{pmid},{nature},Paper Mill;,"a\nnote",\n'
    )


def request(bench, **options):
    with bench.store.write(bench.id) as project:
        look_ups.request(project, "Ann", LookUpOptions(**options))


def look_up(bench, **options):
    request(bench, **options)
    bench.work()
    with bench.store.read(bench.id) as project:
        assert queue.latest(project).state == "done", queue.latest(project)
    assert bench.differences() == []
    return bench.json()


def rows(bench):
    return list(csv.DictReader(io.StringIO(bench.export("look_up.csv").decode("utf-8-sig"))))
