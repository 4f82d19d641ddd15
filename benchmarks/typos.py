"""What Meilisearch adds: questions that quote a text from the screen with two typing errors in it.

python -m benchmarks.typos CLONE
"""

import random
import re
import sys
import tempfile
from pathlib import Path

from benchmarks.measuring import opened
from bot.dialogue.workshop import Workshop
from config.settings import Settings
from tests.support.servers import Meilisearch


def misspelt(text, chance):
    for word in chance.sample(re.findall(r"[a-z]{6,}", text), 2):
        at = chance.randrange(1, len(word) - 1)
        text = text.replace(word, word[:at] + word[at + 1 :], 1)
    return text


def keys_found(clone, data, **settings):
    library, codebase = opened(clone, data, rag_emb_weight=0, **settings)
    assert library.complete(codebase, lambda done, total: None) == []
    translations, chance = codebase.graph.translations, random.Random(1)
    texts = [
        one
        for one in translations.texts(translations.source_locale)
        if re.fullmatch(r"[A-Za-z ]{15,60}", one.entry.text) and len(re.findall(r"[a-z]{6,}", one.entry.text)) > 1
    ]
    workshop, found = Workshop(codebase, "en", Settings()), 0
    for one in chance.sample(texts, 100):
        answer = workshop.answer(f'Where does "{misspelt(one.entry.text, chance)}" come from?')
        found += any(
            place.path == one.path and place.start <= one.entry.line <= place.end
            for place in (source.place for source in answer.sources)
        )
    return found


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder, Meilisearch(Path(folder, "search")) as server:
        without = keys_found(sys.argv[1], Path(folder, "without"))
        helped = keys_found(sys.argv[1], Path(folder, "with"), meili_url=server.url, meili_master_key=server.key)
    print(f"The text's own line is a source for {without} of 100, and with Meilisearch for {helped}.")
