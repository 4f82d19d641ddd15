"""The parts of a request that name something: quoted text, addresses, paths and dotted names."""

import re
from collections.abc import Iterator
from typing import NamedTuple


class Mention(NamedTuple):
    kind: str  # quote, url, name, number, word or mark
    text: str
    start: int
    end: int
    is_code: bool = False  # in backticks


_QUOTES = r"""
    ```(?:[\w-]*\n)?(?P<block>(?s:.)*?)\n?```
  | (?P<ticks>`{1,2})(?P<code>[^\n]+?)(?P=ticks)
  | (?:(?<![^\W_])["”]|[“„])(?P<double>
        # Plain text, an escaped mark, a whole quote within the quote, or a mark inside a word.
        (?:[^"“”„\n\\]++ | \\"(?=[^\n"]{0,500}") | \\
          | (?:(?<=[ (="“„])["“”]|„)(?=[\w:])[^"“”„\n]++(?<![ (])["“”] | (?<=\w)"(?=[^\W_])){0,60}+(?=["“”](?![^\W_])|”)
      | [^"“”„\n]++(?:\n[^"“”„\n]++){1,2}(?<=\S)(?=["“”](?!\w))  # wrapped over lines
    )["“”]
  | «\ ?(?P<angle>[^\n«]{0,2000}?)\ ?» | »(?P<reverse>[^\n»]{0,2000}?)«
  | (?<!\w)(?P<doubled>''|,,)(?!,)(?P<twice>[^\n]{1,500}?)(?:''|")
  | (?<![\w'’])['‘‚´](?![stnkm]\ )(?P<single>[^\n]{1,500}?)(?<!\ )['’‘´](?!\w)
  | (?<![\w*])(?P<stress>\*\*|[*_](?=[A-ZÀ-Þ]))(?![\s"“„'‘`]|[\d.,]+\*)
    (?P<stressed>[^\n*]{1,200}?)(?<=\S)(?P=stress)(?!\w)
  | (?P<markup>(?<!\w)_{1,2}(?=["“„'‘`])|(?<=["”“'’`])_{1,2}(?!\w))
"""
_TOKEN = re.compile(
    _QUOTES
    + r"""
  | (?P<url>https?://[^\s<>"”)\]]+)
  | (?P<mark>-{1,2}>|={1,2}>|[→⇒➔➜⟶➡]|(?<=\ )>(?=\ )|[=:;,.!?()\n])(?<!\.(?=\.?/)|\.(?=\w)(?<!\w\.))
  | (?P<number>(?<!\d[.,])[-−]?\d{1,15}+(?:[.,]\d{3}(?!\d)){0,4}+(?:[.,]\d{1,9})?+(?![\w/]|-[^\W\d]|[.,]\d))
  | (?P<name>\w[\w.-]{0,60}:[\w\\.-]{1,200}(?:[,|][\w\\-]+)+
      | (?:[\w~@$.{\\/-]|\#(?=[0-9a-fA-F]{6}\b|\d*[a-fA-F]))
        (?:[\w{}@$\\/*-]|\.(?=[\w./{]|\*(?!\*))|::(?=\w)|[:=](?=[\w\\])|\?(?=[}\w])|'(?=(?:s|t|re|ve|ll|d)\b))*)
    """,
    re.VERBOSE,
)
_PLAIN_WORD = re.compile(r"[^\W_]+(?:'(?:s|t|re|ve|ll|d))?")
_FRAME = re.compile(r"([\w./\\-]{1,300}\.(?:php|[jt]sx?|vue|py|go))(?:\(|:| on line |\", line )(\d{1,6})")


def mentions_in(text: str) -> list[Mention]:
    found = []
    for token in _TOKEN.finditer(text):
        kind = token.lastgroup or ""
        value = token[kind]
        if kind == "markup":
            continue
        if kind == "url":
            value = value.rstrip(".,;:!?'`*")
        elif kind == "name":
            value = re.sub(r"(?<=\w)\*+$", "", value)  # the end of *emphasis*
            kind = "word" if _PLAIN_WORD.fullmatch(value) else kind
        elif kind not in ("mark", "number"):
            value = re.sub(r"(?<! ) *+\n *", " ", value).replace('\\"', '"') if kind == "double" else value
            found.append(Mention("quote", value, *token.span(), kind in ("code", "block")))
            continue
        found.append(Mention(kind, value.replace("\\_", "_"), token.start(), token.start() + len(value)))
    return found


def stack_frames(text: str) -> Iterator[tuple[str, int]]:
    """The files and lines of a stack trace, innermost first."""
    for word in re.finditer(r"(?<!\S)\S{1,500}\.\w{2,3}(?:[(:]| on line |\", line )\d+", text):
        if frame := _FRAME.search(word[0][-320:]):
            yield frame[1].replace("\\\\", "/").replace("\\", "/"), int(frame[2])
