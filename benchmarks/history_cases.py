"""Make retrieval cases from any repository's history, in the form that the scoring script reads.

    python -m benchmarks.history_cases CLONE OWNER/NAME > cases.jsonl

Each later commit's message is a request. The source files that it modified, and that existed at the indexed commit,
are the answer.
"""

import json
import re
import sys
from pathlib import Path

from bot.git.repository import Repository
from bot.source.selection import is_source, is_test, language_of, locale_of

WINDOWS = ((0, 450), (700, 1150))  # in commits before HEAD
CASES_PER_WINDOW = 120
SOURCE = re.compile(r"\.(php|go|[jt]sx?|vue|s?css|html|twig)$")
CHORE = re.compile(
    r"^\W*(merge|bump|release|revert|wip|chore|v?\d)|styleci|crowdin|translations? update|\bpint\b|phpstan",
    re.IGNORECASE,
)


def is_answer(path: str) -> bool:
    return (
        bool(SOURCE.search(path))
        and is_source(path)
        and not is_test(path)
        and language_of(locale_of(path)) in ("", "en")
        and not path.startswith("public/")
    )


def main(clone: Path, name: str) -> None:
    repository = Repository.containing(clone)
    log = repository.history("HEAD", WINDOWS[-1][1] + 1)
    for newest, oldest in WINDOWS:
        if len(log) < oldest + 100 and len(log) <= WINDOWS[-1][1]:
            continue
        base = log[oldest].id
        tree = repository.tree(base)
        cases = []
        for commit in repository.history(log[newest].id, oldest - newest, since=base):
            paths = [path for path in commit.paths if is_answer(path)]
            if (
                0 < len(paths) <= 4
                and all(path in tree for path in paths)
                and len(commit.message.split()) >= 4
                and not CHORE.search(commit.message)
            ):
                cases.append(
                    {
                        "id": f"{name}-{commit.id[:8]}",
                        "repo": name,
                        "commit": base,
                        "text_from_commit": commit.id,
                        "paths": paths,
                    }
                )
        for case in cases[-CASES_PER_WINDOW:]:
            print(json.dumps(case))


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2])
