"""The names that databases and tools give their columns and JSON keys. Case, spacing and punctuation do not count."""

from webapp.kinds.papers.reading.dialect import Dialect, Variant

NAMES = {
    "id": "id|record id|key|ref id|reference id|record number|rec number|uid|Covidence #|EID|UT (Unique WOS ID)|"
    "Unique ID|PUI|Lens ID|Publication ID|StoreId|CENTRAL ID|NCT Number|TrialID|paperId|Accession Number|AN|UI",
    "title": "title|Article Title|Document Title|Item Title|Paper Title|Study Title|Brief Title|Public title|"
    "primary title|display_name|Official Title|Scientific title|TI|T1|titles|Titel|Titre|Título|Titolo|题名|标题|篇名|"
    "Title Primary|Title-题名",
    "subtitle": "subtitle",
    "original_title": "original title|Translated Title|Transliterated Title|Foreign Title|Original Foreign Title",
    # In these columns a lone "García López, Juan Carlos" is one person.
    "author": "author_list|Author full names|Book Author Full Names|AF|FAU",
    "authors": "authors|author|Author Names|Author Name|Author(s)|Author/s|authorString|contributors|creators|creator|"
    "authorships.author.display_name|authorships.raw_author_name|first authors|AU|A1|Book Authors|Inventors|"
    "Autor|Autoren|Autores|Auteur|Auteurs|Autori|作者|Author-作者|Authors, Primary|"
    "Authors List|First Author",
    "organisations": "Group Authors|Corporate Author|Corporate Authors|Book Group Authors|CorpAuthor|Collective Name",
    "year": "year|Publication Year|Published Year|Pub Year|Year of Publication|Year Published|PY|YR|"
    "PublicationDateYear|Jahr|Année|Año|Ano|Anno|Jaar|年份|年|Year-年",
    "date": "date|Publication Date|Date of Publication|Date Published|Pub Date|published|issued|coverDate|"
    "Publication date (print)|Issue Date|Published Month|month|PD|First Posted|Date registration3|"
    "Date registration|Early Access Date|PubTime-发表时间|PubTime-出版时间|发表时间",
    "day": "day",
    "journal": "journal|Source title|Publication Title|Journal Title|Journal Name|Journal/Book|container-title|venue|"
    "Publication Name|publication|pubtitle|Source title/Anthology title|Anthology title|Proceedings title|booktitle|"
    "secondary title|periodical|primary_location.source.display_name|host_venue.display_name|source_display_name|"
    "Periodical Full|Title Secondary|NJ|Source-文献来源|Source-刊名|JN|JF|T2|"
    "Zeitschrift|Revue|Revista|Rivista|期刊|刊名|文献来源|source|SO|Conference Name|Conference Title",
    "journal_abbreviation": "Journal Abbreviation|Abbreviated Source Title|Journal ISO Abbreviation|"
    "container-title-short|short-container-title|Abbreviated Journal|Alternate Journal|NLM Title Abbreviation|"
    "Periodical Abbrev",
    "citation": "Citation",
    "volume": "volume|vol|Journal Volume|biblio.volume|VL|VO|Band|Volumen|卷|Volume number|Volume-卷|Roll-卷",
    "issue": "issue|Issue Number|Journal Issue|biblio.issue|Issue/Part|number|IS|IP|Heft|Número|期|issue_no|Period-期",
    "pages": "pages|page|pagination|Page Range|Page Numbers|pageInfo|journal.pages|Start Page|Page start|First Page|"
    "Beginning Page|biblio.first_page|PG|BP|Seiten|Páginas|页码|PageCount-页码|Page-页码",
    "last_page": "End Page|Page end|Last Page|Ending Page|biblio.last_page|EP|Other Pages",
    "article_number": "Article Number|Art. No.|Article No",
    "doi": "doi|Item DOI|DOI Link|DOI URL|DOIs|digitalObjectIdentifier|externalIds.DOI|ids.doi|DI|DO|"
    "Electronic Resource Number",
    "noted_doi": "Extra",
    "doi_if_alone": "url|link|Article URL",
    "pmid": "pmid|PubMed ID|Medline PMID|PubMed|externalIds.PubMed|ids.pmid|PM",
    "noted_pmid": "note",
    "noted_extra_pmid": "Extra",
    "linked_pmid": "ids.pmid|pmid|url|link",
    "issn": "issn|ISSNs|eISSN|ISSN Print|ISSN Electronic|Print ISSN|Electronic ISSN|elecISSN|ISSN/ISBN|ISBN/ISSN|SN|"
    "primary_location.source.issn",
    "isbn": "isbn|ISBNs",
    "abstract": "abstract|Abstract Note|abstractText|Brief Summary|AB|N2|summary|abstract_inverted_index|"
    "Zusammenfassung|Résumé|Resumen|Resumo|摘要|Summary-摘要",
    "keywords": "keywords|keyword|Author Keywords|Index Keywords|Keywords Plus|Manual Tags|Automatic Tags|MeSH Terms|"
    "MeSH Subject Headings|Subject Headings|Keyword Heading|IEEE Terms|subjects|subjectTerms|identifierKeywords|"
    "Emtree Drug Index Terms (Major Focus)|Emtree Medical Index Terms (Major Focus)|Emtree Drug Index Terms|"
    "Emtree Medical Index Terms|keywords.display_name|Conditions|KW|MH|关键词|Keyword-关键词|"
    "Descriptor(s)|Keyword(s)|Condition",
    "url": "url|URLs|link|Article URL|Document URL|Study URL|Embase Link|plink|web address|Dimensions URL|"
    "primary_location.landing_page_url|Source URLs|External URL|Source Linkout|Full Text Link|Full Text URL|PDF Link|"
    "Fulltext URL|URL-网址|Link-链接|UR|alt_url|other_urls",
    "language": "language|Language of Original Document|Article Language|languages|Language(s)|LA|LG",
    "publisher": "publisher|Book Publisher|Publisher Name|PB",
    "edition": "edition",
    "type": "type|Item Type|Reference Type|Entry Type|type of reference|TY",
    "publication_types": "publication_types|Publication Type|Document Type|Document Types|Content Type|docTypes|"
    "pubTypes|Article Type|Document Identifier|Type of Work|genre|DT|PT",
    "editors": "editors|editor|Book Editors|Authors, Secondary",
    "place": "place|Place of Publication|publisher-place|Publisher City|publisher_loc|Place Published",
    "series": "series|Series Title|Book Series Title|collection-title",
    "report_number": "Report Number",
    "patent_number": "Patent Number",
    "pmcid": "pmcid|PMC ID|PMC|pubMedCentralId|ids.pmcid|externalIds.PubMedCentral",
    "noted_pmcid": "Extra|note|Identifiers",
    "linked_pmcid": "PM",
    "accession_number": "Accession Number|AN|UT (Unique WOS ID)|EID|PUI|StoreId|CENTRAL ID|UI|archive_location",
    "database": "Database|DB|longDBName|SrcDatabase-来源库",
    "platform": "Platform|Database Provider|VN",
    "registration": "NCT Number|TrialID",
    "registration_numbers": "registration_numbers|Registration Number|Trial Registration|Clinical Trial Numbers|"
    "Other IDs|Secondary ID|Secondary IDs",
    "addresses": "addresses|Affiliations|Author Addresses|Author Affiliations|Author/Address|"
    "Organ-机构|Organ-单位|机构",
    "notes": "notes|Personal Notes|Research Notes",
    "status": "Publication Status|Publication Stage",
    "retracted": "retracted|is_retracted",
}

