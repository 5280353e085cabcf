"""A claim as the matcher sees it."""

import re
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

from webapp.engine.types import Data, Settings
from webapp.kinds.claims import circumstances, dates, lexicon, terms, trimming, wording
from webapp.kinds.claims.terms import Term

CONTENT = frozenset(("name", "word", "amount", "time"))
LONGEST = 150
"""The most terms that are aligned one by one, or put to a model. A longer claim is a passage."""

_CAPITALISED = r"[A-ZÀ-Þ](?:[\w'’-]|\.(?= ?[A-Z]))*"
_OPENING_NAME = re.compile(rf"{_CAPITALISED}(?:(?: (?:of|the|at|or|and|for|with|in|an?))* {_CAPITALISED})*")
_THIRD_PERSON = lexicon.words("he she it they him her them his its their")
_BE = lexicon.words("is are was were been be being")
_PERFECT = lexicon.words("has have")


@dataclass(slots=True, eq=False)
class Claim:
    normal: str
    """Its normalised text."""
    text: str
    """Its text without links and citations, and with relative dates aligned, which is what a model reads."""
    aligned: str
    """That text, normalised."""
    terms: Sequence[Term]
    active: Sequence[Term]
    """The terms in the active voice. This is `terms` itself unless the claim is "X was done by Y"."""
    stems: frozenset[str]
    """What it is about: the stems of its names, words, amounts and times."""
    figures: Sequence[Term]
    """Its amounts and times."""
    gist: str
    """What it says, less its date, in a form that spelling, articles and voice do not change."""
    when: str
    """The date that was taken out of the gist."""
    voice: circumstances.Voice
    source: str
    """Its source reference, and the links in its text."""
    embedded: tuple[str, ...]
    """The links and citations that may be a part of its sentence."""
    data: Data
    required: tuple[tuple[str, str], ...] = ()
    """The fields that must agree, with its values. `under` sets them."""

    def under(self, settings: Settings) -> "Claim":
        if not settings.get("must_agree"):
            return self
        return replace(self, required=circumstances.required(self.data, settings))

    @property
    def scope(self) -> tuple[Hashable, ...]:
        """Only claims of one scope merge unasked."""
        source = self.source if self.source and self.unnamed_subject else ""
        return self.voice.speaker, self.voice.source, source, self.required

    @property
    def unnamed_subject(self) -> str:
        return circumstances.unnamed_subject(self.terms)

    @property
    def says(self) -> frozenset[str]:
        """The stems of what it says of those whom it names."""
        return frozenset(term.stem for term in self.terms if term.sort in CONTENT and term.sort != "name")

    @property
    def leans_on_context(self) -> bool:
        """Whether it speaks of something that it does not name, such as "she" or "the film"."""
        return not self.subject or any(
            term.form in _THIRD_PERSON or (term.form == "the" and after.sort == "word")
            for term, after in pairwise(self.terms)
        )

    def names_not_in(self, other: "Claim") -> str:
        """The names that it has and the other lacks, as written: its subject, or else all the rest."""
        theirs = other.text.casefold()
        if self.subject and self.subject.casefold() not in theirs:
            return self.subject
        own = {term.form for term in self.terms if term.sort == "name" and term.stem not in other.stems}
        names = (found[0] for found in _OPENING_NAME.finditer(self.text))
        return ", ".join(name for name in names if not own.isdisjoint(wording.normalise(name).split()))

    @property
    def subject(self) -> str:
        """The name that it opens with, as written. "The Chinese men" opens with none."""
        found = _OPENING_NAME.match(self.text)
        first = [term for term in self.terms if term.sort != "article"][:2]
        if not (found and first) or (first[0].unit == "place" and first[0].form != first[0].stem):
            return ""
        is_name = first[0].sort == "name" or (first[-1].sort == "name" and " " in found[0] and first[0].sort != "link")
        return re.sub("['’]s$", "", found[0]) if is_name else ""

    @property
    def is_english(self) -> bool:
        """False where it plainly is not. The guards and the models know only English."""
        words = [term for term in self.terms if term.sort not in ("name", "amount", "time")]
        foreign = sum(
            term.form in lexicon.FOREIGN or (term.form[0].isalpha() and term.form >= "\u0370") for term in words
        )
        return foreign <= sum(term.sort != "word" for term in words)


