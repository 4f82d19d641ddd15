"""Replace this piece of code with that one."""

import re
from collections.abc import Iterator
from itertools import pairwise

from bot.intent.aiming import Aim, Target
from bot.intent.candidates import Candidate
from bot.intent.request import Request
from bot.intent.spotting import Wish, candidate_for, content_of
from bot.intent.words import Token, has
from bot.source.selection import is_test, locale_of
from bot.spots.chains import Edit

MOST_FILES = 40
_CODE = re.compile(r"\w\(.*\)|->|::|=>|\$\w|[<>=!]=")


def candidates(request: Request) -> Iterator[Candidate]:
    for first, second in pairwise(request.of_kind("quote")[:8]):
        between = request.between(first, second)
        old, new = (second, first) if has(between, "instead") else (first, second)
        if _CODE.search(old.text) and has(between, "to", "instead", "becomes") and len(between) < 12:
            yield from _replacements(request, old, new)


def _replacements(request: Request, old: Token, new: Token) -> Iterator[Candidate]:
    snapshot, rows = request.codebase.snapshot, []
    paths = [path for path in snapshot.files_holding(old.text) if not locale_of(path)]
    for path in sorted(paths, key=is_test)[:MOST_FILES]:
        content, facts = content_of(request, path), snapshot.facts(path)
        edits = [
            Edit(*found.span(), new.text)
            for found in re.finditer(re.escape(old.text.encode()), content)
            if not (found[0][:1].isalnum() and content[found.start() - 1 : found.start()].isalnum())
            and not (found[0][-1:].isalnum() and content[found.end() : found.end() + 1].isalnum())
            and not any(text.start <= found.start() and found.end() <= text.end for text in facts.texts)
        ]
        for group in [edits] if edits and request.wants("everywhere", "every") else [[edit] for edit in edits]:
            line = content.count(b"\n", 0, group[0].start) + 1
            chunk = facts.chunk_at(line)
            rows.append((group, Target(path, line, "", chunk.symbol if chunk else ""), 1.0 - is_test(path) / 2))
    wish = Wish("snippet", new, frozenset((old, new)), {})
    for hit in Aim(request, wish.tokens).best(rows):
        kept = ("aim: behind the best", "aim: in a named place", "aim: another place is named")
        yield candidate_for(request, wish, hit._replace(features={name: hit.features[name] for name in kept}), hit.item)