_NO_SOURCE = NAMES["journal"].replace("|source|SO|", "|")
_ONE_NAME_AN_ITEM = {"author": NAMES["author"] + "|author|authors|contributors"}

COLUMNS = Dialect(
    NAMES,
    # Scopus and Embase, where Source is the database or a whole citation
    Variant({"EID": ".", "Embase Link": ".", "PUI": "."}, {"journal": _NO_SOURCE}),
    Variant({"Source": "Date of Publication: "}, {"journal": _NO_SOURCE, "citation": "Source"}),
    # Zotero, whose Type is a thesis's or a report's
    Variant(
        {"Item Type": "."},
        _ONE_NAME_AN_ITEM | {"type": "Item Type", "publication_types": "Type", "issue": "Issue"},
    ),
    # Covidence, Rayyan, Dimensions, ProQuest and EBSCO
    Variant(
        {"Covidence #": ".", "key": "^rayyan-", "Publication ID": r"^pub\.", "StoreId": ".", "plink": "."},
        _ONE_NAME_AN_ITEM,
    ),
    Variant({"shortDBName": "."}, {"type": "isiType", "publication_types": "docTypes|docType|pubTypes|pubType"}),
    Variant({"shortDBName": "^(cmedm|mdc|mnh)$", "longDBName": "^MEDLINE"}, {"pmid": "pmid|an|accessionNumber"}),
    # Web of Science's workbook
    Variant({"UT (Unique WOS ID)": "."}, {"type": "Publication Type", "publication_types": "Document Type"}),
    # Ovid, whose Source is a whole citation
    Variant(
        {"ORN": ".", "UI": ".", "Unique Identifier": "."},
        {"journal": _NO_SOURCE, "citation": "SO|Source", "issue": "IP|Issue/Part", "issn": "IS|ISSN|EN"}
        | {
            "author": "FA|AU|Authors Full Name|Authors",
            "year": "YR|DP|Year of Publication",
            "addresses": "IN|Institution",
        },
    ),
    Variant({"DB": "MEDLINE", "Database": "^Ovid MEDLINE"}, {"pmid": "UI|Unique Identifier"}),
    # Trial registers, where the sponsor stands for the authors
    Variant(
        {"NCT Number": ".", "TrialID": "."}, {"sponsor": "Sponsor|Sponsor/Collaborators|Primary sponsor", "authors": ""}
    ),
    # PubMed before 2020
    Variant(
        {"EntrezUID": "."},
        {
            "id": "EntrezUID",
            "pmid": "EntrezUID",
            "authors": "Description",
            "citation": "Details",
            "cited_doi": "Details",
        }
        | {"type": "", "url": "", "database": "Resource"},
    ),
    # Europe PMC, whose SOURCE says whose number EXTERNAL_ID is
    Variant({"EXTERNAL_ID": "."}, {"id": "EXTERNAL_ID", "journal": _NO_SOURCE}),
    Variant({"SOURCE": "^MED$"}, {"pmid": "EXTERNAL_ID|PMID"}),
    # BVS and SciELO
    Variant({"Fulltext URL": "scielo|bvs", "Descriptor(s)": "."}, {"journal": _NO_SOURCE, "citation": "Source"}),
    Variant({"ID": "^mdl-"}, {"journal": _NO_SOURCE, "citation": "Source", "labelled_pmid": "ID"}),
    Variant({"ID": r"^S\d{4}-\d{3}[\dX]"}, {"authors": "", "paired_authors": "Author(s)|Authors"}),
    # Springer Link and RefWorks
    Variant({"Item DOI": "."}, {"authors": "", "run_together_authors": "Authors"}),
    Variant({"Title Primary": "."}, {"author": "Authors, Primary"}),
)

