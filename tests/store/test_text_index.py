import pytest

from tests.samples import paper
from webapp.store import listing, text_index

FOUND = {
    "gündüz 2019": [1],
    "Gunduz et al. (2019)": [1],
    "2019": [1, 3],
    "PMID 35165170": [1],
    "pmid:35165170": [1],
    "DOI 10.5555/sample.1": [2],
    "doi: https://doi.org/10.5555/sample.1": [2],
    "nurse shift": [2],
    "estuary carbon": [1],
    "diversities beetles": [3],
    "night sh": [2],
    "glucose contr": [2],
    "gündüz 2011 tidal": [],
    "sh night": [],
    '" NOT *': [],
}


@pytest.mark.parametrize("indexed_years", [True, False])
def test_search_finds_what_people_type(bench, monkeypatch, indexed_years):
    if not indexed_years:
        rows = text_index.rows
        monkeypatch.setattr(
            text_index,
            "rows",
            lambda n, records: rows(n, [(*r[:2], r[2]._replace(year=None)) for r in records]),
        )
    bench.add(
        [
            paper(0, authors="Gündüz, Ece", year="2019", pmid="35165170"),
            paper(1, authors="Gündüz, Ece"),
            paper(2, year="2019"),
        ]
    )
    found = bench.see(lambda outcome: {q: sorted(r.id for r in listing.find_records(outcome, q, 9)) for q in FOUND})
    assert found == FOUND