def prepare(data: Data) -> Claim:
    given, links, embedded = trimming.trim(data["claim_text"])
    text = dates.align(given, dates.parse(data["date"]) if "date" in data else None)
    tokens = wording.tokens(text)
    aligned = wording.normal_form(tokens)
    read = terms.read(tokens)
    active = _active_voice(read)
    gist, when = _gist(active)
    return Claim(
        normal=aligned if text == given else wording.normalise(given),
        text=text,
        aligned=aligned,
        terms=read,
        active=active,
        stems=frozenset(term.stem for term in read if term.sort in CONTENT),
        figures=[term for term in read if term.sort in ("amount", "time")],
        gist=gist,
        when=when,
        voice=circumstances.voice(data),
        source=circumstances.source(data, links),
        embedded=embedded,
        data=data,
    )


def _active_voice(read: list[Term]) -> list[Term]:
    """Turn "In 2021, Y was bought in Leeds by X for $2" into "In 2021, X bought Y in Leeds for $2"."""
    be = next((n for n, term in enumerate(read) if term.form in _BE), len(read))
    verb = next((n for n in range(be, len(read)) if read[n].sort not in ("auxiliary", "marker")), None)
    if verb is None or not (lexicon.is_past(read[verb].form) or read[verb].form in lexicon.UNCHANGING_VERBS):
        return read
    clause = read[verb].clause
    by = next((n for n in range(verb, len(read) - 1) if read[n].form == "by" and read[n].clause == clause), None)
    if by is None or read[by + 1].sort == "time" or (read[by + 1].sort == "amount" and read[by + 1].unit):
        return read
    if any(term.sort == "auxiliary" or term.form in lexicon.COORDINATORS for term in read[verb:by]):
        return read
    end = by + 1
    while (
        end < len(read) and read[end].clause == clause and (read[end].sort != "link" or read[end].form in ("of", "and"))
    ):
        end += 1
    subject_end = be
    while subject_end and read[subject_end - 1].sort in ("auxiliary", "marker"):
        subject_end -= 1
    start = next((n for n in range(subject_end) if read[n].clause == clause), subject_end)
    while start < subject_end and read[start].sort in ("link", "time"):
        start += 1
    # "is owned by" must not become the past tense "owned".
    helpers = [term for term in read[subject_end:verb] if term.form not in ("was", "were", "been")]
    agent, subject = read[by + 1 : end], read[start:subject_end]
    return [*read[:start], *agent, *helpers, read[verb], *subject, *read[verb + 1 : by], *read[end:]]


def _gist(read: Sequence[Term]) -> tuple[str, str]:
    date = _lone_date(read)
    forms = []
    for n, term in enumerate(read):
        after = read[n + 1] if n + 1 < len(read) else term
        # "Little" is not "a little".
        if n in date or (term.sort == "article" and after.form not in ("little", "number")):
            continue
        if term.form in _PERFECT and after.form in lexicon.PAST_OF_PARTICIPLE and after.form != "beat":
            continue
        if term.form == "by" and after.sort == "amount" and n and read[n - 1].stem in ("rise", "fall"):
            continue
        forms.append(lexicon.PAST_OF_PARTICIPLE.get(term.form, term.form))
    return " ".join(forms), " ".join(sorted(read[n].stem for n in date if read[n].sort == "time"))


def _lone_date(read: Sequence[Term]) -> range:
    """Where "in March 2024" stands, if it opens or closes a claim that has one clause and no other time."""
    times = [n for n, term in enumerate(read) if term.sort == "time"]
    if not times or any(read[n].unit == "relative" for n in times):
        return range(0)
    start, end = times[0] - 1, times[-1] + 1
    if start > 0 and read[start].form == "the":
        start -= 1
    if start < 0 or read[start].form not in ("in", "on") or not (start == 0 or end == len(read)):
        return range(0)
    inside, rest = read[times[0] : end], [*read[:start], *read[end:]]
    if any(term.sort != "time" and term.form != "of" for term in inside) or len({t.unit for t in inside}) < len(inside):
        return range(0)
    # With a second verb or clause, moving the date could change what it dates.
    verbs = sum(term.sort == "word" and lexicon.is_past(term.form) for term in rest)
    joined = any(term.form in lexicon.COORDINATORS or term.form in ("that", "after", "before") for term in rest)
    if verbs > 1 or joined or len({term.clause for term in rest}) != 1 or any(term.sort == "marker" for term in rest):
        return range(0)
    return range(start, end)