_PIPELINE = {"journal": _NO_SOURCE, "sources": "sources|source"}
KEYS = Dialect(NAMES | _PIPELINE)
CSL_KEYS = Dialect(
    NAMES
    | {"journal": _NO_SOURCE, "issue": "issue", "keywords": "keyword|subject", "editors": "", "database": "archive"}
    | {"noted_extra_pmid": "note|extra"}
)
PUBLISH_OR_PERISH_KEYS = Dialect(NAMES)
WEB_OF_SCIENCE = Dialect(
    {
        "id": "UT|AN",
        "type": "PT",
        "title": "TI",
        "original_title": "FT",
        "author": "AF|AU|BF|BA",
        "organisations": "CA|GP",
        "year": "PY",
        "date": "PD|EA",
        "journal": "SO|CT",
        "journal_abbreviation": "JI|J9",
        "volume": "VL",
        "issue": "IS",
        "pages": "BP|PS",
        "editors": "BE",
        "place": "PI",
        "series": "SE",
        "accession_number": "UT|AN",
        "addresses": "C1",
        "last_page": "EP",
        "article_number": "AR",
        "doi": "DI",
        "pmid": "PM",
        "labelled_pmid": "UT",
        "issn": "SN|EI|BN",
        "abstract": "AB",
        "keyword": "DE|ID",
        "language": "LA",
        "publisher": "PU",
        "publication_types": "DT",
    }
)
