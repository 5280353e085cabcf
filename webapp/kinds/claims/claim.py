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
_BESIDE_A_VERB = ("auxiliary", "marker")
_FIRST_BEYOND_LATIN = "\u0370"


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
        """The claim with its values in the fields that these settings say must agree."""
        if not settings.get("must_agree"):
            return self
        return replace(self, required=circumstances.required(self.data, settings))

    @property
    def scope(self) -> tuple[Hashable, ...]:
        """What a claim depends on beyond its words. Only claims of one scope merge unasked."""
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
        opening = [term for term in self.terms if term.sort != "article"][:2]
        if not (found and opening):
            return ""
        first = opening[0]
        is_nationality = first.unit == "place" and first.form != first.stem
        leads_a_name = opening[-1].sort == "name" and " " in found[0] and first.sort != "link"
        if is_nationality or not (first.sort == "name" or leads_a_name):
            return ""
        return re.sub("['’]s$", "", found[0])

    @property
    def is_english(self) -> bool:
        """Whether it may be in English, which is all that the guards and the models know."""
        words = [term for term in self.terms if term.sort not in ("name", "amount", "time")]
        foreign = [term for term in words if _is_foreign(term.form)]
        english_grammar = [term for term in words if term.sort != "word"]
        return len(foreign) <= len(english_grammar)


def _is_foreign(word: str) -> bool:
    return word in lexicon.FOREIGN or (word[0].isalpha() and word >= _FIRST_BEYOND_LATIN)


def prepare(data: Data) -> Claim:
    given, links, embedded = trimming.trim(wording.single_spaced(data["claim_text"]))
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
    passive = _passive(read)
    if passive is None:
        return read
    be, verb, by = passive
    start, subject_end = _subject_before(read, be, read[verb].clause)
    agent_end = _agent_end(read, by)
    subject, agent = read[start:subject_end], read[by + 1 : agent_end]
    # "is owned by" must not become the past tense "owned".
    helpers = [term for term in read[subject_end:verb] if term.form not in ("was", "were", "been")]
    return [*read[:start], *agent, *helpers, read[verb], *subject, *read[verb + 1 : by], *read[agent_end:]]


def _passive(read: Sequence[Term]) -> tuple[int, int, int] | None:
    """The positions of "was", "bought" and "by", if the claim has such a passive."""
    be = next((at for at, term in enumerate(read) if term.form in _BE), len(read))
    verb = next((at for at in range(be, len(read)) if read[at].sort not in _BESIDE_A_VERB), None)
    if verb is None or not (lexicon.is_past(read[verb].form) or read[verb].form in lexicon.UNCHANGING_VERBS):
        return None
    in_its_clause = (at for at in range(verb, len(read) - 1) if read[at].clause == read[verb].clause)
    by = next((at for at in in_its_clause if read[at].form == "by"), None)
    if by is None:
        return None
    agent = read[by + 1]
    if agent.sort == "time" or (agent.sort == "amount" and agent.unit):
        return None  # "By 2020" and "by 5%" name no agent.
    if any(term.sort == "auxiliary" or term.form in lexicon.COORDINATORS for term in read[verb:by]):
        return None
    return be, verb, by


def _subject_before(read: Sequence[Term], be: int, clause: int) -> tuple[int, int]:
    """Where the subject of a passive starts and ends."""
    end = be
    while end and read[end - 1].sort in _BESIDE_A_VERB:
        end -= 1
    start = next((at for at in range(end) if read[at].clause == clause), end)
    while start < end and read[start].sort in ("link", "time"):
        start += 1
    return start, end


def _agent_end(read: Sequence[Term], by: int) -> int:
    for at in range(by + 1, len(read)):
        term = read[at]
        if term.clause != read[by].clause or (term.sort == "link" and term.form not in ("of", "and")):
            return at
    return len(read)


def _gist(read: Sequence[Term]) -> tuple[str, str]:
    """What the terms say apart from a lone date, and that date."""
    date = _lone_date(read)
    forms = []
    for at, term in enumerate(read):
        after = read[at + 1] if at + 1 < len(read) else term
        # "Little" is not "a little".
        if at in date or (term.sort == "article" and after.form not in ("little", "number")):
            continue
        if term.form in _PERFECT and after.form in lexicon.PAST_OF_PARTICIPLE and after.form != "beat":
            continue
        if term.form == "by" and after.sort == "amount" and at and read[at - 1].stem in ("rise", "fall"):
            continue
        forms.append(lexicon.PAST_OF_PARTICIPLE.get(term.form, term.form))
    return " ".join(forms), " ".join(sorted(read[at].stem for at in date if read[at].sort == "time"))


def _lone_date(read: Sequence[Term]) -> range:
    """Where "in March 2024" stands, if it opens or closes a claim that has one clause and no other time."""
    nowhere = range(0)
    times = [at for at, term in enumerate(read) if term.sort == "time"]
    if not times or any(read[at].unit == "relative" for at in times):
        return nowhere
    start, end = times[0] - 1, times[-1] + 1
    if start > 0 and read[start].form == "the":
        start -= 1
    is_at_an_end = start == 0 or end == len(read)
    if start < 0 or read[start].form not in ("in", "on") or not is_at_an_end:
        return nowhere
    if _is_one_date(read[times[0] : end]) and _is_one_event([*read[:start], *read[end:]]):
        return range(start, end)
    return nowhere


def _is_one_date(read: Sequence[Term]) -> bool:
    has_each_part_once = len({term.unit for term in read}) == len(read)
    return has_each_part_once and all(term.sort == "time" or term.form == "of" for term in read)


def _is_one_event(read: Sequence[Term]) -> bool:
    """Whether a date can move freely. With a second verb or clause, moving it could change what it dates."""
    verbs = [term for term in read if term.sort == "word" and lexicon.is_past(term.form)]
    is_joined = any(term.form in lexicon.COORDINATORS or term.form in ("that", "after", "before") for term in read)
    has_marker = any(term.sort == "marker" for term in read)
    return len(verbs) <= 1 and len({term.clause for term in read}) == 1 and not (is_joined or has_marker)
