"""A dialect is a table from a format's names to the rules that read them. It turns a record's values into a paper."""

import re
from collections.abc import Callable, Collection, Mapping, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

from webapp.formats.tables import column_key
from webapp.formats.types import Entry, Layout
from webapp.kinds.papers.reading.assembly import assemble
from webapp.kinds.papers.reading.rules import RULES, Rule, Take

Values = dict[str, list[str]]
"""A record's values under the file's own names. None is empty."""

# Naming a column for one of these rules names it for the others too.
_ALSO = {"year": ("date", "status"), "date": ("year",), "issn": ("isbn",), "isbn": ("issn",)}
PLACEHOLDERS = frozenset(("NA", "N/A", "n/a", "#N/A", "NULL", "null", "NaN", "nan", "None", "-", "--", "–"))
"""What R, pandas and databases write for a missing value."""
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
    """Replaces the dialect's names for these rules."""


class Dialect:
    """`names` gives each rule the names that it reads, best first, as in "TI|T1"."""

    def __init__(
        self,
        names: Mapping[str, str],
        *variants: Variant,
        key: Callable[[str], str] = column_key,
        rules: Mapping[str, Rule] = RULES,
        missing: Collection[str] = PLACEHOLDERS,
    ) -> None:
        self.names, self.variants, self.key, self.rules = names, variants, key, rules
        self.missing = missing
        self.mapping: dict[str, str] = {}
        self._plan = lru_cache(maxsize=2048)(self._make_plan)
        self._signs = lru_cache(maxsize=2048)(self._find_signs)

    def mapped(self, mapping: Mapping[str, str]) -> "Dialect":
        """With the user's names, which outrank its own, the last one most. A name mapped to "" is not read."""
        dialect = Dialect(self.names, *self.variants, key=self.key, rules=self.rules, missing=self.missing)
        dialect.mapping = {self.key(name): rule for name, rule in reversed(list(mapping.items()))}
        return dialect

    def known(self) -> dict[str, str]:
        """A rule for each name."""
        tables = (self.names, *(variant.names for variant in self.variants))
        pairs = [(name, rule) for table in tables for rule, names in table.items() for name in names.split("|") if name]
        return dict(reversed(pairs))

    def layout(self, columns: Sequence[str], rows: list[list[str]]) -> Layout:
        """How a table with these first rows is read. Of several columns for one field, all may serve in turn."""
        values = {name: [row[at] for row in rows if row[at]] for at, name in enumerate(columns)}
        fields: dict[str, str] = {}
        mapped = self._mapped_keys(set(map(self.key, columns)))
        for rule, key in _steps(self, self._variants(values, tuple(values))):
            if not _INCIDENTAL.search(rule) and self.rules[rule].key not in mapped:
                fields.setdefault(key, _SHOWN_AS.get(rule, rule))
        named = fields | self.mapping
        return Layout(list(columns), [named.get(self.key(name), "") for name in columns], rows)

    def _mapped_keys(self, present: Collection[str]) -> set[str]:
        """What the user has mapped a column to. It is then not filled from a column that was only recognised."""
        return {self.rules[rule].key for key, rule in self.mapping.items() if rule in self.rules and key in present}

    def _variants(self, values: Values, present: tuple[str, ...]) -> frozenset[int]:
        signs = self._signs(present)
        return frozenset([at for at, name, sign in signs if any(map(sign, values[name]))] if signs else ())

    def entry(self, values: Values, place: str = "", raw: str = "") -> Entry:
        found, left = self.sort(values)
        extra = {name: rest[0] if len(rest) == 1 else rest for name, rest in left.items()} if left else {}
        return assemble(found, extra, place, raw)

    def sort(self, values: Values) -> tuple[dict[str, Any], Values]:
        """What the rules read, by key, and the values that none of them took."""
        found: dict[str, Any] = {}
        left, missing = values.copy(), self.missing
        present = tuple(values)
        for name, key, read, first, every, partial in self._plan(present, self._variants(values, present)):
            if key in found and not every:
                continue
            if first and len(given := values[name]) == 1:  # By far the commonest case
                if given[0] not in missing and (result := read(given[0])):
                    found[key] = result
                    if not partial:
                        left.pop(name, None)
                continue
            taken = []
            for value in values[name]:
                if value not in missing and (result := read(value)):
                    taken.append(value)
                    if first:
                        found[key] = result
                        break
                    found.setdefault(key, []).extend(result)
            if taken and not partial and (rest := left.pop(name, ())) and len(rest) > 1:
                gone = set(taken)
                if rest := [value for value in rest if value not in gone]:
                    left[name] = rest
        return found, left

    def _find_signs(self, present: tuple[str, ...]) -> list[tuple[int, str, Callable[[str], object]]]:
        spelled = {self.key(name): name for name in present}
        return [
            (position, spelled[self.key(name)], re.compile(pattern, re.IGNORECASE).search)
            for position, variant in enumerate(self.variants)
            for name, pattern in variant.sign.items()
            if self.key(name) in spelled
        ]

    def _make_plan(
        self, present: tuple[str, ...], variants: frozenset[int]
    ) -> list[tuple[str, str, Callable[[str], Any], bool, bool, bool]]:
        spelled: dict[str, list[str]] = {}
        for name in present:
            spelled.setdefault(self.key(name), []).append(name)
        steps = [(rule, key) for key, rule in self.mapping.items() if rule in self.rules]
        steps += [(other, key) for rule, key in steps for other in _ALSO.get(rule, ())]
        mapped = self._mapped_keys(spelled)
        steps += [
            (rule, key)
            for rule, key in _steps(self, variants)
            if key not in self.mapping and self.rules[rule].key not in mapped
        ]
        return [
            (name, rule.key, rule.read, rule.take is Take.FIRST, rule.take is Take.ALL, rule.partial)
            for rule, key in ((self.rules[rule], key) for rule, key in steps if key in spelled)
            for name in spelled[key]
        ]


@lru_cache(maxsize=256)
def _steps(dialect: Dialect, variants: frozenset[int]) -> list[tuple[str, str]]:
    table = dict(dialect.names)
    for position in sorted(variants):
        table |= dialect.variants[position].names
    steps = [(rule, dialect.key(name)) for rule in dialect.rules for name in table.get(rule, "").split("|") if name]
    steps += [(other, key) for rule, key in steps for other in _ALSO.get(rule, ())]
    return list(dict.fromkeys(steps))
