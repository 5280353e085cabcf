"""The things that a person can do to a project, as its history and its log name them."""

from enum import StrEnum


class ActionType(StrEnum):
    """The values are stored. A new member needs its entry in `store.history.undo`, and a test says so."""

    UPLOAD = "upload"
    READ_AGAIN = "read-again"
    EDIT = "edit"
    """A change to a project's name, settings, files or searches."""
    ROUND = "round"
    """A round was closed or reopened."""
    SAME = "same"
    DIFFERENT = "different"
    SKIP = "skip"
    BULK = "bulk"
    """One answer on many pairs."""
    TAKE_OUT = "take-out"
    SPLIT = "split"
    CONFIRM = "confirm"
    KEEP = "keep"
    PICK = "pick"
    """A field of a merged record was picked or typed."""
    VERDICTS = "verdicts"
    """A judge's answers were taken in."""
    LEARN = "learn"
    """An offer of learned merges was accepted."""
    SPOT_CHECK = "spot-check"
    """A sample was drawn."""
    AGREE = "agree"
    """A sampled merge was judged right. It stays the rule's merge, and goes if the rule does."""
    ASIDE_RULE = "aside-rule"
    """A standing rule, which is in force for as long as its action stands."""
    SET_ASIDE = "set-aside"
    """Some papers were set aside by hand, or brought back."""
    STUDY = "study"
    UNDO = "undo"
    REDO = "redo"


PAIR_ACTIONS = (ActionType.SAME, ActionType.DIFFERENT)
"""The answers on a single pair."""
SPLIT_ACTIONS = (ActionType.TAKE_OUT, ActionType.SPLIT)
"""The actions whose many overrides say one thing: that a cluster comes apart."""
WITHOUT_OVERRIDES = (
    ActionType.UPLOAD,
    ActionType.READ_AGAIN,
    ActionType.EDIT,
    ActionType.ROUND,
    ActionType.SKIP,
    ActionType.VERDICTS,
    ActionType.LEARN,
    ActionType.SPOT_CHECK,
    ActionType.AGREE,
    ActionType.ASIDE_RULE,
    ActionType.UNDO,
    ActionType.REDO,
)
"""An action of any other type has at least one override, so a project file in which it has none is damaged."""
