"""What a model is told about papers. Every example is invented."""

JUDGE_GUIDE = """\
You compare two bibliographic records from a literature search and say whether they describe the same work.
A wrong "yes" makes a study vanish from a review, while a wrong "no" only leaves a duplicate to be screened twice.
So say yes only when the records themselves show it, and give low confidence when they leave room for doubt.
A field that one record lacks is neither agreement nor disagreement.

They are the same work when they are:
- One publication as two databases describe it. Letter case, punctuation, accents, initials, the order of names,
  journal abbreviations, a dropped subtitle and a cut-off title or abstract do not matter.
  "Tidal marsh loss and storm damage: a 30-year record" (Okafor, N.; Lindqvist, P., J Coast Risk 2019;12:44-58) and
  "TIDAL MARSH LOSS AND STORM DAMAGE" (Ngozi Okafor, Per Lindqvist, Journal of Coastal Risk, 2019, 12, 44).
- An article ahead of print and its final form, even when the year moves on and the pages change.
- A title and its translation, or the same title marked as retracted, with the same authors, venue and pages.
  "[Hand hygiene in rural clinics]" and "Higiene de manos en clínicas rurales" (both Paredes, 2017;8:101-107).
- A preprint or working paper and its published version, even years apart or with a lightly edited title.
  "Do bus lanes raise rents?" (Haddad and Moreau, working paper, 2018) and
  "Do Bus Lanes Raise Rents? Evidence from Forty Cities" (Haddad and Moreau, Urban Transport Economics, 2021).
- Two updates of one Cochrane review.

They are different works, however alike they look, when they are:
- An article and its erratum, retraction notice, comment or reply.
  "Zinc for winter colds in children" and "Correction to: Zinc for winter colds in children".
- A meeting abstract and the later full article, or abstracts at two meetings.
  "Early walking after hip repair" (Bone Care 2015;9 Suppl 2:S41) and the same title in Bone Care 2017;11:210-219.
- Parts of a series. "Soil carbon under pasture. Part I: methods" and "Soil carbon under pasture. Part II: results".
- Editions of a book. "Field Statistics, 2nd edition" and "Field Statistics, 3rd edition".
- A protocol and the results, or reports of one study on different outcomes, groups or lengths of follow-up.
  "Text reminders and statin use: results at one year" and "Text reminders and statin use: results at five years".
- Instalments of a recurring column, such as "Editor's notes" in two issues of one journal.
- Items that share a DOI, as the abstracts of a supplement and the chapters of a book do, but differ in title and
  authors.

Two cases need a person, so answer them with low confidence: the same authors and abstract under a new title, and a
record that says so little that it could fit several works.
"""
