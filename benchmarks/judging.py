"""Whether the changes for a request are the ones that its case asks for."""

import re
from fnmatch import fnmatchcase

from bot.core.changes import FileChange
from bot.edits.guards import hunks_of


def fault_of(case: dict, changes: list[FileChange]) -> str:
    """Why the changes are wrong for the case; empty if they are right."""
    if case.get("expect") != "diff":
        return "a diff, where none was wanted"
    texts = {change.old_path: "" for change in changes}
    texts |= {change.path: (change.after or b"").decode(errors="replace") for change in changes}
    wanted = [change["path"] for change in case["changes"]]
    allowed = wanted + case.get("may_touch", [])
    is_complete = all(any(is_named(path, pattern) for path in texts) for pattern in wanted)
    if not is_complete or not all(any(is_named(path, pattern) for pattern in allowed) for path in texts):
        return f"touched {sorted(texts)[:6]}, wanted {sorted(wanted)[:6]}"
    for change in case["changes"]:
        text = "".join(text for path, text in texts.items() if is_named(path, change["path"]))
        wrong = [part for part in change.get("has", []) if part not in text]
        wrong += [part for part in change.get("lacks", []) if part in text]
        wrong += [part for part in change.get("matches", []) if not re.search(part, text, re.DOTALL)]
        if wrong:
            return f"{change['path']}: {wrong}"
    changed = sum(hunk.added + hunk.removed for change in changes for hunk in hunks_of(change))
    return f"{changed} lines changed" if changed > case["max_changed_lines"] else ""


def is_named(path: str, pattern: str) -> bool:
    return path == pattern or fnmatchcase(path, pattern)
