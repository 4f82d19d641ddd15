"""Reading and writing literal text in each place where it can stand."""

import html
import re
from collections.abc import Callable
from typing import NamedTuple
from unicodedata import normalize

_CONTROLS = {"n": "\n", "r": "\r", "t": "\t", "v": "\v", "f": "\f"}


class Syntax(NamedTuple):
    escape_sequence: re.Pattern[str]
    read: Callable[[str], str]  # one escape sequence to its text
    write: Callable[[str], str]  # any text to source


def _code_point(digits: str) -> str:
    number = int(digits, 16)
    return chr(number) if number < 0x110000 and not 0xD800 <= number < 0xE000 else "\ufffd"


def _read_php(kept: str) -> Callable[[str], str]:
    def read(sequence: str) -> str:
        rest = sequence[1:]
        if len(rest) > 1 and rest[0] == "u":
            return _code_point(rest[1:].strip("{}"))
        if rest[0] in "x01234567" and rest != "x":  # bytes, of which several may make one character
            numbers = (int(byte[1:], 16) if byte[0] == "x" else int(byte, 8) % 256 for byte in rest.split("\\"))
            return bytes(numbers).decode(errors="replace")
        return rest if rest in kept else {**_CONTROLS, "e": "\x1b"}.get(rest, sequence)

    return read


def _read_js(sequence: str) -> str:
    rest = sequence[1:]
    if len(rest) == 11:  # a surrogate pair
        return bytes.fromhex(rest[1:5] + rest[7:]).decode("utf-16-be", errors="replace")
    if len(rest) > 1:
        return _code_point(rest[1:].strip("{}"))
    return {**_CONTROLS, "b": "\b", "0": "\0", "\n": ""}.get(rest, rest)


def _backslashed(special: str, control: str | None = None) -> Callable[[str], str]:
    table = {ord(character): "\\" + character for character in "\\" + special}
    if control:
        table |= {number: control.format(number) for number in range(32)} | {9: "\\t", 10: "\\n", 13: "\\r"}
    return lambda text: text.translate(table)


_TEMPLATE_CODE = re.compile(r"[{}]|\B@(?=[\w@{])|^@|@$", re.ASCII)  # to Blade, é is no letter


def _markup(special: str) -> Callable[[str], str]:
    entities = {"<": "&lt;", ">": "&gt;", '"': "&quot;", "'": "&#39;"}
    table = {ord(character): entities[character] for character in special}

    def write(text: str) -> str:
        text = re.sub(r"&(?=[\w#]|$)", "&amp;", text) if html.unescape(text) != text or text.endswith("&") else text
        return _TEMPLATE_CODE.sub(lambda found: f"&#{ord(found[0])};", text.translate(table))

    return write


_PHP_ESCAPE = re.compile(r"(?:\\x[0-9a-fA-F]{1,2}|\\[0-7]{1,3})+|\\(?:u\{[0-9a-fA-F]{1,6}\}|.)", re.DOTALL)
_JS_ESCAPE = re.compile(
    r"\\(?:u[dD][89abAB][0-9a-fA-F]{2}\\u[0-9a-fA-F]{4}|x[0-9a-fA-F]{2}|u[0-9a-fA-F]{4}|u\{[0-9a-fA-F]{1,6}\}|.)",
    re.DOTALL,
)
_ENTITY = re.compile(r"&#?\w{1,32};")
_VERBATIM = Syntax(re.compile(r"(?!)"), str, str)

SYNTAXES = {
    "php'": Syntax(re.compile(r"\\.", re.DOTALL), lambda s: s[1] if s[1] in "\\'" else s, _backslashed("'")),
    'php"': Syntax(_PHP_ESCAPE, _read_php('\\"$'), _backslashed('"$', "\\x{:02x}")),
    "heredoc": Syntax(_PHP_ESCAPE, _read_php("\\$"), _backslashed("$", "\\x{:02x}")),
    "nowdoc": _VERBATIM,
    "js'": Syntax(_JS_ESCAPE, _read_js, _backslashed("'", "\\x{:02x}")),
    'js"': Syntax(_JS_ESCAPE, _read_js, _backslashed('"', "\\x{:02x}")),
    "js`": Syntax(_JS_ESCAPE, _read_js, _backslashed("`$", "\\x{:02x}")),
    "json": Syntax(_JS_ESCAPE, _read_js, _backslashed('"', "\\u{:04x}")),
    "html": Syntax(_ENTITY, html.unescape, _markup("<>")),
    'html"': Syntax(_ENTITY, html.unescape, _markup('<>"')),
    "html'": Syntax(_ENTITY, html.unescape, _markup("<>'")),
    # Blade hands a component's attribute over as it stands, and the component escapes it.
    "prop": _VERBATIM,
}


def decode(source: bytes, syntax: str) -> str:
    text = source.decode(errors="replace")
    if "\\" not in text and "&" not in text:
        return text
    escape_sequence, read, _ = SYNTAXES[syntax]
    return escape_sequence.sub(lambda found: read(found[0]), text)


def encode(text: str, syntax: str) -> bytes:
    return SYNTAXES[syntax].write(text).encode()


def pieces(source: bytes, syntax: str) -> list[tuple[str, int]]:
    """Each character or escape sequence of `source`: its text, and its length in bytes."""
    escape_sequence, read, _ = SYNTAXES[syntax]
    parts = re.split(f"({escape_sequence.pattern})", source.decode(errors="surrogateescape"), flags=re.DOTALL)
    raw = [(piece, at % 2) for at, part in enumerate(parts) for piece in ([part] if at % 2 else part)]
    sized = ((read(piece) if escaped else piece, len(piece.encode(errors="surrogateescape"))) for piece, escaped in raw)
    return [(re.sub("[\udc80-\udcff]", "\ufffd", text), size) for text, size in sized]


def fold(text: str) -> str:
    """Text as people compare it: letter case, runs of white space and the shape of quote marks do not count."""
    return " ".join(normalize("NFC", text).lower().replace("’", "'").replace("‘", "'").replace("…", "...").split())


_ACCENTS = "\u0300-\u036f"
_SPACE_OR_APOSTROPHE = {" ": r"\s+", "'": "['’‘]", "’": "['’‘]", "…": r"(?:…|\.\.\.)"}


def _either_form(character: str) -> str:
    """Some editors save an accent apart from its letter."""
    apart = normalize("NFD", character)
    return re.escape(character) if apart == character else f"(?:{character}|{re.escape(apart)})"


def phrase_pattern(phrase: str, any_case: bool) -> re.Pattern[str]:
    """The phrase as whole words, however its spaces and apostrophes are written."""
    words = " ".join(normalize("NFC", phrase).split()).replace("...", "…")
    body = "".join(_SPACE_OR_APOSTROPHE.get(character) or _either_form(character) for character in words)
    # `:name` is a placeholder, not the word "name".
    before, after = (
        rf"(?<![\w${_ACCENTS}])(?<!(?<!\w):)" * words[:1].isalnum(),
        rf"(?![\w{_ACCENTS}])" * words[-1:].isalnum(),
    )
    return re.compile(before + body + after, re.IGNORECASE if any_case else 0)
