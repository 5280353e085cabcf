"""A spot check measures the automatic merges, and counts only what was judged in it."""

import pytest

from tests.browser.library import SEARCHES, VERSIONS


def draw(user, size):
    user.open("/spot-check")
    user.fill("Merges to check", str(size))
    user.press("Draw the sample")
    return [int(link.removeprefix("#")) for link in user.texts("thead a")]


def answer(user, verdict):
    user.click(user.find(f"#{verdict}"))


def counted(user):
    check = user.log()["stats"]["spot_check"]
    return check["judged"], check["wrong"]


def test_pairs_that_were_judged_the_same_still_part_when_versions_are_set_to_separate(user):
    user.start_with({"medline.ris": VERSIONS["medline.ris"]})
    draw(user, 1)
    answer(user, "same")
    assert (counted(user), user.clusters()) == ((1, 0), [[1, 2]])
    user.post("/settings", versions="separate")
    assert (counted(user), user.clusters()) == ((1, 0), [])
    assert [one for one in user.log()["decisions"] if one["by"] == "person"] == []


@pytest.mark.parametrize("path", ["/records/{0}/take-out", "/pairs/{0}/{1}"])
def test_parting_a_sampled_pair_elsewhere_gives_no_rate_and_the_pair_is_still_asked(user, path):
    user.start_with(SEARCHES)
    user.post(path.format(*draw(user, 3)), verdict="different")
    assert counted(user) == (0, 0)
    assert "false-merge rate" not in user.export("dedup_report.md")
    user.open("/spot-check")
    answer(user, "different")
    assert counted(user) == (1, 1)


def test_a_later_word_on_a_judged_pair_corrects_its_answer(user):
    user.start_with(SEARCHES)
    a, _ = draw(user, 3)
    answer(user, "same")
    user.post(f"/records/{a}/take-out")
    assert counted(user) == (1, 1)
    user.undo()
    assert counted(user) == (1, 0)


def test_an_older_tab_cannot_judge_a_pair_again(user):
    user.start_with(SEARCHES)
    draw(user, 3)
    older = user.page
    answer(user, "same")
    user.page = older
    answer(user, "different")
    assert "settled elsewhere" in user.text("#messages")
    assert (counted(user), len(user.clusters())) == ((1, 0), 3)
