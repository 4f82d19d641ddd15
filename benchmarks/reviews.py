"""Reviews of real history: what they say of merged commits, and whether they find faults planted in them.

python -m benchmarks.reviews CLONE... [--commits 100]
"""

import argparse
import random
import re
import statistics
import tempfile
from collections import Counter
from pathlib import Path

from benchmarks.measuring import compare, opened, seconds
from bot.core.changes import FileChange
from bot.laravel.graph import Standing
from bot.messages.voice import Voice
from bot.reviews.comparison import Comparison
from bot.reviews.kinds.translations import kept_up_locales
from bot.reviews.review import remarks_on
from bot.source.selection import is_test, locale_of


def rewritten(codebase, path, start, end, new):
    content = codebase.snapshot.read(path)
    return FileChange(path, content, content[:start] + new + content[end:]), content.count(b"\n", 0, start) + 1


def planted(codebase, chance):
    """One fault of each kind: its name, the change, the line and the finding that it should give."""
    graph, files = codebase.graph, codebase.snapshot.files
    own = [path for path in sorted(files) if not is_test(path)]
    refs = [(path, ref) for path in own for ref in files[path].refs if not ref.optional and path.endswith(".php")]
    for kind in ("route", "view", "component", "key"):
        sample = [one for one in refs if one[1].kind == kind]
        found = [
            (path, ref)
            for path, ref in chance.sample(sample, min(30, len(sample)))
            if graph.standing(path, ref) is Standing.FOUND
        ]
        for path, ref in found[:1]:
            yield f"unknown {kind}", *rewritten(codebase, path, ref.end, ref.end, b"zz"), f"fault_no_{kind}"
    used = [
        route
        for name, route in graph.named_routes.items()
        if hasattr(route.names[-1], "code") and any(not use.ref.optional for use in graph.symbols.uses("route", name))
    ]
    for part in [route.names[-1] for route in chance.sample(used, min(1, len(used)))]:
        yield (
            "route renamed",
            *rewritten(codebase, part.path, part.code.end - 1, part.code.end - 1, b"zz"),
            "finding_removed",
        )
    route = chance.choice(
        [one for one in graph.routes if "@" in one.action and getattr(graph.handler(one), "start", 0)]
    )
    path, method = graph.handler(route).path, route.action.partition("@")[2]
    at = re.search(rb"(?i)function %s\b" % method.encode(), codebase.snapshot.read(path)).end()
    yield "method gone", *rewritten(codebase, path, at, at, b"Zz"), "fault_no_handler"
    body = codebase.snapshot.read(path).index(b"{", at) + 1
    for name, code, finding in (
        ("dd()", b"dd($a);", "finding_debug"),
        ("env()", b"$a = env('ZZ');", "finding_env"),
        ("secret", b"$api_key = 'f3a9c1d27b8e4f60';", "finding_secret"),
        ("syntax", b"$a = (;", "fault_syntax"),
        ("SQL", b"$by = request('by'); \\DB::table('a')->orderByRaw(\"$by desc\");", "finding_sql"),
        ("shell", b"exec('ls ' . request()->input('a'));", "finding_shell"),
        ("redirect", b"redirect()->away(request()->query('next'));", "finding_redirect"),
        ("path", b"readfile(storage_path('a/' . request('a')));", "finding_path"),
        ("mass assignment", b"auth()->user()->forceFill(request()->all());", "finding_mass_assignment"),
        ("import", b"Zzz::make();", "fault_no_class"),
        ("variable", b"strlen($zzz);", "fault_no_variable"),
    ):
        yield name, *rewritten(codebase, path, body, body, b" " + code), finding
    translations = graph.translations
    texts = [
        one
        for one in translations.texts(translations.source_locale)
        if any(not use.ref.optional for use in graph.symbols.uses("key", one.key))
        and not one.key.startswith(("validation", "auth", "pass"))
    ]
    for one in chance.sample(texts, min(1, len(texts))):
        at = codebase.snapshot.read(one.path).rindex(b"=>", 0, one.entry.start)
        at = codebase.snapshot.read(one.path).rindex(b"'", 0, at)
        yield "key removed", *rewritten(codebase, one.path, at, at, b"zz"), "finding_removed"
    others = [
        other
        for one in texts
        if ":" in one.entry.text
        for other in translations.find_anywhere(one.key)
        if other.locale != one.locale and re.search(r" :[a-z]", other.entry.text or "")
    ]
    for one in chance.sample(others, min(1, len(others))):
        at = re.compile(rb" :[a-z]").search(codebase.snapshot.read(one.path), one.entry.start).end()
        yield "placeholder", *rewritten(codebase, one.path, at, at, b"zz"), "fault_placeholder_lost"
    if texts and kept_up_locales(Comparison(codebase, codebase, {})):
        at = translations.entries(texts[0].path)[""].start + 1
        yield "untranslated key", *rewritten(codebase, texts[0].path, at, at, b" 'zz' => 'Zz',"), "finding_untranslated"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clones", type=Path, nargs="+")
    parser.add_argument("--commits", type=int, default=100)
    arguments = parser.parse_args()
    chance, tried, found, timings, said, commits = random.Random(1), Counter(), Counter(), [], 0, 0
    for clone in arguments.clones:
        with tempfile.TemporaryDirectory() as data:
            library, _ = opened(clone, data, rag_emb_weight=0)
            repository = library.repository
            history = [
                past
                for past in repository.history("HEAD", 2000)
                if any(path.endswith(".php") and not locale_of(path) for path in past.paths)
            ]
            for number, past in enumerate(reversed(history[: arguments.commits])):
                before = library.at(repository.resolve(past.id + "^"))
                _ = before.history
                indexing = seconds(lambda past=past, library=library: library.at(past.id).history)
                after, remarks = library.at(past.id), []
                moved = repository.renames(before.snapshot.commit, past.id)
                reviewing = seconds(
                    lambda b=before, a=after, m=moved, r=remarks: r.extend(remarks_on(Comparison(b, a, m)))
                )
                timings += [(reviewing, indexing)] * (7 <= len(past.paths) <= 14)
                commits, said = commits + 1, said + len(remarks)
                for remark in remarks:
                    print(
                        f"{clone.name} {past.id[:9]} {remark.place.path}:{remark.place.start} "
                        f"{Voice('en').say(remark.what)[:200]}"
                    )
                for name, change, line, finding in planted(after, chance) if number % 10 == 0 else ():
                    remarks = remarks_on(Comparison(after, after.with_changes([change]), {}))
                    tried[name] += 1
                    found[name] += any(
                        (one.what.key, one.place.path, one.place.start) == (finding, change.path, line)
                        for one in remarks
                    )
    print(f"{said} findings in {commits} commits")
    print(
        f"Planted faults found on the right line: {found.total()} of {tried.total()}",
        {name: f"{found[name]}/{count}" for name, count in tried.items()},
    )
    compare(
        "A review of 7 to 14 files",
        *map(statistics.median, zip(*timings, strict=True)),
        "the incremental index of its head",
    )


if __name__ == "__main__":
    main()
