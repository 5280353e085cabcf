"""What a few answers settle where the score was not fitted: `python -m benchmarks.learning DATA_FOLDER SET`."""

import argparse
from pathlib import Path

from benchmarks.fit import examples, fit
from benchmarks.labelled import LabelledSet, all_sets
from benchmarks.tables import print_table
from webapp.engine import learning
from webapp.engine.types import AMBIGUOUS_RULE, LEARNED, Override, OverrideType
from webapp.kinds.papers import KIND
from webapp.kinds.papers.matching.score import Score


def simulate(labelled: LabelledSet, fitted: Score, answers: int) -> tuple[object, ...]:
    """Answers by the labels, in the dashboard's order, and accepts what is then offered."""
    outcome = labelled.run(fitted=fitted)
    said: list[Override] = []
    answered: list[learning.Answered] = []
    while True:
        waiting = [one for one in outcome.clustering.decisions if one.state == "asked"]
        if len(said) == answers or not waiting:
            break
        is_spread = len(said) < learning.SPREAD_ANSWERS
        a, b, judgement = waiting[learning.spread_position(len(said), len(waiting)) if is_spread else 0][:3]
        same = labelled.works[a] == labelled.works[b]
        said.append(Override(OverrideType.SAME if same else OverrideType.DIFFERENT, a, b))
        answered += [(judgement, same)] * (judgement.rule != AMBIGUOUS_RULE)
        outcome.override(list(said))
    before = labelled.score(outcome)
    offered = learning.suggest(answered, [one for one in waiting if one.judgement.rule in KIND.matcher.learnable])
    outcome.learn({(one.a, one.b): one.judgement.confidence for one in offered})
    made = [one for one in outcome.clustering.decisions if one.judgement.rule == LEARNED]
    right = [labelled.works[one.a] == labelled.works[one.b] for one in made if one.state == "joined"]
    settled = before.missed - labelled.score(outcome).missed
    shares = f"{settled / max(before.missed, 1):.0%}", f"{sum(right) / max(len(right), 1):.1%}"
    return answers, before.missed, len(offered), round(learning.expected_wrong(offered)), right.count(False), *shares


def main(data: Path, name: str) -> None:
    sets = {one.name: one for one in all_sets(data)}
    held_out = sets.pop(name)
    fitted = fit(map(examples, sets.values()))
    header = ("Answers", "Duplicates left", "Offered", "Said to be wrong", "Wrong", "Settled", "Right")
    print_table(f"Learning on {name}", header, (simulate(held_out, fitted, answers) for answers in (30, 50, 100)))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds papers*/ and searches*/")
    parser.add_argument("set", help="the set to leave out of the fitting")
    main(*vars(parser.parse_args()).values())
