import json
from collections import defaultdict
from pathlib import Path

import pytest

from tests.findings.findings import finding, members, output, read, run
from webapp.kinds.findings import KIND


def labelled_pairs():
    for block in Path(__file__).with_name("finding_pairs.txt").read_text(encoding="utf-8").strip().split("\n\n")[1:]:
        heading, *rows = block.splitlines()
        label, apart = heading.split()
        places = [("model-00-aa", 40), ("model-01-bb", 44) if apart == "near" else ("results-03-cc", 600)]
        findings = {}
        for row, (chunk, line) in zip(rows, places, strict=True):
            spotter, title, quote, description = row.split(" | ")
            findings[f"chunks/{chunk}/{spotter}"] = finding(title, line, quote, description, spotter)
        yield label, findings, " / ".join(row.split(" | ")[1] for row in rows)


PAIRS = list(labelled_pairs())


def verdict(findings):
    counts = run(findings).counts
    return "merge" if counts.account.papers == 1 else "review" if counts.awaiting_review else "separate"


@pytest.mark.slow
def test_different_problems_never_merge_and_nearly_all_duplicates_merge_or_go_to_review():
    found = defaultdict(list)
    for label, findings, titles in PAIRS:
        found[label, verdict(findings)].append(titles)
    assert found["different", "merge"] == []
    assert len(found["same", "merge"]) >= 41
    assert len(found["same", "separate"]) <= 2


CASES = [
    pytest.param(case, id=case["name"])
    for name in ("review", "review-more", "review-edges")
    for case in json.loads((Path(__file__).parent / f"cases/{name}.json").read_text(encoding="utf-8"))
]


@pytest.mark.parametrize("case", CASES)
def test_the_cases_give_their_groups(case):
    paths = [record["path"] for record in case["records"]]
    parts = [{name: record[name] for name in ("issue", "investigation")} for record in case["records"]]
    groups = members(run(dict(zip(paths, parts, strict=True))))
    assert sorted(sorted(map(paths.index, group)) for group in groups) == case["groups"]


def test_a_symbol_that_is_used_all_through_is_no_shared_subject():
    faults = ["blurred", "rounded", "estimated", "truncated", "sampled", "plotted", "bounded", "rescaled"]
    findings = {f"holistic/{n}": finding(f"β is {fault}", 100 * n + 1) for n, fault in enumerate(faults)}
    assert output(run(findings))["cross_references"] == {}
    assert output(run(dict(list(findings.items())[:2])))["cross_references"] != {}


def test_one_kind_of_problem_in_many_places_is_many_findings_and_no_questions():
    claims = ["bees dance", "otters hold hands", "crows count", "moths navigate", "eels migrate"]
    outcome = run({
        f"holistic/{n}": finding("Missing citation", 100 * n + 1, claim, "No source is given for this claim.")
        for n, claim in enumerate(claims)
    })  # fmt: skip
    assert (outcome.counts.account.papers, outcome.counts.awaiting_review) == (5, 0)


LONG = (
    "The response rate of 62% is computed over returned questionnaires, although the flow chart counts 140 households "
    "that were never reached. With those in the denominator the rate falls to 48%, which weakens the claim that the "
    "survey is representative of the district.",
    "Households that were never reached (140 in the flow chart) are left out of the denominator of the response rate. "
    "Counting them gives 48% rather than 62%, so readers will think the survey more representative of the district "
    "than it is, and the abstract repeats the number.",
    "Nothing tells the reader when the questionnaires went out. Harvest keeps farmers away from home for weeks, so the "
    "season decides who answers, and a spring mailing cannot be compared with the autumn wave that the authors cite as "
    "their benchmark in the discussion.",
)


def test_long_findings_merge_by_their_wording_and_only_on_one_passage():
    quote = "we achieved a response rate of 62% among households"
    first = finding("Response rate has the wrong denominator", 40, quote, LONG[0])

    def with_(title, line, its_quote, description):
        return verdict({"holistic/a": first, "holistic/b": finding(title, line, its_quote, description)})

    assert with_("Denominator of the response rate omits households", 700, quote, LONG[1]) == "merge"
    assert with_("Denominator of the response rate omits households", 700, "the second wave", LONG[1]) == "review"
    assert with_("Season of the mailing is not stated", 40, quote, LONG[2]) == "separate"


