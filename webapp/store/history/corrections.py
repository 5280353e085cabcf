"""Values that a person types for a merged record. One of its records holds them: see `typed_values`."""

from collections.abc import Mapping

from webapp.common.errors import InputError
from webapp.engine.types import Override
from webapp.store.history import overrides
from webapp.store.history.actions import Actor
from webapp.store.outcome import StoredOutcome


def type_values(outcome: StoredOutcome, actor: Actor, record_id: int, texts: Mapping[str, str]) -> int | None:
    """One action for them all, or None if they change nothing. An empty text clears its field."""
    kind = outcome.kind
    labels = {field.name: field.label for field in kind.view.fields if field.name in kind.merger.typable}
    if strange := texts.keys() - labels.keys():
        raise InputError(f"The field {min(strange)!r} cannot be typed.")
    cluster = outcome.cluster_of(record_id)
    merged = kind.merger.merge(cluster, outcome.settings)
    values = {name: _checked(outcome, name, labels[name], text) for name, text in texts.items()}
    values = {name: value for name, value in values.items() if value != kind.view.text(merged.data, name)}
    if not values:
        return None
    changes = (
        f"{labels[name]} to {overrides.quoted(value)}" if value else f"{labels[name]} to nothing"
        for name, value in values.items()
    )
    summary = f"Set {', '.join(changes)} for {overrides.named(outcome, record_id)}"
    made = [Override("typed", record_id, field=name, value=value) for name, value in values.items()]
    members = [member.id for member in cluster.members]
    return overrides.apply(outcome, actor, "pick", summary, made, (record_id,), members=members)


def _checked(outcome: StoredOutcome, name: str, label: str, text: str) -> str:
    try:
        return outcome.kind.merger.check_typed(name, text)
    except InputError as error:
        raise InputError(f"{label}: {error}") from None
