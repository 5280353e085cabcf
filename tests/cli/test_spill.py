"""A record's bulky extras wait on disk during a run, and come back whole."""

import json

import twinsift as api
from tests.samples import paper
from webapp.batch import spill
from webapp.engine.types import Record, fingerprint

CITED = [f"Müller, Notes on mud, volume {number} (2019)" for number in range(200)]


def test_a_spilled_record_is_the_same_record(monkeypatch):
    monkeypatch.setattr(spill, "_IN_MEMORY_BYTES", 1)
    place, whole = spill.SpillFile("extra"), [paper(n, extra={"z": n, "References": CITED[n:]}) for n in range(3)]
    records = [place.lighten(Record(n, dict(data))) for n, data in enumerate(whole)]
    assert not any(isinstance(record.data["extra"], dict) for record in records)
    assert [dict(record.data["extra"]) for record in reversed(records)] == [data["extra"] for data in reversed(whole)]
    assert [fingerprint(record.data) for record in records] == list(map(fingerprint, whole))
    assert [record.fingerprint() for record in records] == list(map(fingerprint, whole))
    place.close()


def test_the_command_and_a_project_write_what_a_run_in_memory_writes(twinsift, folder):
    tags = "TY  - JOUR\nTI  - {title}\nDO  - {doi}\nCN  - QH541\nN1  - References: {cited}\nER  - \n\n"
    papers = [paper(0), paper(0, title=paper(0)["title"].upper()), paper(1)]
    (folder / "a.ris").write_text("".join(tags.format(**one, cited="; ".join(CITED)) for one in papers), "utf-8")
    result = api.deduplicate(api.read(folder / "a.ris"))
    for run in "-o alone/merged_results.json", "-o stored/merged_results.json --project p --data-dir data":
        assert twinsift(f"papers --inputs a.ris --export removed_duplicates.ris --yes {run}").returncode == 0
    for name in "merged_results.json", "merged_results.ris", "removed_duplicates.ris":
        result.save(folder / name)
        assert (folder / "alone" / name).read_bytes() == (folder / name).read_bytes()
        assert (folder / "stored" / name).read_bytes() == (folder / name).read_bytes()
    log = json.loads((folder / "alone/dedup_log.json").read_bytes())
    assert [record["data"]["extra"]["References"] for record in log["records"]] == [CITED] * 3
