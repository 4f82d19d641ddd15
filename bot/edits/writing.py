"""Writing text and list items into source, in the style of what is around them."""

import re
from collections.abc import Callable

from bot.core.notes import CannotError, note
from bot.edits.workspace import Splice
from bot.source.facts import Text
from bot.source.grammars import parse, parts
from bot.source.literals import encode, pieces

# What Blade, Vue or a browser would act on before the script or PHP parser sees the string.
_TEMPLATE_CODE = re.compile(r"[{}<>]|\B@|^@|&(?=[\w#])", re.ASCII)  # to Blade, é is no letter


def rewrite(content: bytes, text: Text, spans: list[tuple[int, int]], new_for: Callable[[str], str]) -> list[Splice]:
    """Replace these spans of the text's value, so that what is new is read back as text and as nothing else."""
    source = pieces(content[text.start : text.end], text.syntax)
    offsets, starts, at = [text.start], [0], 0
    for value, size in source:
        offsets.append(offsets[-1] + size)
        starts.append(at := at + len(value))
    whole = "".join(value for value, _ in source)
    new = new_for(whole[slice(*spans[0])])
    hazards = _hazards(new, text)
    if hazards and text.syntax == "php'":
        return [_as_double_quoted(text, _replaced(whole, spans, new_for), hazards)]
    if text.syntax in ("nowdoc", "prop") and (hazards or "\n" in new):
        raise CannotError(note("text_unwritable", text=new))
    splices = []
    for start, end in spans:
        # A span that starts or ends inside an escape sequence takes the whole of it.
        first = max(place for place, position in enumerate(starts) if position <= start)
        last = min(place for place, position in enumerate(starts) if position >= end)
        if first and source[first - 1][0] in "${":
            first -= 1  # harmless before a space, but not before a letter or a dollar sign
        written = _encoded(
            whole[starts[first] : start] + new_for(whole[start:end]) + whole[end : starts[last]], text, hazards
        )
        if b"&amp;" in content[text.start : text.end] and text.syntax.startswith("html"):
            written = written.replace(b"& ", b"&amp; ")
        splices.append(Splice(offsets[first], offsets[last], written))
    return splices


def _replaced(value: str, spans: list[tuple[int, int]], new_for: Callable[[str], str]) -> str:
    for start, end in sorted(spans, reverse=True):
        value = value[:start] + new_for(value[start:end]) + value[end:]
    return value


def _hazards(new: str, text: Text) -> set[str]:
    """The characters that must not stand as they are, because of the template around the string."""
    if text.syntax == "prop":
        return set(re.findall(r"""\{\{|\{!!|"|\B@\w|<\?|\\""", new, re.ASCII))
    if not text.host:
        return {"{"} if new.endswith("{") and text.syntax in ('php"', "heredoc") else set()
    is_php = text.syntax.startswith("php")
    found = (
        set(_TEMPLATE_CODE.findall(new))
        if not is_php or re.search(r"\{[{!]|[}!]\}|\B@\w|^@|<[?/x]|<livewire|\?>|[{}]$|^[{}]", new, re.ASCII)
        else set()
    )
    # Before Laravel 9.50, Blade counts a directive's brackets without regard to quotes.
    depths = [
        new[:at].count("(") - new[:at].count(")") for at in range(len(new) + 1) if at == len(new) or new[at - 1] == ")"
    ]
    found |= {"(", ")"} if is_php and (min(depths) < 0 or depths[-1]) else set()
    return found | ({text.host} & set(new))


def _encoded(new: str, text: Text, hazards: set[str]) -> bytes:
    if not hazards:
        return encode(new, text.syntax)
    return b"".join(
        b"\\x%02x" % ord(character) if character in hazards else encode(character, text.syntax) for character in new
    )


def _as_double_quoted(text: Text, value: str, hazards: set[str]) -> Splice:
    if text.host == '"':
        raise CannotError(note("text_unwritable", text=value))
    return Splice(text.start - 1, text.end + 1, b'"' + _encoded(value, Text("", 0, 0, 0, 'php"'), hazards) + b'"')


def quoted(text: str, like: bytes = b"'") -> bytes:
    """A PHP string, with the quote mark that `like` starts with."""
    mark = '"' if like.startswith(b'"') else "'"
    return mark.encode() + encode(text, "php" + mark) + mark.encode()


def newline_of(content: bytes) -> bytes:
    return b"\r\n" if content.partition(b"\n")[0].endswith(b"\r") else b"\n"


def with_line_ends_of(content: bytes, text: str) -> bytes:
    return text.replace("\r\n", "\n").encode().replace(b"\n", newline_of(content))


def indentation_at(content: bytes, offset: int) -> bytes:
    line = content[content.rfind(b"\n", 0, offset) + 1 : offset]
    return line[: len(line) - len(line.lstrip(b" \t"))]


def item_spans(content: bytes, start: int, end: int, is_json: bool = False) -> list[tuple[int, int]]:
    """Where the items of the array or object at this span stand."""
    root = parse("js" if is_json else "php_only", b"(" + content[start:end] + b");")
    listed = parts(parts(parts(root)[0])[0])[0]
    return [(start - 1 + item.start_byte, start - 1 + item.end_byte) for item in parts(listed)]


def insert_after(content: bytes, span: tuple[int, int], item: bytes) -> list[Splice]:
    """Add an item to a list, after the one at `span`: on a line of its own if that one has one."""
    start, end = span
    rest = re.compile(rb"[ \t]*(,)?[ \t]*(?:(?://|#)[^\r\n]*|/\*.*?\*/[ \t]*)?(?=\r?\n)").match(content, end)
    if not rest or content[content.rfind(b"\n", 0, start) + 1 : start].strip():
        return [Splice(end, end, b", " + item)]
    line = newline_of(content) + indentation_at(content, start) + item
    if rest[1]:
        return [Splice(rest.end(), rest.end(), line + b",")]
    return [Splice(end, rest.end(), b"," + rest[0] + line)]


def append_item(content: bytes, start: int, end: int, item: bytes, is_json: bool = False) -> list[Splice]:
    """Add an item at the end of the array or object at this span."""
    if spans := item_spans(content, start, end, is_json):
        return insert_after(content, spans[-1], item)
    newline, indentation = newline_of(content), indentation_at(content, start)
    line = newline + indentation + b"    " + item + (b"" if is_json else b",") + newline + indentation
    return [Splice(start + len(content[start : end - 1].rstrip()), end - 1, line)]


def remove_item(content: bytes, spans: list[tuple[int, int]], position: int) -> Splice:
    """Take an item out of a list, with one separator."""
    start, end = spans[position]
    own_line = re.compile(rb",[ \t]*\r?\n").match(content, end)
    line_start = content.rfind(b"\n", 0, start) + 1
    if own_line and not content[line_start:start].strip():
        return Splice(line_start, own_line.end(), b"")
    if position + 1 < len(spans):
        return Splice(start, spans[position + 1][0], b"")
    return (
        Splice(spans[position - 1][1], end, b"")
        if position
        else Splice(start, end + content.startswith(b",", end), b"")
    )
