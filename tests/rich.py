"""Invented papers as full as real ones, with every field that Twinsift knows, in the untidy forms that databases give.

first.json    #1 to #6   one of each topic
second.json   #7 #8 #9   the first three again, as another database has them
              #10 #11    two other papers that bear the DOIs of #5 and #6, and so await review
"""

from tests.samples import FAMILIES, TOPICS, as_json, paper


def full_paper(number, **changes):
    topic, family = TOPICS[number], FAMILIES[number]
    details = {
        "date": f"{2010 + number}-03-05",
        "journal_abbreviation": f"J {topic.split()[0]} Stud",
        "volume": str(20 + number),
        "issue": "3 Suppl 1",
        "pages": f"S{100 + number}-S{110 + number}",
        "article_number": f"e{number}0412",
        "pmid": f"9000001{number}",
        "pmcid": f"PMC900001{number}",
        "issn": f"000{number}-1234; 000{number}-567X",
        "isbn": f"978-0-00-00000{number}-2",
        "type": "article",
        "publication_types": ["Journal Article", "Research Support, Non-U.S. Gov't"],
        "edition": "2nd ed.",
        "publisher": "Marsh & Reed",
        "place": "São Paulo, Brazil",
        "language": "English",
        "original_title": f"Estudo sobre «{topic.lower()}»",
        "abstract": f'BACKGROUND: {topic} are "new".\n\nRESULTS: {family}\'s index rose (p < 0.0{number + 1}).',
        "keywords": [topic.split()[0], "*Cohort Studies/methods", "Aged, 80 and over"],
        "url": f"https://example.org/record?id={number}&view=full",
        "other_urls": [f"https://example.org/pdf/{number}"],
        "editors": ["O’Dwyer, Ciara", "van der Meer, A."],
        "series": "Field Reports",
        "report_number": f"FR-{number}/7",
        "patent_number": f"XX000000{number}",
        "registration_numbers": [f"NCT0000000{number}"],
        "accession_number": f"2000{number}",
        "database": "Field Index",
        "platform": "Marsh Online",
        "addresses": [f"Department of Ecology, University of {family}, Brazil"],
        "notes": ["Cited by: 12", "Export date: 5 March 2024"],
    }
    return paper(number, **details | changes)


def _restated(number):
    return full_paper(number, place="Sao Paulo", publisher="Marsh and Reed Ltd", issue="3", language="eng")


def _under_the_doi_of(number, title, authors):
    return {key: full_paper(number)[key] for key in ("doi", "place", "publisher", "language")} | {
        "title": title,
        "authors": authors,
        "year": "2003",
    }


FULL_SEARCHES = {
    "first.json": as_json([full_paper(number) for number in range(6)]),
    "second.json": as_json(
        [
            *map(_restated, range(3)),
            _under_the_doi_of(4, "Lichens as gauges of harbour air", "Eze, Tobi"),
            _under_the_doi_of(5, "Roosting bats under railway bridges", "Fofana, Sekou"),
        ]
    ),
}
