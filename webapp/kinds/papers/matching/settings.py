"""The settings that change which papers match."""

from webapp.kinds.settings import Setting

SETTINGS = (
    Setting(
        "versions",
        "Versions of one work",
        "What to do with a preprint or working paper and its published version, and with updates of a Cochrane review.",
        "merge",
        ("merge", "review", "separate"),
    ),
    Setting(
        "strictness",
        "Strictness",
        "Cautious merges less and asks you more. Eager asks you less, and is more likely to merge distinct papers.",
        "balanced",
        ("cautious", "balanced", "eager"),
    ),
    Setting(
        "doi_only",
        "Match by DOI only",
        "Merge only records that share a DOI. All others stay apart, even exact copies.",
        False,
        flag="--no-llm",
    ),
)
