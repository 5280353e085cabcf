"""When two findings are the same problem with the same subject, and which others are worth a cross reference."""

from collections import Counter
from collections.abc import Hashable, Iterator, Sequence

from webapp.engine.types import Conflict, Job, Judgement
from webapp.kinds.defects.similarity import Candidates, Ruling, Unmerged, pairs
from webapp.kinds.defects.terms import DefectTerm, against, stem
from webapp.kinds.defects.values import Lines
from webapp.kinds.findings.finding import UNDEFINED, WRONG_FACTOR, WRONG_SIGN, Finding
from webapp.kinds.findings.pair import NEAR, FindingPair, Weighed, in_code, in_two_places, weigh

RULES = {
    "same-wording": "They are about the same passage or subject, and share many words that are rare in this review.",
    "same-problem": "Both briefly report one well-known problem, with the same symbol, equation or passage.",
    "maybe-same-problem": "They are alike, but may be two problems, or one kind of problem in two places.",
    "other-subject": "They are about different symbols, equations or passages.",
    "other-problem": "Their words do not show that they report the same problem.",
}

MERGE, REVIEW = 0.52, 0.36
"""The least score for a merge, and for review."""
HINT = 0.28
"""The least score for review of two findings on one passage, and for a finding's last cross reference."""
BRIEF_REVIEW = 0.16
"""The least score for review where a finding is brief, and so has few words to share."""
MOST_LINKS = 3
"""How many cross references a finding gets, pairs for review among them."""
WORK, FEWEST = 100_000, 8
"""Each search compares a finding with WORK / n others, and no fewer than FEWEST."""
_ALIKE_QUOTES = 0.3
_UNLIKE_TITLES, _UNLIKE_DESCRIPTIONS = 0.1, 0.3
"""Below these, titles or descriptions have too little in common for a merge."""
_NEARLY_ONE_DESCRIPTION = 0.7
"""From this similarity, descriptions outweigh unlike titles."""
_MOST_STRETCHES = 100
_REPORT_EVERY = 2000
_TERMS = ("symbol", "identifier")
_WORDS_FOR_TERMS = frozenset(map(stem, ("term", "symbol", "notation", "variable", "acronym", "abbreviation")))


