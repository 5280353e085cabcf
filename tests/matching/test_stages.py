import pytest

from webapp.kinds.papers.matching.stages import Stage, is_retracted, stage


@pytest.mark.parametrize(
    ("data", "expected"),
    [
        ({"journal": "Soil Letters"}, Stage.PUBLISHED),
        ({"journal": "Cold Spring Harbor Protocols", "doi": "10.1101/pdb.1"}, Stage.PUBLISHED),
        ({"journal": "Soil Letters", "volume": "4", "doi": "10.2139/ssrn.1"}, Stage.PUBLISHED),
        ({"journal": "Corrosion Science"}, Stage.PUBLISHED),
        ({"type": "book", "publisher": "Fen Press"}, Stage.PUBLISHED),
        ({"journal": "Soil Letters, forthcoming"}, Stage.FORTHCOMING),
        ({"journal": "Accepted at Soil Letters"}, Stage.FORTHCOMING),
        ({"journal": "Soil Letters", "volume": "In press"}, Stage.FORTHCOMING),
        ({"journal": "bioRxiv"}, Stage.WORKING_PAPER),
        ({"journal": "PsyArXiv"}, Stage.WORKING_PAPER),
        ({"journal": "CEPR Discussion Paper 12"}, Stage.WORKING_PAPER),
        ({"doi": "10.48550/arxiv.2001.00001"}, Stage.WORKING_PAPER),
        ({"url": "https://arxiv.org/abs/2001.00001"}, Stage.WORKING_PAPER),
        ({}, Stage.NO_VENUE),
    ],
)
def test_a_record_has_the_stage_that_its_venue_shows(data, expected):
    assert stage({"title": "Worms", "year": "", "doi": ""} | data) == expected


@pytest.mark.parametrize(
    ("data", "expected"),
    [
        ({"title": "RETRACTED: Worms in clay"}, True),
        ({"title": "Retracted article: Worms in clay"}, True),
        ({"title": "Worms in clay (Retracted article. See vol. 2, pg. 1, 2020)"}, True),
        ({"title": "Worms in clay.[Retraction in Soil Lett. 2020;2:1]"}, True),
        ({"title": "Worms in clay", "publication_types": ["Retracted Publication"]}, True),
        ({"title": "Retraction: Worms in clay", "publication_types": ["Retraction of Publication"]}, False),
        ({"title": "Retracted papers in soil science"}, False),
        ({"title": "Clot retraction in stored blood"}, False),
    ],
)
def test_only_a_paper_marked_as_retracted_is_retracted(data, expected):
    assert is_retracted(data) is expected
