"""A study is a group of papers that report one piece of research. Nothing is merged or removed for it."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from webapp.audit.facets import Card


class Relation(NamedTuple):
    """Two distinct papers that belong together, by their clusters' ids."""

    a: int
    b: int
    name: str
    """How they belong together, such as "erratum"."""


class StudyMarks(NamedTuple):
    """What people have said of studies, by cluster."""

    joined: list[Relation]
    left: set[int]
    """The papers that were taken out of their studies. Only a person's later word links them again."""
    names: dict[int, str]
    """The names that people gave, the oldest first."""


class StudyReport(NamedTuple):
    cluster: int
    card: Card
    reason: str
    """Why it belongs to the study."""


@dataclass
class Study:
    name: str
    """A name that no other study has."""
    trials: list[str]
    reports: list[StudyReport]
    """Its papers, in order of time."""


@dataclass
class Studies:
    every: list[Study] = field(default_factory=list)
    """The studies, which each have several papers."""
    unreported: list[StudyReport] = field(default_factory=list)
    """The registrations of which the project holds no report."""
    names: Mapping[int, str] = field(default_factory=dict)
    """The name of each cluster's study."""
