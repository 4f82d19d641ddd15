"""Reading case files, and opening the commits that they are about."""

import json
import sys
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from bot.flows.libraries import Libraries
from bot.git.repository import Repository
from config.settings import load_settings


def clone_of(clones: Path, name: str) -> Repository:
    owner, short = name.split("/")
    places = (clones / f"{owner}+{short}" / "repo", clones / owner / short, clones / short)
    return Repository.containing(next((place for place in places if place.is_dir()), places[-1]))


def cases_by_commit(files: list[Path], clones: Path, with_embeddings: bool = True) -> Iterator[tuple]:
    """Each indexed codebase with its cases; every case gets its `text` and the name of its `set`."""
    grouped = defaultdict(list)
    for file in files:
        for case in map(json.loads, file.read_text().splitlines()):
            grouped[case["repo"], case["commit"]].append(case | {"set": file.stem})
    libraries = Libraries(load_settings())
    for (name, commit), cases in grouped.items():
        repository = clone_of(clones, name)
        if not repository.resolve(commit):
            print(f"{len(cases)} cases are left out: the clone of {name} lacks {commit}", file=sys.stderr)
            continue
        library = libraries.of_clone(repository)
        codebase = library.at(commit)
        if with_embeddings:
            library.complete(codebase, lambda done, total: None)
        for case in cases:
            if "text" not in case:
                case["text"] = repository.run("log", "-1", "--format=%B", case["text_from_commit"], "--").decode()
        yield codebase, cases
