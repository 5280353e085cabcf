"""What papers add so that they can be prepared for screening: categories, facets and studies."""

from collections.abc import Mapping

from webapp.audit.facets import GAPS, Card, Profile
from webapp.audit.outcome import Cluster, Outcome
from webapp.audit.studies import Studies
from webapp.common.errors import InputError
from webapp.engine.types import Data, Settings
from webapp.kinds.base import Categorised, Screening
from webapp.kinds.papers import categories, languages, merging, studies, voting
from webapp.kinds.papers.matching.stages import is_retracted


class PaperScreening(Screening):
    categories: Mapping[str, str] = categories.CATEGORIES
    example_rule = "category=comment&reason=Editorial or letter"

    def categorised(self, cluster: Cluster, merged: Data, settings: Settings) -> Categorised:
        return categorised(cluster, merged, settings)

    def card(self, cluster: Cluster, merged: Data, settings: Settings) -> Card:
        cluster = cluster.counted()
        category = categorised(cluster, merged, settings).category
        profile = Profile(
            category,
            languages.name(merged.get("language", "")),
            int(merged["year"]) if merged["year"] else None,
            tuple(sorted(merging.sources(cluster.members))),
            is_retracted(merged),
            tuple(gap for gap in GAPS if not merged.get(gap)),
        )
        author = next(iter(voting.names(merged)), "").partition(",")[0]
        return Card(profile, author, studies.own_trials(category, cluster.members, merged))

    def language_name(self, written: str) -> str:
        if name := languages.name(written):
            return name
        raise InputError(f"“{written[:40]}” is no language that Twinsift knows. Give its English name or its ISO code.")

    def find_studies(self, outcome: Outcome) -> Studies:
        return studies.find(outcome)


def categorised(cluster: Cluster, merged: Data, settings: Settings) -> Categorised:
    if cluster.category:
        return Categorised(cluster.category, sign="a person's correction")
    cluster = cluster.counted()
    members = merging.of_kept_version(cluster, merging.kept_first(cluster, settings))
    return cluster.remembered("category", lambda: categories.categorise(members, merged))
