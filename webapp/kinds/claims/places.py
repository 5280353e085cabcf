"""Countries and continents with their adjectives, so that "Syrian" agrees with "Syria" and never with "Libyan"."""

from webapp.kinds.claims.lexicon import table

PLACES = table(
    "africa african, asia asian, europe european, antarctica antarctic, afghanistan afghan, albania albanian, "
    "algeria algerian, argentina argentine argentinian, armenia armenian, australia australian, austria austrian, "
    "bangladesh bangladeshi, belarus belarusian, belgium belgian, bolivia bolivian, bosnia bosnian, brazil brazilian, "
    "bulgaria bulgarian, cambodia cambodian, canada canadian, chile chilean, china chinese, colombia colombian, "
    "congo congolese, croatia croatian, cuba cuban, cyprus cypriot, czechia czech, denmark danish, "
    "ecuador ecuadorian, egypt egyptian, england english, estonia estonian, ethiopia ethiopian, finland finnish, "
    "france french, germany german, ghana ghanaian, greece greek, haiti haitian, hungary hungarian, "
    "iceland icelandic, india indian, indonesia indonesian, iran iranian, iraq iraqi, ireland irish, israel israeli, "
    "italy italian, jamaica jamaican, japan japanese, jordan jordanian, kazakhstan kazakh, kenya kenyan, "
    "korea korean, kuwait kuwaiti, latvia latvian, lebanon lebanese, libya libyan, lithuania lithuanian, "
    "malaysia malaysian, mali malian, mexico mexican, mongolia mongolian, morocco moroccan, myanmar burma burmese, "
    "nepal nepali nepalese, netherlands dutch holland, niger nigerien, nigeria nigerian, norway norwegian, "
    "pakistan pakistani, palestine palestinian, peru peruvian, philippines philippine filipino, poland polish, "
    "portugal portuguese, qatar qatari, romania romanian, russia russian, rwanda rwandan, scotland scottish, "
    "serbia serbian, singapore singaporean, slovakia slovak, slovenia slovenian, somalia somali, spain spanish, "
    "sudan sudanese, sweden swedish, switzerland swiss, syria syrian, taiwan taiwanese, tanzania tanzanian, "
    "thailand thai, tunisia tunisian, turkey turkish türkiye, uganda ugandan, uk britain british, ukraine ukrainian, "
    "usa america american, venezuela venezuelan, vietnam vietnamese, wales welsh, yemen yemeni, zambia zambian, "
    "zimbabwe zimbabwean"
)
