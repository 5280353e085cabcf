"""Invented papers. Duplicates are plain copies, and each pair for review is two unlike papers with one DOI.

    medline.ris   #1 wrens  #2 dunes  #3 otters  #4 glaciers  #5 moths  #6 kelp
    scopus.csv    #7 wrens  #8 dunes  #9 otters  #10 lichens  #11 bats  #12 ferns

The first three columns merge, and the last three await review: 12 records, 9 unique.
"""

import csv
import io
import json
from typing import NamedTuple


class Paper(NamedTuple):
    title: str
    authors: str
    year: str
    journal: str
    doi: str = ""
    volume: str = ""
    pages: str = ""


WRENS = Paper("Nesting habits of marsh wrens in tidal reeds", "Abara, Nia", "2021", "Journal of Pond Life", "10.5555/w")
DUNES = Paper("Salt tolerance of dune grasses after winter storms", "Brandt, Ola", "2019", "Coasts", "10.5555/d")
OTTERS = Paper("Otters return to restored chalk streams", "Castell, Ines", "2020", "Rivers", "", "12", "101-109")
GLACIERS = Paper("Glacier retreat and alpine beetle diversity", "Cho, Min", "2015", "Alpine Notes", "10.5555/a")
LICHENS = Paper("Lichens as gauges of harbour air", "Eze, Tobi", "2008", "Urban Botany", "10.5555/a")
MOTHS = Paper("Lantern festivals lower moth counts", "Diaz, Eva", "2012", "City Nature", "10.5555/b")
BATS = Paper("Roosting bats under railway bridges", "Fofana, Sekou", "2003", "Mammal Letters", "10.5555/b")
KELP = Paper("Urchin grazing thins northern kelp forests", "Gill, Asha", "2017", "Cold Seas", "10.5555/c")
FERNS = Paper("Spore banks of woodland ferns", "Horvat, Luka", "2001", "Forest Floor", "10.5555/c")
BEES = Paper("Mason bees prefer south-facing walls", "Ito, Ren", "2023", "Pollinators", "10.5555/e")
UNIQUE = (WRENS, DUNES, OTTERS, GLACIERS, LICHENS, MOTHS, BATS, KELP, FERNS)


def titles(*papers):
    return sorted(paper.title for paper in papers)


# What real exports also hold, and no rule weighs.
_DETAILS = (
    "PB  - Marsh & Reed\nCY  - São Paulo\nLA  - English\nKW  - Ecology\nKW  - *Cohort Studies/methods\n"
    "AD  - Department of Ecology, University of Eastmere\nN1  - Export date: 5 March 2024\n"
)


def as_ris(*papers):
    tags = ("TI", "AU", "PY", "JO", "DO", "VL", "SP")
    lines = ("".join(f"{tag}  - {text}\n" for tag, text in zip(tags, paper, strict=True) if text) for paper in papers)
    return "".join(f"TY  - JOUR\n{fields}{_DETAILS}ER  - \n\n" for fields in lines).encode()


def as_csv(*papers, header=Paper._fields):
    text = io.StringIO()
    csv.writer(text).writerows([header, *papers])
    return text.getvalue().encode()


def as_json(*papers):
    return json.dumps([paper._asdict() for paper in papers]).encode()


SEARCHES = {
    "medline.ris": as_ris(WRENS, DUNES, OTTERS, GLACIERS, MOTHS, KELP),
    "scopus.csv": as_csv(WRENS._replace(journal="J Pond Life"), DUNES, OTTERS, LICHENS, BATS, FERNS),
}
UPDATE = {"update.json": as_json(WRENS, BEES)}

# A protocol and its review, which the rules merge as two versions. Each search has both: #1 #2 and #3 #4.
PROTOCOL = Paper(
    "Honey dressings for leg ulcers in older adults",
    "Juma, Asha",
    "2014",
    "Cochrane Database of Systematic Reviews",
    "10.1002/14651858.cd000001",
)
REVIEW = PROTOCOL._replace(year="2018", doi=f"{PROTOCOL.doi}.pub2")
VERSIONS = {"medline.ris": as_ris(PROTOCOL, REVIEW), "scopus.csv": as_csv(PROTOCOL, REVIEW)}
