"""Each rule's name, and the sentence that users read. The names are part of the log's format."""

RULES = {
    # Merges
    "same-doi": "Same DOI, and the titles agree.",
    "same-doi-other-title": "Same DOI, and the other details agree. One title is translated, changed or missing.",
    "same-pmid": "Same PubMed ID, and the title or the authors agree.",
    "same-citation": "The titles agree, and so do the volume and the pages.",
    "same-title": "The titles agree, and the other details bear that out.",
    "longer-title": "One title is the other with more words, such as a subtitle, and the other details agree.",
    "same-place": "The titles differ or one is missing, but the same authors stand at the same place in the journal.",
    "ahead-of-print": "The same title and authors, once ahead of print and once with its volume.",
    "preprint-version": "A preprint or working paper, and another version of it by the same authors.",
    "review-update": "Two versions of one Cochrane review.",
    # For review
    "shared-doi": "The records share a DOI but describe different things. Supplements and books often have one DOI.",
    "shared-pmid": "The records share a PubMed ID but describe different things.",
    "new-title": "The same authors and abstract under another title.",
    "similar-title": "The titles are alike, but they differ in words that may matter.",
    "common-title": "Many items have this title, and nothing shows that these two are the same one.",
    "other-authors": "The titles agree, but the authors do not.",
    "other-venue": "The titles agree, but the journals or conferences seem to differ.",
    "other-year": "The titles agree, but the years differ and nothing explains it.",
    "other-abstract": "The titles agree, but the abstracts do not.",
    "conflicting-details": "Most details agree, but the volume, issue, pages or an identifier does not.",
    "little-evidence": "The records are alike, but they say too little to be sure.",
    # Separations
    "notice": "One is an erratum, retraction notice, reply, comment or supplement, and the other is what it refers to.",
    "other-part": "They are different parts of a series.",
    "other-edition": "They are different editions.",
    "meeting-abstract": "One is a meeting abstract, and the other is a separate publication of the same study.",
    "other-type": "One is a thesis, data set or patent, and the other is another kind of publication.",
    "other-number": "The titles differ in a number, such as a year, a dose or a phase.",
    "other-trial": "The abstracts cite different trial registrations.",
    "other-identifier": "Each has its own DOI, PubMed ID or Cochrane number.",
    "published-elsewhere": "They are alike, but were published in different years, volumes, issues or pages.",
    "different": "Too little agrees for these to be one publication.",
    "no-shared-doi": "They share no DOI, and this run matches by DOI only.",
}
