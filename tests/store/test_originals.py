import pytest
from sqlalchemy import func, select

from tests.formats.reading import as_file, workbook
from tests.samples import paper
from webapp import kinds
from webapp.store import batches, originals
from webapp.store.tables import chunk, record

RIS = "".join(f"TY  - JOUR\nTI  - Café {n} by the sea\nAB  - {'Mud and sand. ' * 40}\nER  -\n\n" for n in range(50))


def texts(bench):
    return bench.see(lambda outcome: [outcome.stored.original(one.id)[1] for one, _ in outcome.records()])


def stored_size(bench, column):
    total = select(func.sum(func.length(column)))
    return bench.see(lambda outcome: outcome.connection.scalar(total.where(outcome.project.owns(column.table))))


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "cp1252", "utf-16"])
def test_a_records_text_is_stored_only_in_its_compressed_file(bench, encoding, newline, monkeypatch):
    monkeypatch.setattr(originals, "CHUNK_BYTES", 5001)
    content = RIS.replace("\n", newline).encode(encoding)
    bench.add(content, "search.ris")
    assert texts(bench) == [entry.raw for entry in kinds.get("papers").reader.read(as_file(content), {}).items]
    assert stored_size(bench, record.c.raw) == 0
    assert stored_size(bench, chunk.c.content) < len(content) / 5


def test_a_long_record_is_compressed_and_comes_back_whole(bench):
    abstract = " ".join(f"Mud {n}." for n in range(3000))
    bench.add([paper(0, abstract=abstract)])
    assert stored_size(bench, record.c.data) < len(abstract) / 2
    assert bench.json()[0]["abstract"] == abstract


def test_a_text_that_its_file_does_not_hold_is_stored_with_the_record(bench):
    bench.add(workbook([["title", "year"], ["Tidal flats", "2020"]]), "search.xlsx")
    assert "Tidal flats" in texts(bench)[0]


def test_texts_follow_a_second_reading_and_its_undoing(bench):
    bench.add(RIS.encode("cp1252"), "search.ris")
    before = texts(bench)
    bench.edit(lambda project, _: batches.read_again(project, "Ann", 1, {}, {"named_encoding": "cp1251"}))
    assert texts(bench) == [text.replace("é", "й") for text in before]
    bench.undo(2)
    assert texts(bench) == before
