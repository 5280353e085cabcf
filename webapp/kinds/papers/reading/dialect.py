"""A dialect is a table from a format's names to the rules that read them. It turns a record's values into a paper."""

import re
from collections.abc import Callable, Collection, Mapping, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

from webapp.formats.tables import column_key
from webapp.formats.types import Entry, Layout
from webapp.kinds.papers.reading.assembly import assemble
from webapp.kinds.papers.reading.rules import RULES, ReadingRule, Take

Values = dict[str, list[str]]
"""A record's values under the file's own names. No value is empty."""

# Naming a column for one of these rules names it for the others too.
_ALSO = {"year": ("date", "status"), "date": ("year",), "issn": ("isbn",), "isbn": ("issn",)}
PLACEHOLDERS = frozenset(("NA", "N/A", "n/a", "#N/A", "NULL", "null", "NaN", "nan", "None", "-", "--", "–"))
"""What R, pandas and databases write for a missing value."""
# The field that the mapping of columns shows for each rule that is not named after one.
_SHOWN_AS = {
    "paired_authors": "authors",
    "run_together_authors": "authors",
    "sponsor": "authors",
    "author": "authors",
    "organisations": "authors",
    "keyword": "keywords",
}
_INCIDENTAL = re.compile("^(?:noted|linked|labelled|marked|cited)_|_if_alone$")
"""Rules that only pick something out of a column that is about another thing."""


class Variant(NamedTuple):
    """How one database departs from a dialect."""

    sign: Mapping[str, str]
    """It applies to a record in which any of these names has a value that matches the pattern."""
    names: Mapping[str, str]
    """These replace the dialect's names for the same rules."""


class _SignTest(NamedTuple):
    """One way to tell that a variant applies to a record."""

    variant: int
    """The variant's position in its dialect."""
    name: str
    search: Callable[[str], object]


class _PlannedRead(NamedTuple):
    """A reading rule, applied to one of a record's names."""

    name: str
    key: str
    read: Callable[[str], Any]
    takes_first: bool
    takes_all: bool
    partial: bool