def match(findings: Sequence[Finding], job: Job) -> Iterator[tuple[int, int, Judgement]]:
    order = sorted(range(len(findings)), key=lambda position: _place(findings[position]))
    placed, rarity = weigh([findings[position] for position in order])
    budget = max(WORK // (len(placed) or 1), FEWEST)
    searches = [Candidates([keys(weighed) for weighed in placed], budget) for keys in (_signal_keys, _wording_keys)]
    proposed = pairs(*searches)
    unmerged = []
    for done, (i, j) in enumerate(proposed):
        if done % _REPORT_EVERY == 0:
            job.progress("Comparing findings", done, len(proposed))
        pair = FindingPair(placed[i], placed[j], rarity)
        if not (pair.score >= BRIEF_REVIEW or pair.problems or pair.signals()):
            continue
        judgement = _decide(pair)
        if judgement.verdict == "merge":
            yield order[i], order[j], judgement
        elif judgement.verdict == "review" or judgement.relation or pair.score >= MERGE:
            unmerged.append(Unmerged(judgement.verdict == "review", pair.score, order[i], order[j], judgement))
    yield from _likeliest(unmerged)
    if any(search.cut_short for search in searches):
        job.notes.append(
            f"Some findings share their lines, their subject or all their words with more than {budget} others. "
            "They were compared with the nearest only."
        )


def _likeliest(unmerged: Sequence[Unmerged]) -> Iterator[tuple[int, int, Judgement]]:
    """Yield each finding's few best links. A question is dropped only if both findings have likelier ones."""
    links: Counter[int] = Counter()
    for is_question, score, i, j, judgement in sorted(unmerged, reverse=True):
        fewer, more = sorted((links[i], links[j]))
        if is_question:
            has_room = fewer < MOST_LINKS
        elif score >= HINT:
            has_room = more < MOST_LINKS
        else:
            has_room = more < MOST_LINKS - 1
        if has_room:
            links.update((i, j))
            yield i, j, judgement


def _place(finding: Finding) -> tuple[str, Lines]:
    return finding.location.file.rpartition("/")[2], finding.location.lines or Lines(-1, -1)


def _signal_keys(weighed: Weighed) -> list[Hashable]:
    finding = weighed.finding
    keys: list[Hashable] = [*dict.fromkeys(term.key for term in finding.subjects)]
    if finding.passage:
        keys.append(("passage", finding.passage))
    chunk = finding.chunk
    if chunk:
        # Adjacent chunks share the border between them.
        keys += [(finding.spotter, chunk.section, chunk.number + side) for side in (0, 1)]
    file, (first, last) = _place(finding)
    stretches = range(first // NEAR, (last + NEAR) // NEAR + 1) if finding.location.lines else range(0)
    return [*keys, *((file, stretch) for stretch in stretches[:_MOST_STRETCHES])]


def _wording_keys(weighed: Weighed) -> list[Hashable]:
    return [*sorted(weighed.whole.keys() | weighed.quote.keys())]


def compare(a: Finding, b: Finding) -> Judgement:
    (weighed_a, weighed_b), rarity = weigh([a, b])
    return _decide(FindingPair(weighed_a, weighed_b, rarity))


def conflict(a: Finding, b: Finding) -> Conflict | None:
    """What keeps a finding that fits two others from tying together two subjects, two places or two corrections."""
    clash = _other_subjects(a, b)
    if clash:
        return Conflict(f"Two findings in these clusters are about different things: {clash}.")
    if _are_two_occurrences(a, b):
        return Conflict("Two findings in these clusters are about two places.", binds_models=False)
    other_work = _other_work(a, b)
    if other_work:
        return Conflict(f"Of two findings in these clusters, {other_work}.", binds_models=False)
    return None


def _are_two_occurrences(a: Finding, b: Finding) -> bool:
    """Whether two places make them two findings.

    A symbol means one thing all through a document. A name in code does not, and nor does a stock phrase.
    """
    if not in_two_places(a, b):
        return False
    if in_code(a, b) or a.location.in_other_document(b.location):
        return True
    theirs = _keys(b.subjects)
    subjects = [term for term in a.subjects if term.key in theirs]
    share_only_symbols = bool(subjects) and all(term.sort == "symbol" for term in subjects)
    if share_only_symbols and a.problems & b.problems & {WRONG_SIGN, WRONG_FACTOR}:
        # One symbol can have such a slip in each equation that it stands in.
        return not (a.passage in b.passage or b.passage in a.passage)
    if subjects or UNDEFINED in a.problems & b.problems:
        return False
    is_stock = a.quotes_a_stock_phrase or not (a.speaks_of_its_quote or b.speaks_of_its_quote)
    return a.location.in_other_file(b.location) or (bool(a.passage) and a.passage == b.passage and is_stock)


def _other_work(a: Finding, b: Finding) -> str:
    """Why the two may need different fixes, as a bug, its missing test and its stale comment do. Empty if not."""
    is_document = bool(a.location.file or b.location.file) and not in_code(a, b)
    if a.of_tests != b.of_tests and not is_document:
        return "only one is about tests"
    if in_code(a, b) and a.category and b.category and a.category != b.category:
        return f"one has the category “{min(a.category, b.category)}” and the other “{max(a.category, b.category)}”"
    return ""


def _decide(pair: FindingPair) -> Judgement:
    verdict, rule, reason = _apply_rules(pair)
    signals, score = pair.signals(), min(pair.score, 1)
    confidence = {"merge": 0.8 + 0.19 * score, "review": 0.1 + 0.6 * score, "separate": 1 - 0.3 * score}[verdict]
    relation = next(iter(signals), "") if verdict == "separate" else ""
    return Judgement(
        verdict, rule, round(confidence, 2), " ".join((reason, *signals.values())), pair.evidence(), relation
    )


def _apply_rules(pair: FindingPair) -> Ruling:
    a, b = pair.a, pair.b
    clash = _other_subjects(a, b)
    if clash:
        # A long title may name a symbol in passing.
        if pair.score >= REVIEW and not (pair.brief or UNDEFINED in pair.problems):
            return _unsure(f"They are alike, but name {clash}.")
        return Ruling("separate", "other-subject", f"They are about different things: {clash}.")
    in_one_place = not _are_two_occurrences(a, b)
    if in_one_place and _same_term(pair):
        if _names_more(pair):
            return _unsure(f"Both report {UNDEFINED}, but one names more than the other.")
        return Ruling("merge", "same-problem", f"Both report {UNDEFINED}, and name the same one.")
    tied = in_one_place and _same_subject(pair)
    if pair.problems and pair.brief and tied and (pair.same_passage or pair.subjects):
        doubt = _doubt(pair)
        if doubt:
            return _unsure(f"Both report {min(pair.problems)}, but {doubt}.")
        return Ruling("merge", "same-problem", f"Both report {min(pair.problems)}.")
    return _by_wording(pair, tied)


def _by_wording(pair: FindingPair, tied: bool) -> Ruling:
    """Rule on two findings by their score. They are `tied` if something shows that they have one subject."""
    alike = f"Their similarity is {pair.similarity:.2f}"
    if pair.score >= MERGE and tied:
        doubt = _doubt(pair) or _doubt_of_wording(pair)
        if doubt:
            return _unsure(f"{alike}, but {doubt}.")
        words = pair.rarity.rarest(pair.a.title + pair.a.description, pair.weighed_b.whole)
        return Ruling("merge", "same-wording", f"{alike}, and the rarest words in both are: {words}.")
    if pair.brief and not (tied or _share_a_topic(pair)):
        return Ruling("separate", "other-subject", "Nothing shows that they are about the same thing.")
    if pair.score >= MERGE:
        return _unsure(f"{alike}, but they may be about two passages.")
    if pair.score >= _least_for_review(pair):
        return _unsure(f"{alike}, which is too little to be sure.")
    return Ruling("separate", "other-problem", f"{alike}, which is too little for one problem.")


def _least_for_review(pair: FindingPair) -> float:
    if pair.brief:
        return BRIEF_REVIEW
    return HINT if pair.same_passage and pair.near else REVIEW


def _unsure(reason: str) -> Ruling:
    return Ruling("review", "maybe-same-problem", reason)


def _same_term(pair: FindingPair) -> bool:
    """Whether both report one term as undefined. It needs defining once, however often it is used."""
    if UNDEFINED not in pair.problems:
        return False
    topic_a, topic_b = (_keys(finding.topic) - _WORDS_FOR_TERMS for finding in (pair.a, pair.b))
    unnamed = not (pair.a.subjects or pair.b.subjects)
    return any(term.sort in _TERMS for term in pair.subjects) or (unnamed and bool(topic_a) and topic_a == topic_b)


def _same_subject(pair: FindingPair) -> bool:
    """Whether they are about one symbol, equation or claim. If not, one kind of problem may occur twice."""
    if pair.same_passage or any(term.sort in ("symbol", "equation") for term in pair.rare_subjects):
        return True
    # A table or a theorem is large enough to have one kind of problem twice.
    return pair.near and bool(
        pair.rare_subjects or not pair.quoted or (pair.quotes >= _ALIKE_QUOTES and not pair.brief)
    )


def _share_a_topic(pair: FindingPair) -> bool:
    keys_a, keys_b = (_keys(finding.topic + finding.quote) for finding in (pair.a, pair.b))
    return any(map(pair.rarity.is_rare, keys_a & keys_b))


def _other_subjects(a: Finding, b: Finding) -> str:
    """Two things of one sort that only one finding each is about, such as “κ” against “λ”. Empty if there are none."""
    # An equation is only the place where an undefined symbol was met.
    sorts = _TERMS if UNDEFINED in a.problems & b.problems else None
    for term_a in _own(a.subjects, b.subjects):
        for term_b in _own(b.subjects, a.subjects):
            if term_a.sort == term_b.sort and (not sorts or term_a.sort in sorts):
                return against(term_a, term_b)
    return ""


def _names_more(pair: FindingPair) -> bool:
    sorts = {term.sort for term in pair.subjects}
    if UNDEFINED in pair.problems:
        sorts.intersection_update(_TERMS)
    sides = (pair.a, pair.b), (pair.b, pair.a)
    return any(
        term.sort in sorts for one, other in sides for term in _own(one.subjects, other.subjects + other.description)
    )


def _doubt(pair: FindingPair) -> str:
    """What stops a merge. Texts of one pattern are very alike, and the words in which they differ are their point."""
    a, b = pair.a, pair.b
    if _names_more(pair):
        return "one names more things than the other"
    other_work = _other_work(a, b)
    if other_work:
        return other_work
    said_a, said_b = a.title + a.description, b.title + b.description
    for part, terms_a, terms_b in (("titles", a.topic, b.topic), ("descriptions", a.description, b.description)):
        own_a, own_b = _own(terms_a, said_b), _own(terms_b, said_a)
        if not (own_a and own_b):
            continue
        pick_own_parts = _keys(own_a) & _keys(a.quote) and _keys(own_b) & _keys(b.quote)
        are_brief_titles = part == "titles" and pair.brief
        if (are_brief_titles and pick_own_parts) or _are_one_pattern(_own(terms_a, own_a), _own(terms_b, own_b)):
            return f"their {part} differ: {against(own_a[0], own_b[0])}"
    return ""


def _are_one_pattern(rest_a: Sequence[DefectTerm], rest_b: Sequence[DefectTerm]) -> bool:
    """Whether two texts are the same words in the same order, once each one's own terms are taken out."""
    has_words = any(term.sort == "word" for term in rest_a)
    return has_words and [term.key for term in rest_a] == [term.key for term in rest_b]


def _doubt_of_wording(pair: FindingPair) -> str:
    """Why their like words may show only that the two have one topic. Empty if they show more."""
    a, b = pair.a, pair.b
    if pair.brief and a.problems and b.problems and not pair.problems:
        return f"one reports {min(a.problems)} and the other {min(b.problems)}"
    if a.description and b.description and pair.descriptions < _UNLIKE_DESCRIPTIONS:
        return "their descriptions have little in common"
    if pair.titles < _UNLIKE_TITLES and pair.descriptions < _NEARLY_ONE_DESCRIPTION:
        return "their titles have little in common"
    return ""


def _keys(terms: Sequence[DefectTerm]) -> set[str]:
    return {term.key for term in terms}


def _own(terms: Sequence[DefectTerm], others: Sequence[DefectTerm]) -> list[DefectTerm]:
    theirs = _keys(others)
    return [term for term in terms if term.key not in theirs]