def test_the_order_of_a_pair_does_not_matter():
    for _, findings, titles in PAIRS:
        a, b = (KIND.matcher.prepare(record.data) for record in read(findings).records)
        assert KIND.matcher.compare(a, b, {})[:3] == KIND.matcher.compare(b, a, {})[:3], titles
        assert bool(KIND.matcher.conflict(a, b, {})) == bool(KIND.matcher.conflict(b, a, {})), titles
        assert KIND.matcher.compare(a, b, {}).rule in KIND.matcher.rules


def test_the_manual_names_every_rule():
    manual = (Path(__file__).parents[2] / "docs/findings.md").read_text(encoding="utf-8")
    assert [rule for rule in KIND.matcher.rules if f"`{rule}`" not in manual] == []


def at(file, line, **fields):
    return finding(line=0, location={"file": file, "lines": [line, line]}, **fields)


SWALLOWED = {
    "title": "Exception is swallowed",
    "quote": "except (OSError, ValueError) as error: logger.debug(error); return default_value_for(request)",
    "description": "The handler swallows the exception, so failures are silent.",
}
UNSHOWN = {"title": "Unsupported claim", "quote": "results are available on request", "description": "No data."}


@pytest.mark.parametrize(
    ("fields", "first", "second"),
    [
        (SWALLOWED, ("a.py", 40), ("b.py", 40)),
        (SWALLOWED, ("a.py", 40), ("a.py", 400)),
        ({"title": "Undefined variable user_id"}, ("a.js", 40), ("b.js", 40)),
        (UNSHOWN, ("main.tex", 40), ("main.tex", 400)),
        (UNSHOWN, ("methods.tex", 40), ("results.tex", 40)),
    ],
)
def test_one_stock_fault_in_two_places_is_two_findings(fields, first, second):
    findings = {"holistic/a": at(*first, **fields), "holistic/b": at(*second, **fields)}
    assert verdict(findings) != "merge"
    unplaced = {"holistic/c": finding(line=0, verdict="uncertain", **fields)}
    assert not any({"holistic/a", "holistic/b"} <= set(group) for group in members(run(findings | unplaced)))
    assert verdict(findings | {"holistic/b": at(first[0], first[1] + 2, **fields)}) == "merge"


def test_a_stock_phrase_in_two_far_chunks_is_two_findings_even_without_lines():
    findings = {f"chunks/body-{n}-aa/claims": finding(line=0, **UNSHOWN) for n in ("02", "14")}
    assert verdict(findings) != "merge"


def test_a_symbol_is_one_subject_in_all_the_files_of_a_document():
    assert verdict({"holistic/a": at("intro.tex", 4), "holistic/b": at("model.tex", 90)}) == "merge"


@pytest.mark.parametrize(
    ("title", "category"), [("No test that the exception is swallowed", "bug"), (SWALLOWED["title"], "stale_comment")]
)
def test_a_bug_and_other_work_on_the_same_lines_are_two_findings(title, category):
    bug, other = at("a.py", 40, category="bug", **SWALLOWED), at("a.py", 41, **SWALLOWED | {"title": title})
    other["investigation"]["category"] = category
    assert verdict({"holistic/a": bug, "holistic/b": other}) == "review"


def test_a_missing_test_is_known_by_its_first_sentence_too():
    untested = SWALLOWED | {"description": f"No test covers this: {SWALLOWED['description']}"}
    assert verdict({"holistic/a": at("a.py", 40, **SWALLOWED), "holistic/b": at("a.py", 40, **untested)}) == "review"


@pytest.mark.parametrize("files", [("install.md", "deploy.md"), ("a/CMakeLists.txt", "b/CMakeLists.txt")])
def test_a_name_is_undefined_in_each_document_on_its_own(files):
    fields = {"title": "Variable API_KEY is undefined", "description": "API_KEY is used without being defined."}
    assert verdict({f"holistic/{n}": at(file, 10, **fields) for n, file in enumerate(files)}) != "merge"


def test_one_symbol_can_have_the_wrong_sign_in_two_equations():
    def slips(*quotes):
        title = r"Wrong sign on \beta"
        return {f"holistic/{n}": finding(title, 40 + 300 * n, quote) for n, quote in enumerate(quotes)}

    assert verdict(slips(r"y = a - \beta x", r"u = \beta v + w")) != "merge"
    assert verdict(slips(r"y = a - \beta x", r"y = a - \beta x")) == "merge"


def test_a_long_quote_that_no_finding_takes_up_is_a_stock_phrase():
    quote = "Data are available from the corresponding author upon reasonable request"
    description = "The statement rests on material that the reader cannot see."
    findings = {f"holistic/{line}": finding("Claim has no support", line, quote, description) for line in (120, 900)}
    assert verdict(findings) != "merge"
