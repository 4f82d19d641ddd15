"""Putting other people's text into Markdown, a title or a branch name, so that it stays text."""

import re
import unicodedata

SLUG_LENGTH = 40


def _longest_backticks(text: str) -> int:
    return max(map(len, re.findall("`+", text)), default=0)


def _visible(text: str) -> str:
    """Direction marks would make what is shown differ from what is written."""
    return re.sub("[\0\u202a-\u202e\u2066-\u2069]", lambda found: f"<U+{ord(found[0]):04X}>", text)


def code(text: str) -> str:
    """In a code span nothing is formatted, pings anyone or closes an issue."""
    text = " ".join(_visible(text).splitlines())
    ticks = "`" * (_longest_backticks(text) + 1)
    padding = " " * (not text.strip() or text.startswith("`") or text.endswith("`"))
    return f"{ticks}{padding}{text}{padding}{ticks}"


def fence(text: str, language: str = "") -> str:
    ticks = "`" * max(3, _longest_backticks(text) + 1)
    body = _visible(text).replace("\r\n", "\n").replace("\r", "␍").removesuffix("\n")
    return f"{ticks}{language}\n{body}\n{ticks}"


def folded(summary: str, body: str) -> str:
    """`summary` is HTML."""
    return f"<details><summary>{summary}</summary>\n\n{body}\n\n</details>"


def entities(text: str) -> str:
    return re.sub(r"[^\w ./]", lambda found: f"&#{ord(found[0])};", text)


def inert(text: str) -> str:
    """For a title or commit message, where there are no code spans: the signs that Gitea acts on become look-alikes."""
    text = " ".join("".join(character if character.isprintable() else " " for character in text).split())
    text = re.sub(r"[#!](?=\d)|@(?=\w)", lambda found: {"#": "＃", "!": "！", "@": "＠"}[found[0]], text)
    return re.sub(r"(?i)^wip\b\W*|\bhttps?://", "", text).replace("[", "(").replace("]", ")")


def slug(text: str) -> str:
    plain = unicodedata.normalize("NFKD", text.lower().replace("ß", "ss")).encode("ascii", "ignore").decode()
    words = "-".join(re.findall(r"[a-z0-9]+", plain))
    return (
        words if len(words) <= SLUG_LENGTH else words[: SLUG_LENGTH + 1].rpartition("-")[0] or words[:SLUG_LENGTH]
    ) or "change"


def mermaid(arrows: list[tuple[str, str]]) -> str:
    nodes = {
        name: f"n{number}" for number, name in enumerate(dict.fromkeys(name for arrow in arrows for name in arrow))
    }
    labels = [f'  {node}["{entities(name).replace("&", "")}"]' for name, node in nodes.items()]
    return fence(
        "\n".join(["flowchart LR", *labels, *(f"  {nodes[source]} --> {nodes[target]}" for source, target in arrows)]),
        "mermaid",
    )