class Dialect:
    """The names under which one format has each field.

    `names` gives each rule the names that it reads, best first, as in "TI|T1".
    """

    def __init__(
        self,
        names: Mapping[str, str],
        *variants: Variant,
        key: Callable[[str], str] = column_key,
        rules: Mapping[str, ReadingRule] = RULES,
        missing: Collection[str] = PLACEHOLDERS,
    ) -> None:
        self.names = names
        self.variants = variants
        self.key = key
        """It gives the spelling in which two names are compared."""
        self.rules = rules
        self.missing = missing
        self.mapping: dict[str, str] = {}
        """The rule that the user has chosen for each name."""
        # Most records of a file have the same names, so the work that depends on the names alone is kept.
        self._plan = lru_cache(maxsize=2048)(self._make_plan)
        self._signs = lru_cache(maxsize=2048)(self._find_signs)

    def mapped(self, mapping: Mapping[str, str]) -> "Dialect":
        """A copy of the dialect in which the user's names outrank its own, the last one most.

        A name that is mapped to "" is not read.
        """
        dialect = Dialect(self.names, *self.variants, key=self.key, rules=self.rules, missing=self.missing)
        dialect.mapping = {self.key(name): rule for name, rule in reversed(list(mapping.items()))}
        return dialect

    def known(self) -> dict[str, str]:
        """Every name that the dialect knows, with the first rule that reads it."""
        tables = (self.names, *(variant.names for variant in self.variants))
        pairs = [(name, rule) for table in tables for rule, names in table.items() for name in names.split("|") if name]
        return dict(reversed(pairs))

    def layout(self, columns: Sequence[str], rows: list[list[str]]) -> Layout:
        """How a table with these first rows is read. Of several columns for one field, all may serve in turn."""
        values = {name: [row[at] for row in rows if row[at]] for at, name in enumerate(columns)}
        fields: dict[str, str] = {}
        mapped = self._mapped_keys(set(map(self.key, columns)))
        for rule, key in _rules_and_names(self, self._variants(values, tuple(values))):
            if not _INCIDENTAL.search(rule) and self.rules[rule].key not in mapped:
                fields.setdefault(key, _SHOWN_AS.get(rule, rule))
        named = fields | self.mapping
        return Layout(list(columns), [named.get(self.key(name), "") for name in columns], rows)

    def _mapped_keys(self, present: Collection[str]) -> set[str]:
        """The keys that the user has mapped a column to. They are not filled from a column that was only recognised."""
        return {self.rules[rule].key for key, rule in self.mapping.items() if rule in self.rules and key in present}

    def _variants(self, values: Values, present: tuple[str, ...]) -> frozenset[int]:
        """The positions of the variants that apply to a record."""
        tests = self._signs(present)
        if not tests:
            return frozenset()
        return frozenset([variant for variant, name, search in tests if any(map(search, values[name]))])

    def entry(self, values: Values, place: str = "", raw: str = "") -> Entry:
        """A record's entry. The values that no rule takes become its extras."""
        found, left = self.apply_rules(values)
        extra = {name: rest[0] if len(rest) == 1 else rest for name, rest in left.items()} if left else {}
        return assemble(found, extra, place, raw)

    def apply_rules(self, values: Values) -> tuple[dict[str, Any], Values]:
        """What the rules read, by key, and the values that none of them took.

        This runs for every value of every record, so its steps are not functions of their own.
        """
        found: dict[str, Any] = {}
        left = values.copy()
        missing = self.missing
        present = tuple(values)
        plan = self._plan(present, self._variants(values, present))
        for name, key, read, takes_first, takes_all, partial in plan:
            if key in found and not takes_all:
                continue
            given = values[name]
            if takes_first and len(given) == 1:  # By far the commonest case
                result = given[0] not in missing and read(given[0])
                if result:
                    found[key] = result
                    if not partial:
                        left.pop(name, None)
                continue
            taken = []
            for value in given:
                if value in missing:
                    continue
                result = read(value)
                if not result:
                    continue
                taken.append(value)
                if takes_first:
                    found[key] = result
                    break
                found.setdefault(key, []).extend(result)
            if partial or not taken:
                continue
            # What the rule did not take stays for the extras.
            before = left.pop(name, ())
            if len(before) > 1:
                gone = set(taken)
                rest = [value for value in before if value not in gone]
                if rest:
                    left[name] = rest
        return found, left

    def _find_signs(self, present: tuple[str, ...]) -> list[_SignTest]:
        """The tests that can be made of a record with these names."""
        spelled = {self.key(name): name for name in present}
        return [
            _SignTest(position, spelled[self.key(name)], re.compile(pattern, re.IGNORECASE).search)
            for position, variant in enumerate(self.variants)
            for name, pattern in variant.sign.items()
            if self.key(name) in spelled
        ]

    def _make_plan(self, present: tuple[str, ...], variants: frozenset[int]) -> list[_PlannedRead]:
        """How a record with these names is read: first as the user has mapped them, and then as the dialect says."""
        spellings: dict[str, list[str]] = {}
        for name in present:
            spellings.setdefault(self.key(name), []).append(name)
        pairs = _with_implied([(rule, key) for key, rule in self.mapping.items() if rule in self.rules])
        mapped = self._mapped_keys(spellings)
        for rule_name, key in _rules_and_names(self, variants):
            if key not in self.mapping and self.rules[rule_name].key not in mapped:
                pairs.append((rule_name, key))
        plan = []
        for rule_name, key in pairs:
            rule = self.rules[rule_name]
            takes_first, takes_all = rule.take is Take.FIRST, rule.take is Take.ALL
            for name in spellings.get(key, ()):
                plan.append(_PlannedRead(name, rule.key, rule.read, takes_first, takes_all, rule.partial))
        return plan


@lru_cache(maxsize=256)
def _rules_and_names(dialect: Dialect, variants: frozenset[int]) -> list[tuple[str, str]]:
    """Each rule with each name that it reads under these variants, in the order in which they are tried."""
    table = dict(dialect.names)
    for position in sorted(variants):
        table |= dialect.variants[position].names
    pairs = [(rule, dialect.key(name)) for rule in dialect.rules for name in table.get(rule, "").split("|") if name]
    return list(dict.fromkeys(_with_implied(pairs)))


def _with_implied(pairs: list[tuple[str, str]]) -> list[tuple[str, str]]:
    """The pairs of a rule and a name, followed by those that they imply."""
    return pairs + [(other, key) for rule, key in pairs for other in _ALSO.get(rule, ())]
