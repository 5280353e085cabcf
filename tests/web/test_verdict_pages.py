"""The pages say what a model said, whatever became of it."""

import json

from tests.samples import as_json


def test_a_verdict_that_a_rule_withholds_leaves_nothing_to_judge_and_is_shown(user):
    survey = {"title": "Annual survey of wading birds on the northern estuaries", "authors": "Estuary Trust"}
    user.start_with({"surveys.json": as_json([survey | {"year": year} for year in ("2012", "", "2020")])})
    user.post("/pairs/1/3", verdict="different")
    user.open("/judge")
    emitted = user.download("Download pairs.json")
    pairs = json.loads(emitted)["pairs"]
    verdicts = [{"i": one["i"], "j": one["j"], "decision": "yes", "rationale": "One survey."} for one in pairs]
    user.fill("The pairs file", {"pairs.json": emitted})
    user.fill("The agent's verdicts", {"verdicts.json": as_json(verdicts)})
    user.press("Apply the verdicts")

    assert (len(pairs), user.clusters()) == (2, [])
    assert "Pairs that no model has judged: 0." in user.text(".lead")
    user.open("/check/model?verdict=merge")
    rows = user.texts(".pairs .reason")
    assert [row.startswith("Model: Same Awaits review One survey. The merge was withheld") for row in rows] == [
        True
    ] * 2
    user.post("/pairs/1/2", verdict="same")
    assert sorted(user.texts(".pairs .tag")) == ["Model: Same", "Model: Same", "Now apart", "Now merged"]
