"""Which of Dutch, English and German a request is written in."""

import re
import unicodedata
from typing import Literal

Language = Literal["nl", "en", "de"]
LANGUAGES: tuple[Language, ...] = ("nl", "en", "de")

_COMMON_TEXT: dict[Language, str] = {
    "nl": """de het een van en in is dat die dit deze op te voor met niet aan er om ook als bij of uit naar maar dan nog
        wel wat wie waar hoe waarom wanneer welke welk hoeveel wordt worden werd zijn was waren heeft hebben had kan kun
        kunnen moet moeten mag mogen wil willen zou zal ik je jij we wij ze zij hij u me mij mijn ons onze hun hem haar
        daar hier nu al even graag geen meer iets iemand alle alleen door over tot na zo toch dus want omdat staat staan
        zit komt gaat vandaan eigenlijk gewoon hoi hallo dank bedankt alsjeblieft svp aub voortaan overal vervang
        wijzig verander hernoem voeg toe zet maak haal verwijder pas vraag annuleer onthoud allemaal heten ja nee""",
    "en": """the a an of and in is that this these those on to for with not at there also as by or from but then still
        what who where how why when which are was were be been being has have had can could must may might will would
        should shall do does did i you we they he she it its me my our your their them her his here now just please no
        more some someone any all only into about after so because if than get gets hi hello hey thanks thank instead
        everywhere replace change rename add set make remove say ask take off yes""",
    "de": """der die das den dem des ein eine einen einem einer eines von vom und in im ist dass dies diese dieser auf
        zu zum zur für mit nicht an am es um auch als bei beim oder aus nach aber dann noch was wer wo wie warum wann
        welche welcher welches welchen woher wird werden wurde sind war waren hat haben kann kannst können muss müssen
        darf soll sollte sollen will ich du wir sie er ihr mir mein uns unser unsere sich da hier jetzt schon mal bitte
        kein keine mehr etwas jemand alle nur durch über bis so doch also weil wenn ob steht kommt gibt hallo danke
        statt überall ersetze ersetzen ändere ändern umbenennen benenne füge hinzu setze entferne frage ja nein""",
}
COMMON_WORDS = {language: frozenset(text.split()) for language, text in _COMMON_TEXT.items()}

_QUOTED = re.compile(r"```.*?```|`[^`\n]*`|[\"“„][^\"“”„\n]*+[\"“”]|(?<!\S)[^\s/\\_]*+[/\\_]\S*", re.DOTALL)
_WORD = re.compile(r"[^\W\d_]+")
# Characters that editors and keyboards slip in unseen, and that never change what a person meant.
_UNSEEN = {0xFEFF: None, 0x200B: None, 0x2060: None, 0xAD: None, 0: None, 0xA0: " ", 0x202F: " "}


def tidy(text: str) -> str:
    """The text as it reads on screen, however it was typed or saved."""
    valid = re.sub("[\ud800-\udfff]", "\ufffd", text)
    return "\n".join(unicodedata.normalize("NFC", valid).translate(_UNSEEN).splitlines())


def detect_language(text: str, default: Language = "nl") -> Language:
    """The language of the asker's own words; quoted labels and code count only when there are none."""
    words = _WORD.findall(_QUOTED.sub(" ", text).lower()) or _WORD.findall(text.lower())
    counts = {language: sum(word in common for word in words) for language, common in COMMON_WORDS.items()}
    return max(LANGUAGES, key=lambda language: (counts[language], language == default))
