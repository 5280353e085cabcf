"""The words that announce a correction, a reply or another companion of a paper.

Words after a title can pass for its subtitle, so these have to be known. Words before a title need no list.
"""

import re

from webapp.kinds.papers.matching.text import words

_IN_EAST_ASIA = "更正 勘误 撤稿 回复 答复 述评 点评 訂正 正誤 回答 書評 정정 답변"
_COMPANIONS = {
    "English": r"errat\w+|corrigend\w+|corrections?|addend\w+|retract(?:ion|ed)|repl(?:y|ies)|rejoinder|responds?"
    r"|(?:authors?|editors?) response|response (?:to|from|by)\b.*\b(?:et al|letter|comments?|reviewers?|editor)"
    r"|comments?|commentary|letters?|editorial|correspondence|critique|rebuttal|referee|peer review|reviewers?"
    r"|book review|reviewed by|^by|podcasts?|videos?|audio|interview(?! stud)|webinar|infographic|slides|poster"
    r"|^presentation$|abstract|summary|synopsis|digest|highlights|in brief|press release|supplement(?:ary|al)?|appendix"
    r"|supporting information|additional file|data ?sets?|data$|code$|^(?:fig|figure|table)|translation$"
    r"|reprint|cme|quiz",
    "Spanish and Portuguese": r"fe de err\w+|correccion(?:es)?|correcao|retrac?ta\w+|respuesta|resposta|replica"
    r"|comentarios?|cartas?|resena|resenha|resumen|resumo",
    "French": r"rectificatif|reponses?|commentaires?|lettre|compte rendu|a propos de l ?article|resume",
    "Italian": r"correzione|rettifica|ritrattazione|risposta|commento|lettera|recensione",
    "German": r"berichtigung|korrektur|widerruf|antwort|erwiderung|replik|stellungnahme|schlusswort|kommentar\w*"
    r"|leserbrief\w*|rezension|buchbesprechung|zusammenfassung",
    "Dutch and Scandinavian": r"rectificatie|correctie|reactie|antwoord|naschrift|commentaar|rettelse|rattelse|svar",
    "Polish, Czech and Turkish": r"sprostowanie|korekta|odpowiedz|komentarz|recenzja|oprava|odpoved|komentar"
    r"|duzeltme|yanit\w*|yorum|mektup",
    "Russian": r"исправлени\w+|поправк\w+|опечатк\w+|ответ|комментари\w+|рецензи\w+|письмо",
    "Chinese, Japanese and Korean": "|".join(" ".join(words(term)) for term in _IN_EAST_ASIA.split()),
}
_COMPANION = re.compile(rf"\b(?:{'|'.join(_COMPANIONS.values())})\b")


def names_companion(folded_words: str) -> bool:
    return _COMPANION.search(folded_words) is not None
