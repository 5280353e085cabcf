"""What a person can say of a paper's category and of its study."""

from webapp.audit.action_types import ActionType
from webapp.audit.studies import Study
from webapp.common.errors import InputError
from webapp.engine.types import SAME_STUDY, Override, OverrideType
from webapp.store import derived
from webapp.store.history import actions, overrides
from webapp.store.history.actions import Actor
from webapp.store.outcome import StoredOutcome
from webapp.store.projects import Missing, clean_name


def correct_category(outcome: StoredOutcome, actor: Actor, record_id: int, category: str) -> int | None:
    screening = outcome.kind.screening
    cluster = outcome.cluster_of(record_id)
    if category not in screening.categories:
        raise InputError(f"“{category[:40]}” is no category. They are: {', '.join(screening.categories)}.")
    merged = outcome.kind.merger.merge(cluster, outcome.settings)
    if screening.categorised(cluster, merged.data, outcome.settings).category == category:
        return None
    summary = f"Set the category to “{screening.categories[category]}” for {overrides.named(outcome, record_id)}"
    made = [Override(OverrideType.TYPED, record_id, field=derived.CATEGORY_FIELD, value=category)]
    members = [member.id for member in cluster.members]
    return overrides.apply(outcome, actor, ActionType.PICK, summary, made, (record_id,), members=members)


def study_of(outcome: StoredOutcome, record_id: int) -> Study:
    name = outcome.studies.names.get(outcome.cluster_id(record_id))
    for study in outcome.studies.every:
        if study.name == name:
            return study
    raise Missing("This paper is in no study. It may have been taken out in another tab.")


def join(outcome: StoredOutcome, actor: Actor, a: int, b: int) -> int:
    """Say that two papers report one study. Their studies, if they have any, become one."""
    if outcome.cluster_id(a) == outcome.cluster_id(b):
        raise InputError("These two records are one paper. Choose another report of the study.")
    return overrides.decide_pair(outcome, actor, a, b, same=False, relation=SAME_STUDY)


def take_out(outcome: StoredOutcome, actor: Actor, record_id: int) -> int:
    study = study_of(outcome, record_id)
    summary = f"Took {overrides.named(outcome, record_id)} out of the study {study.name}"
    return _mark(outcome, actor, summary, [Override(OverrideType.NO_STUDY, outcome.cluster_id(record_id))])


def rename(outcome: StoredOutcome, actor: Actor, record_id: int, name: str) -> int | None:
    study = study_of(outcome, record_id)
    name = clean_name(name)
    if name == study.name:
        return None
    if name in outcome.studies.names.values():
        raise InputError(f"Another study is called “{name}”. If the two are one, add a report of it to this study.")
    # Every report bears the name, so that it stays when one of them leaves.
    made = [Override(OverrideType.STUDY_NAME, report.cluster, value=name) for report in study.reports]
    return _mark(outcome, actor, f"Named the study {study.name} “{name}”", made, old_name=study.name, new_name=name)


def _mark(outcome: StoredOutcome, actor: Actor, summary: str, made: list[Override], **detail: str) -> int:
    action_id = actions.append(outcome.project, actor, ActionType.STUDY, summary, detail)
    actions.attach(outcome.project, action_id, made)
    return action_id
