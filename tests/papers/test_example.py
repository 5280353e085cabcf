import pytest

from tests.papers.making import outcome
from webapp.kinds.papers import KIND


@pytest.fixture(scope="module")
def example():
    return outcome({file.name: file.read_bytes() for file in KIND.example})


def test_the_example_reads_cleanly_and_uses_only_test_dois(example):
    assert [(batch.format, batch.problems) for batch in example.run.batches] == [
        ("RIS", []),
        ("CSV", []),
        ("Pipeline JSON", []),
        ("RIS", []),
    ]
    assert {record.data["doi"].partition("/")[0] for record, _ in example.records()} == {"10.5555", ""}


def test_the_example_has_merges_related_pairs_and_a_short_review_queue(example):
    assert example.counts.account.duplicates >= 15
    assert 3 <= example.counts.awaiting_review <= 5
    assert len({decision.judgement.relation for decision in example.decisions()} - {""}) >= 3


def test_the_example_has_a_trial_with_several_reports_and_one_with_none(example):
    categories = [report.card.profile.category for report in example.studies.every[0].reports]
    assert categories == ["registration", "protocol", "meeting-abstract", "article", "notice"]
    assert len(example.studies.unreported) == 1


def test_the_example_has_a_retraction_and_a_working_paper_that_gives_way_to_its_article(example):
    merged = [
        (cluster.members, KIND.merger.merge(cluster, example.run.settings).data) for cluster in example.clusters()
    ]
    assert [len(members) for members, data in merged if KIND.view.summary(data).warning] == [2]
    [published] = [data for members, data in merged if any("Working" in m.data.get("journal", "") for m in members)]
    assert published["journal"] == "Economics of Schooling Review"


def test_the_examples_records_are_as_full_as_real_ones(example):
    usual = {"place", "publisher", "issn", "pmid", "keywords", "addresses", "language", "accession_number", "abstract"}
    assert sum(usual <= record.data.keys() for record, _ in example.records()) >= 15
