"""Made-up, model-labelled pairs. Each is a verdict, a rule, a relation, and two records."""

TITLE = "Salt intake and night-time blood pressure in shift workers"
ABSTRACT = (
    "We followed eight hundred shift workers at three steel plants for two years, measuring salt in their urine and "
    "their blood pressure while they slept. Each extra gram of salt raised night-time pressure by one millimetre."
)
OTHER_ABSTRACT = (
    "Ferry crews keep irregular hours and eat what the galley offers. This questionnaire study describes their meals, "
    "and finds that few of them know how much sodium a portion of soup or processed meat contains."
)
BARE = {"title": TITLE, "authors": "Oduya, Grace; Lindqvist, Per; Marchetti, Sofia", "year": "2018"}
ONLINE = BARE | {"journal": "Journal of Occupational Cardiology"}
ARTICLE = ONLINE | {"volume": "14", "issue": "3", "pages": "211-219"}
DOI = {"doi": "10.5555/joc.211"}
WITH_DOI = ARTICLE | DOI
LATER = ARTICLE | {"issue": "6", "pages": "540"}
OTHERS = {"authors": "Haddad, Nour; Petrov, Ilya"}
TALK = BARE | {"journal": "International Conference on Wearable Sensing"}
MEETING = ONLINE | {"volume": "13", "issue": "Suppl 1", "pages": "S44", "year": "2017"}
COCHRANE = BARE | {"journal": "Cochrane Database of Systematic Reviews", "doi": "10.1002/14651858.CD999001.pub2"}
BOOK = {"title": "A field guide to upland mosses", "authors": "Tennant, Iris", "year": "1998", "type": "book"}
COLUMN = ARTICLE | {"title": "Editorial", "authors": "Oduya, Grace", "pages": ""}
CITED = {"title": TITLE, "authors": "Oduya, G.; Lindqvist, P."}
CHAPTER = BARE | {"journal": "Handbook of Night Work", "type": "chapter", "pages": "31-43"}
ISBNS = "978-0-306-40615-7", "978-1-4028-9462-6"
SPANISH = {
    "title": "Consumo de sal y tensión arterial en trabajadores a turnos",
    "abstract": "Seguimos durante dos años a ochocientos trabajadores a turnos de tres acerías, y medimos la sal en "
    "su orina y la tensión arterial durante el sueño. Cada gramo de sal elevó la tensión nocturna.",
}
PAGE = {"title": "Page not found | Department for Rivers and Coasts", "year": "2022", "type": "webpage"}


def trial(number):
    return BARE | {"authors": "Harwick Hospital", "url": f"https://trialsearch.who.int/Trial2.aspx?TrialID={number}"}


def titled(record, *titles):
    return [record | {"title": title.replace("@", TITLE)} for title in titles]


def each(verdict, rule, first, seconds, relation=""):
    return [(verdict, rule, relation, first, second) for second in seconds]


def varied(record, field, *values):
    return [record | {field: value} for value in values]


PREPRINTS = [
    BARE | {"year": "2015"} | venue
    for venue in (
        {"journal": "SSRN Electronic Journal", "doi": "10.2139/ssrn.1"},
        {"journal": "NBER Working Paper No. 1"},
        {"journal": "IZA Discussion Papers", "volume": "99", "pages": "1-48"},
        {"journal": "arXiv preprint arXiv:1501.00001"},
        {"journal": "CoRR", "volume": "abs/1501.00001"},
        {"journal": "medRxiv"},
        {"journal": "Research Square"},
        {"doi": "10.1101/2015.01.01.000001"},
        {"url": "https://papers.ssrn.com/abstract=1"},
        {"type": "preprint"},
        {"doi": "10.5194/egusphere-2015-1"},
    )
]
UPDATES = [
    COCHRANE | {"year": "2023", "doi": "10.1002/14651858.CD999001.pub3"},
    COCHRANE | {"year": "2011", "doi": "", "journal": "Cochrane Database Syst Rev"},
    COCHRANE
    | OTHERS
    | {"year": "2024", "doi": "", "pages": "CD999001", "title": "Less salt for people who work nights"},
]

