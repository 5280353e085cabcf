import io
import json
import zipfile

import pytest
from playwright.sync_api import expect

from tests.browser.user import as_files

FARES, LIBRARY = "Bus fares in Harwick rose 12% in 2024.", "The council closed the Quay Street library."
CLAIMS = {
    "desk.json": json.dumps([{"claim_id": "N1", "claim_text": FARES}, {"claim_id": "N2", "claim_text": LIBRARY}]),
    "tips.csv": f"claim_id,claim_text\nT1,{FARES}\nT2,{LIBRARY}\n",
}


def finding(folder, title, line):
    issue = {"title": title, "quoted_text": title, "description": f"{title}.", "spotter": "symbols"}
    investigation = {"verdict": "confirmed", "category": "notation", "location": f"main.tex:{line}", "evidence": []}
    return {f"{folder}/issue.json": json.dumps(issue), f"{folder}/investigation.json": json.dumps(investigation)}


FINDINGS = (
    finding("chunks/model-00-1a2b/symbols", "The symbol rho is undefined", 10)
    | finding("holistic/rho", "The symbol rho is undefined", 10)
    | finding("holistic/bars", "Figure 3 has no error bars", 400)
)


def test_claims_go_from_upload_through_an_override_to_the_download_and_verdicts_follow(user, page):
    user.create("claims")
    user.tab("Settings")
    page.locator("[name=local_models]").select_option("off")
    user.press("Save and run again")
    user.tab("Files")
    user.upload({name: text.encode() for name, text in CLAIMS.items()})
    expect(user.outcome).to_contain_text("4 records, 2 unique")
    user.tab("Check")
    user.follow("All claims")
    user.follow(LIBRARY)
    user.press("Take out record 4")
    merged = user.export("merged_claims.json")
    assert [sorted(group["original_claim_ids"]) for group in merged["canonical_claims"]] == [["N1", "T1"]]
    assert sorted(merged["singleton_claims"]) == ["N2", "T2"]

    page.get_by_label("Your file").set_input_files(as_files({"checked.csv": b"claim_id,verdict\nN1,false\n"}))
    verdicts = json.loads(user.download("Get ", role="button"))["verdicts"]
    assert {one["claim_id"]: one["verdict"] for one in verdicts} == {"N1": "false", "T1": "false"}


@pytest.mark.parametrize("way", ["zip", "chosen folder", "dropped folder"])
def test_findings_go_from_upload_through_an_override_to_the_download(user, page, tmp_path, way):
    packed, folder = io.BytesIO(), tmp_path / ".review"
    with zipfile.ZipFile(packed, "w") as archive:
        for path, text in FINDINGS.items():
            archive.writestr(f".review/{path}", text)
        archive.extractall(tmp_path)
    user.create("review")
    if way == "zip":
        user.upload({"review.zip": packed.getvalue()})
    elif way == "chosen folder":
        page.get_by_label("Choose a folder").set_input_files(folder)
    else:
        user.drop(folder)
    expect(user.outcome).to_contain_text("3 records, 2 unique")
    user.open("/clusters")
    user.follow("rho is undefined")
    user.follow("Compare #")
    user.press("Split them")
    assert sorted(cluster["members"] for cluster in user.export("dedup.json")["clusters"]) == [
        ["chunks/model-00-1a2b/symbols"],
        ["holistic/bars"],
        ["holistic/rho"],
    ]