SAME_PUBLICATION = [
    *each("merge", "same-doi", WITH_DOI, [BARE | DOI, WITH_DOI | OTHERS, *titled(WITH_DOI, "@: a cohort study")]),
    *each("merge", "same-doi-other-title", WITH_DOI, titled(WITH_DOI, "Salzkonsum und Blutdruck bei Nachtarbeit", "")),
    *each("merge", "same-pmid", BARE | {"pmid": "900001"}, [ARTICLE | {"pmid": "900001", "title": "Sel et tension"}]),
    *each(
        "merge",
        "same-citation",
        ARTICLE,
        [
            *titled(
                ARTICLE,
                TITLE.upper() + ".",
                "Salt intake and nighttime blood pressure in <i>shift workers</i>",
                "Salt intake &amp; night time blood presure in shift-workers",
                "[@]. [Swedish]",
                "@. [Review] [41 refs]",
                "@.[Erratum appears in J Occup Cardiol. 2018;14(6):540]",
                "@ (Structured abstract)",
                "RETRACTED: @",
                "RETRACTED ARTICLE: @",
                "@ (Retracted article. See vol. 15, pg. 9, 2019)",
                "Saltintag och blodtryck hos skiftarbetare [@]",
            ),
            *varied(ARTICLE, "authors", "Oduya G, Lindquist P, Marchetti S", "S. Marchetti, G. Oduya", "Anonymous", ""),
            *varied(ARTICLE, "journal", "J Occup Cardiol", "JOC", "Tidskrift för arbetskardiologi", ""),
            *varied(ARTICLE, "pages", "211-9", "211", "pp. 211–219"),
            *varied(ARTICLE, "year", "2017", ""),
            ARTICLE | {"issue": "4"},
        ],
    ),
    ("merge", "same-citation", "", WITH_DOI, ARTICLE | {"doi": "10.2307/900001"}),
    *each("merge", "same-title", ARTICLE, [BARE, ONLINE, *varied(ARTICLE, "pages", "e1044", "1-9", "")]),
    *each("merge", "same-title", ARTICLE, varied(ONLINE, "journal", "Journal of Occupational …", "example.org")),
    *each("merge", "same-title", TALK, varied(TALK, "journal", "ICWS", "Proc. 9th Int. Conf. Wearable Sensing (ICWS)")),
    ("merge", "same-title", "", MEETING, MEETING | {"volume": "", "issue": "", "pages": ""}),
    ("merge", "same-citation", "", MEETING, MEETING | {"volume": "1", "issue": ""}),
    *each("merge", "longer-title", ONLINE, titled(ONLINE, "@: a cohort study", "@1")),
    ("merge", "title-in-citation", "", *titled(ONLINE, "@", "Oduya G, Lindqvist P. @")),
    *each("merge", "longer-title", ARTICLE, titled(ARTICLE, "Original research: @", "@ at three steel plants")),
    *each("merge", "longer-title", ONLINE, titled(ONLINE, "Salt intake and night-time blood pressure in")),
    ("merge", "longer-title", "", ONLINE, CITED | {"title": f"Research note - {TITLE}"}),
    ("merge", "same-title", "", *titled(ONLINE, "@", "The @")),
    ("merge", "same-doi", "", WITH_DOI, BARE | DOI | {"title": f"Original research: {TITLE}"}),
    ("merge", "same-doi-other-title", "", WITH_DOI, DOI),
    ("merge", "same-doi-other-title", "", WITH_DOI, DOI | {"title": "交代勤務者の食塩と血圧", "authors": "山田太郎"}),
    *each("merge", "longer-title", ONLINE, titled(ONLINE, "@: a decision analysis", "@: effects of supplementation")),
    (
        "merge",
        "same-place",
        "",
        *titled(ARTICLE | {"abstract": ABSTRACT}, "@", "Dietary sodium and nocturnal hypertension of employees"),
    ),
    ("merge", "same-doi-other-title", "", MEETING | DOI, DOI),
    *each(
        "merge",
        "same-doi-other-title",
        WITH_DOI | {"abstract": ABSTRACT},
        [BARE | DOI | SPANISH, DOI | SPANISH, WITH_DOI | SPANISH | {"pages": "220-228"}],
    ),
    *each(
        "merge",
        "same-page",
        ARTICLE | {"abstract": ABSTRACT},
        [
            ARTICLE | SPANISH,
            ARTICLE | {"title": "[Dietary sodium and nocturnal hypertension of employees]", "abstract": ABSTRACT},
            *titled(ARTICLE, "Spożycie soli a nocne ciśnienie tętnicze", "轮班工人的食盐摄入与夜间血压"),
        ],
    ),
    ("merge", "same-title", "", ARTICLE, ONLINE | {"volume": "9999", "issue": "9999"}),
    ("merge", "same-title", "", ARTICLE, ARTICLE | {"pages": "219"}),
    ("merge", "same-title", "", *varied(BOOK, "isbn", "0-306-40615-2", "9780306406157")),
    ("merge", "longer-title", "", ONLINE, BARE | {"title": "Salt intake and night-time blood …"}),
    *each(
        "merge", "same-title", ONLINE, titled(BARE, "@. J Occup Cardiol 14 (3), 211–219", "@. In: Proc. of the ICWS")
    ),
    ("merge", "same-title", "", *titled(ONLINE, "Haemoglobin in paediatric oedema", "Hemoglobin in pediatric edema")),
    ("merge", "same-title", "", *varied(ONLINE, "authors", "王伟; 李娜", "Wang W, Li N")),
    ("merge", "same-title", "", *varied(ONLINE, "authors", "WHO", "World Health Organization")),
    ("merge", "ahead-of-print", "", ARTICLE, BARE | {"year": "2016", "journal": "J Occup Cardiol, forthcoming"}),
    (
        "merge",
        "same-place",
        "",
        *titled(ARTICLE | {"pages": ""}, "@ at steel plants in the north", "Cohort study of @ at steel plants"),
    ),
    ("merge", "reworded-title", "", TALK | {"title": f"{TITLE}: methods"}, CITED | {"title": f"{TITLE}: techniques"}),
    *each(
        "merge",
        "title-in-citation",
        TALK,
        titled(
            CITED,
            "and S. Marchetti (2018). @",
            "Marchetti. Salt intakeand nighttime bloodpressure in shiftworkers",
            "@, Intl. Conf. on",
        ),
    ),
    ("merge", "same-title", "", TALK, CITED | {"authors": "Grace, O.; Per, L.; Sofia, M."}),
    ("merge", "same-title", "", TALK, TALK | {"authors": "Library, I. E. E. E."}),
    ("merge", "same-title", "", *titled(ONLINE, "Efficient @", "Ecient @")),
    ("merge", "same-title", "", *varied(BARE, "authors", "University of Harwick", "Harwick University")),
    ("merge", "same-title", "", {"title": TITLE}, ARTICLE),
    ("merge", "longer-title", "", ONLINE, BARE | {"title": "Salt intake and night-time blood pressure in sh …"}),
    ("merge", "same-registration", "", trial("NCT09910011"), trial("NCT09910011") | {"title": "The SALT study"}),
    ("merge", "same-doi", "", *varied(BARE, "doi", "10.1101/2020.01.01.000001", "10.1101/2020.01.01.000001v2.full")),
    *each("merge", "same-page", ARTICLE, titled(ARTICLE, "Consumo de sal y tensión arterial en trabajadores a turnos")),
    *each("merge", "ahead-of-print", ARTICLE, [ONLINE | {"year": "2017"}, ONLINE | {"year": "2017", "pages": "1-9"}]),
]
VERSIONS = [
    *each("merge", "preprint-version", WITH_DOI, [*PREPRINTS, *titled(PREPRINTS[0], "@: evidence from steel plants")]),
    ("merge", "preprint-version", "", PREPRINTS[0], PREPRINTS[1] | {"year": "2016"}),
    ("merge", "preprint-version", "", *varied(BARE, "doi", "10.21203/rs.3.rs-1/v1", "10.21203/rs.3.rs-1/v2")),
    (
        "merge",
        "preprint-version",
        "",
        *varied(ONLINE, "doi", "10.12688/f1000research.9.1", "10.12688/f1000research.9.2"),
    ),
    *each("merge", "review-update", COCHRANE, UPDATES),
]
NEW_TITLE = {"title": "Does the canteen keep steelworkers awake?", "abstract": "Background: " + ABSTRACT}
DOUBTFUL = [
    *each(
        "review",
        "new-title",
        WITH_DOI | {"abstract": ABSTRACT},
        [
            PREPRINTS[0] | NEW_TITLE,
            BARE | NEW_TITLE,
            BARE | NEW_TITLE | {"title": "Salt intake and hypertension among night workers"},
        ],
    ),
    ("review", "shared-doi", "", WITH_DOI, WITH_DOI | OTHERS | {"title": "Noise exposure on fishing vessels"}),
    ("review", "shared-doi", "", MEETING | DOI, MEETING | DOI | {"title": "Noise exposure on fishing vessels"}),
    ("review", "shared-doi", "", COLUMN | DOI, COLUMN | DOI | OTHERS),
    ("review", "shared-pmid", "", BARE | {"pmid": "7"}, BARE | OTHERS | {"pmid": "7", "title": "Noise on trawlers"}),
    *each(
        "review",
        "similar-title",
        ONLINE,
        titled(ONLINE, "@: study protocol", TITLE.replace("Salt", "Coffee"), TITLE.replace("shift", "older shift")),
    ),
    ("review", "similar-title", "", MEETING, MEETING | {"title": TITLE.replace("Salt", "Coffee")}),
    ("review", "similar-title", "", *titled(ONLINE, "@ in Austria", "@ in Australia")),
    ("review", "similar-title", "", *titled(ONLINE, "@ with hepatitis A", "@ with hepatitis B")),
    ("review", "similar-title", "", *titled(ONLINE, "@ with hypothyroidism", "@ with hyperthyroidism")),
    (
        "review",
        "similar-title",
        "",
        *titled(ONLINE, "Effects of sleep on chronic pain", "Effects of chronic pain on sleep"),
    ),
    *(
        ("review", "similar-title", "", *titled(ONLINE, first, second))
        for first, second in (
            ("@ with vitamin D", "@ with vitamin E"),
            ("@ who are HIV+", "@ who are HIV-"),
            ("Teaching C++ to engineers", "Teaching C# to engineers"),
            ("Nurses moving from Poland to Norway", "Nurses moving to Poland from Norway"),
            ("@", "@ II"),
        )
    ),
    ("review", "similar-title", "", *titled(ARTICLE | {"pages": ""}, "@ in Niger", "@ in Nigeria")),
    (
        "review",
        "other-authors",
        "",
        *varied(BARE | {"title": "Salt and shift work"}, "authors", "Li, Ann", "Li, Zhen"),
    ),
    ("review", "common-title", "", COLUMN, COLUMN | {"issue": ""}),
    ("review", "other-authors", "", ONLINE, ONLINE | OTHERS),
    *each("review", "other-venue", ONLINE, [TALK, *varied(ONLINE, "journal", "Sleep Medicine", "Journal of Diet")]),
    ("review", "other-venue", "", *varied(ONLINE, "journal", "Occupational Review B", "Occupational Review E")),
    *each("review", "other-year", BARE, [BARE | {"year": "2019"}, ONLINE | {"year": "2021"}]),
    (
        "review",
        "other-abstract",
        "",
        ONLINE | {"abstract": ABSTRACT},
        *titled(ONLINE | {"abstract": OTHER_ABSTRACT}, "@: diet"),
    ),
    ("review", "conflicting-details", "", ARTICLE, ARTICLE | {"pages": "301-309"}),
    ("review", "little-evidence", "", COLUMN, COLUMN | {"title": "Editorial: what we owe the night shift"}),
    (
        "review",
        "two-dois",
        "",
        WITH_DOI | {"pmid": "7"},
        BARE | {"pmid": "7", "doi": "10.5555/x", "title": "Noise on trawlers"},
    ),
    (
        "review",
        "shared-pmid",
        "",
        ARTICLE | {"pmid": "7"},
        LATER | {"pmid": "7", "title": "Noise on trawlers", "year": "2021", "volume": "17"},
    ),
    ("review", "other-register", "", trial("NCT09910011"), trial("ISRCTN99400211") | {"year": "2021"}),
    ("review", "other-authors", "", *varied(BARE, "authors", "Harwick County Council", "Penmouth County Council")),
    (
        "review",
        "same-topic",
        "",
        BARE,
        {"title": "Salt and blood pressure in workers", "authors": "Haddad, N.; Lindqvist, P."},
    ),
    ("review", "other-authors", "", *varied(BARE, "authors", "North Devon Council", "South Devon Council")),
    ("review", "similar-title", "", *titled(CITED, "@ in Niger", "@ in Nigeria")),
    ("review", "similar-title", "", *titled(WITH_DOI, "@ on omeprazole"), *titled(PREPRINTS[0], "@ on esomeprazole")),
    ("review", "similar-title", "", *titled(ONLINE, "@", "A survey of @")),
    ("review", "other-year", "", WITH_DOI, *titled(PREPRINTS[3] | {"year": "2020"}, "@: the role of the canteen")),
    *each(
        "review",
        "added-words",
        ARTICLE,
        titled(
            ONLINE | DOI,
            "Research note - @",
            "Sprostowanie do artykułu: @",
            "Additional file 2 of @",
            "On @",
            "Podcast [@]",
            "Cardiology: @",
            "Salt: @",
            "@ : réponse des auteurs",
            "@ – Leserbrief",
            "@：作者回复",
            "@ (video abstract)",
            "@ [Podcast]",
            "@ [Réponse des auteurs]",
            "@ - Book review",
            "@ and their families",
            "@, by Grace Oduya",
            "Salt intake and night-time ambulatory blood pressure in shift workers",
        ),
    ),
    (
        "separate",
        "added-words",
        "companion",
        ARTICLE,
        ARTICLE | OTHERS | {"title": f"Kommentar zu: {TITLE}", "pages": ""},
    ),
    # The issue of an article does not explain words that name its companion.
    *each(
        "review",
        "added-words",
        ARTICLE,
        titled(ARTICLE | DOI | {"pages": ""}, "Oduya et al. reply: @", "Additional file 2 of @", "Korrektur zu: @"),
    ),
    *each(
        "review",
        "added-words",
        ARTICLE,
        titled(ONLINE | DOI, "@: statistical analysis plan", "@: تصحيح", "@: Διόρθωση", "@: erată", "@: виправлення"),
    ),
    # One word may be another, though it passes for a typo.
    *(
        (
            "review",
            "similar-title",
            "",
            ARTICLE | {"title": title.format(one)},
            ONLINE | DOI | {"title": title.format(other)},
        )
        for title, one, other in (
            ("{} in drinking water and the risk of gastric cancer", "Nitrate", "Nitrite"),
            ("{} in the treatment of acute gout in primary care", "Prednisone", "Prednisolone"),
            ("Manejo de la {} arterial en el paciente anciano", "hipertensión", "hipotensión"),
        )
    ),
    *each(
        "merge",
        "same-title",
        ARTICLE,
        titled(ONLINE | DOI, TITLE.replace("pressure", "presure"), TITLE.replace("workers", "wrokers")),
    ),
    # Unlike titles in one language are no translation, so a shared DOI may be a supplement's.
    *(
        ("review", "shared-doi", "", *titled(WITH_DOI | {"pages": pages}, *titles))
        for pages in ("", "112")
        for titles in (
            (SPANISH["title"], "Soledad de los cuidadores en el medio rural durante la pandemia"),
            ("老年糖尿病患者骨密度的影响因素分析", "针灸治疗原发性高血压的临床疗效观察"),
            (TITLE, "Sleep fragmentation predicts memory decline"),
        )
    ),
    ("review", "added-words", "", ARTICLE, ARTICLE | {"title": f"{TITLE}: Antwort der Autoren", "pages": ""}),
    ("separate", "added-words", "companion", ARTICLE, DOI | OTHERS | {"title": f"Podcast: {TITLE}"}),
    ("review", "shared-doi", "", WITH_DOI, LATER | DOI | {"title": f"Fe de errores de {TITLE}"}),
    ("review", "shared-doi", "", BARE | DOI, BARE | DOI | {"title": "Noise exposure on the decks of trawlers"}),
    ("review", "two-dois", "", WITH_DOI, ARTICLE | SPANISH | {"doi": "10.5555/joc.211es"}),
    ("review", "two-arxiv-numbers", "", *varied(BARE, "journal", "arXiv:1801.99001", "arXiv:1810.99777")),
    ("review", "book-and-article", "", ONLINE, BARE | {"type": "book"}),
    ("review", "two-isbns", "", *varied(CHAPTER, "isbn", *ISBNS)),
    ("review", "conflicting-details", "", ARTICLE, ARTICLE | {"pages": "219-220", "authors": "Oduya, Grace"}),
    ("review", "other-address", "", *varied(PAGE, "url", "https://example.org/floods", "https://example.org/droughts")),
    *(
        (
            "review",
            "similar-title",
            "",
            first | {"title": f"{TITLE} at steel plants: a cohort study"},
            second | {"title": f"{TITLE} on fishing vessels: a cohort study"},
        )
        for first, second in ((TALK, TALK), (TALK, CITED), (WITH_DOI, PREPRINTS[0]))
    ),
    ("review", "similar-title", "", *titled(CITED, "@, 2019", "@, 2020")),
    ("review", "little-evidence", "", ARTICLE, ARTICLE | {"title": ""}),
]
RELATED = [
    *each(
        "separate",
        "notice",
        ARTICLE,
        [
            *titled(
                LATER, "Erratum: @", "Erratum to: @", "Corrigendum to “@”", "Correction: @", "Author Correction: @"
            ),
            *titled(LATER, "@ (vol 14, pg 211, 2018)", "@ (J Occup Cardiol (2018) 14 (211-219))", "@: Erratum"),
            *titled(BARE, "Correction to: @", "@ [Corrigendum]"),
            LATER | {"publication_types": ["Published Erratum"]},
            ONLINE | {"title": f'"{TITLE}": Correction to Oduya et al. (2018).', "authors": ""},
        ],
        "erratum",
    ),
    ("separate", "notice", "erratum", WITH_DOI, LATER | DOI | {"title": f"Erratum: {TITLE}"}),
    *each("separate", "notice", ARTICLE, titled(LATER, "Retraction: @", "Retraction notice to “@”"), "retraction"),
    *each(
        "separate",
        "notice",
        ARTICLE,
        titled(
            ONLINE,
            "Reply to: @",
            "Authors' reply: @",
            "@ - Reply",
            "@: the authors respond",
            "@ REPLY",
            "Response to “@”",
        ),
        "reply",
    ),
    *each(
        "separate",
        "notice",
        ARTICLE,
        titled(ONLINE | OTHERS, "Comment on “@”", "Re: @", "@: Comment", "Letter to the editor regarding @"),
        "comment",
    ),
    *each(
        "separate",
        "meeting-abstract",
        ARTICLE,
        [
            MEETING,
            MEETING | {"year": "2018", "volume": "14"},
            ONLINE | {"title": f"{TITLE} [abstract]"},
            ONLINE | {"publication_types": ["Conference Abstract"]},
            ONLINE | {"journal": "Hypertension Reports. Conference: 12th Congress on Work and Health"},
        ],
        "meeting abstract",
    ),
    *(
        ("separate", "other-part", "other part", *titled(ONLINE, first, second))
        for first, second in (
            ("@. Part I", "@. Part II"),
            ("@ (part 1)", "@ (Part Two)"),
            ("@, Pt. A", "@, Pt. B"),
            ("@. Part 1: methods", "@. Part 2: results"),
            ("@. I. Methods", "@. II. Results"),
            ("@ (II)", "@ (III)"),
        )
    ),
    *each(
        "separate",
        "other-edition",
        BOOK,
        [
            BOOK | {"year": "2010"},
            BOOK | {"year": "1999", "edition": "2nd"},
            BOOK | {"year": "1999", "title": BOOK["title"] + ", second edition"},
        ],
        "other edition",
    ),
    *each("separate", "notice", ARTICLE, titled(BARE, "Data from: @", "Supplementary material for @"), "supplement"),
    *each("separate", "notice", ARTICLE, titled(ONLINE, "Letter: @", "@: a comment on Oduya et al."), "comment"),
    *each(
        "separate", "other-type", WITH_DOI, [BARE | {"type": "thesis"}, trial("NCT09910011") | BARE], "other version"
    ),
    ("separate", "other-type", "other version", WITH_DOI, BARE | {"type": "book"}),
    ("separate", "other-type", "other version", WITH_DOI, BARE | {"isbn": ISBNS[0]}),
    ("separate", "other-book", "other edition", *varied(BOOK, "isbn", *ISBNS)),
    (
        "separate",
        "meeting-abstract",
        "meeting abstract",
        ARTICLE,
        ONLINE | {"publication_types": ["Journal article", "Conference proceeding"]},
    ),
    (
        "separate",
        "other-identifier",
        "similar paper",
        WITH_DOI | {"abstract": ABSTRACT},
        TALK | NEW_TITLE | {"year": "2015", "doi": "10.5555/ws.4"},
    ),
    (
        "separate",
        "own-place",
        "similar paper",
        ARTICLE | {"abstract": ABSTRACT},
        ARTICLE | NEW_TITLE | {"pages": "220-231"},
    ),
]
DISTINCT = [
    *each(
        "separate",
        "two-items",
        WITH_DOI | {"pages": "71-73", "abstract": ABSTRACT},
        [
            WITH_DOI | {"title": "Salt and the meals of ferry crews", "pages": "73-74"},
            BARE | DOI | {"title": TITLE.replace("Salt", "Coffee"), "abstract": OTHER_ABSTRACT},
        ],
    ),
    ("separate", "other-registration", "", *varied(BARE, "id", "NCT09910011", "NCT09910452")),
    (
        "separate",
        "other-identifier",
        "similar paper",
        *varied(BARE | {"type": "patent"}, "patent_number", "US 9,000,001", "US9000002"),
    ),
    ("separate", "other-registration", "", trial("NCT09910011"), trial("NCT09910452")),
    ("separate", "other-number", "", *titled(ONLINE, "@: 2-year results", "@: 5-year results")),
    ("separate", "other-number", "", *titled(ONLINE, "@: a phase II trial", "@: a phase III trial")),
    ("separate", "other-trial", "", *varied(ONLINE, "abstract", ABSTRACT + " NCT00000001", ABSTRACT + " NCT00000002")),
    ("separate", "other-identifier", "similar paper", BARE | DOI, BARE | {"doi": "10.5555/joc.540"}),
    ("review", "conflicting-details", "", COCHRANE, COCHRANE | {"doi": "10.1002/14651858.CD999002"}),
    (
        "separate",
        "published-elsewhere",
        "similar paper",
        ARTICLE,
        ARTICLE | {"year": "2020", "volume": "16", "pages": "40-51"},
    ),
    ("separate", "published-elsewhere", "similar paper", ARTICLE, TALK | {"year": "2015"}),
    (
        "separate",
        "different",
        "",
        ARTICLE,
        ARTICLE | {"title": "Noise exposure on fishing vessels", "pages": "220-231"},
    ),
    ("separate", "different", "", COLUMN | {"pages": "5-6"}, COLUMN | {"pages": "5-6", "issue": "4"}),
    ("separate", "different", "", TALK | {"pages": "1-14"}, TALK | {"pages": "1-14", "title": "Noise on trawlers"}),
]
PAIRS = SAME_PUBLICATION + VERSIONS + DOUBTFUL + RELATED + DISTINCT
