"""The facts of Blade, Vue, Twig and HTML templates.

The PHP and the scripts of a template are each copied into a blank file of the same length. One parser run then reads
them all, and every position is also right for the original.
"""

import re
from bisect import bisect_right

from msgspec.structs import replace

from bot.source.blade_syntax import Construct, constructs
from bot.source.facts import Chunk, Facts, Lines, Ref, Text
from bot.source.grammars import parse
from bot.source.php import PhpReader
from bot.source.php_syntax import PhpFile
from bot.source.scripts import MASK, add_texts, read_script

_TAG = re.compile(
    rb"""<!--.*?(?:-->|\Z)|<![^<>]*>|<(/?)([a-zA-Z\x01][\w.:\x01-]*+)((?:[^<>"']|"[^"]*+"|'[^']*+')*+)>""", re.DOTALL
)
_ATTRIBUTE = re.compile(rb"""(?<![^\s\x01"'])([^\s=\x01"']++)\s*=\s*(?:"([^"]*)"|'([^']*)')""")
_SCRIPT_ATTRIBUTE = re.compile(rb"[:@]|v-(?!for|slot)|x-(?!for|transition|ref|slot)|on[a-z]+$")
_MUSTACHE = re.compile(rb"\{\{((?:(?!\{\{).)*?)\}\}", re.DOTALL)
_TWIG = re.compile(rb"\{([{%#])((?:(?!\{[{%#]).)*?)[}%#]\}", re.DOTALL)  # its expressions read as JavaScript
_TWIG_VIEW = re.compile(rb"""-?\s*(?:include|extends|embed)\s+['"](?:\./)?([\w./-]+)['"]""")
_LOOPS = {"foreach": b"foreach", "forelse": b"foreach", "for": b"for"}
_BLOCK_ENDS = {
    "section": ("endsection", "stop", "show", "append", "overwrite"),
    "push": ("endpush",),
    "component": ("endcomponent",),
}
_VOID_TAGS = (b"input", b"img", b"br", b"hr", b"meta", b"link", b"source", b"col", b"wbr")
_BLANK = bytes(byte if byte == ord("\n") else ord(" ") for byte in range(256))
_SMALLEST_BLOCK = 4


class Shadow:
    """A blank copy of a template, into which its pieces of code are put."""

    def __init__(self, content: bytes) -> None:
        self.code = bytearray(content.translate(_BLANK) + b" ")
        self.hosts: list[tuple[int, str]] = []

    def put(self, at: int, code: bytes, host: str = "template") -> None:
        self.code[at : at + len(code)] = code
        self.hosts.append((at, host))

    def hosted(self, texts: list[Text]) -> list[Text]:
        self.hosts.sort()
        return [replace(text, host=self.hosts[bisect_right(self.hosts, (text.start, "~")) - 1][1]) for text in texts]


class Template:
    def __init__(self, content: bytes, lines: Lines, flavour: str) -> None:
        self.content, self.lines, self.flavour = content, lines, flavour
        self.facts = Facts()
        self.php, self.script = Shadow(content), Shadow(content)
        self.constructs: list[Construct] = list(constructs(content)) if flavour == "blade" else []
        self.script_grammar = "ts" if flavour == "vue" else "js"
        markup = bytearray(content)
        for construct in self.constructs:
            self._put_php(construct)
            markup[construct.start : construct.end] = MASK * (construct.end - construct.start)
        for code in _TWIG.finditer(content) if flavour == "twig" else ():
            self._put_twig(code)
            markup[code.start() : code.end()] = MASK * len(code[0])
        self.markup = bytes(markup)
        self._read_markup()

    def read(self) -> Facts:
        if self.php.hosts:
            root, found = parse("php_only", bytes(self.php.code)), Facts()
            PhpReader(PhpFile(root, self.content), self.lines, found).read("php_only", root)
            self._add(found, self.php)
        if self.script.hosts:
            found = Facts()
            read_script(self.script_grammar, bytes(self.script.code), self.content, self.lines, found)
            self._add(found, self.script)
        self._read_sections()
        self.facts.texts.sort(key=lambda text: text.start)
        return self.facts

    def _add(self, found: Facts, shadow: Shadow) -> None:
        self.facts.refs += found.refs
        self.facts.rules += found.rules
        self.facts.chunks += found.chunks
        self.facts.texts += shadow.hosted(found.texts)

    def _put_php(self, construct: Construct) -> None:
        code = self.content[construct.code_start : construct.code_end]
        if construct.kind == "echo":
            self.php.put(construct.code_start - 1, b";" + code + b";")
        elif construct.kind == "php":
            self.php.put(construct.code_start, code + b";")
        elif construct.kind == "directive" and code:
            # A directive becomes a call to `___`; the reader takes its real name from the template.
            name = _LOOPS.get(construct.name, b"_" * len(construct.name)).ljust(len(construct.name))
            self.php.put(construct.start, b";" + name + code + b";")

    def _put_twig(self, code: re.Match[bytes]) -> None:
        if code[1] == b"%" and (view := _TWIG_VIEW.match(self.content, code.start(2), code.end(2))):
            self.facts.refs.append(
                Ref("view", view[1].decode(), *view.span(1), self.lines.at(view.start(1)), optional=True)
            )
            self.script.put(view.end(), b";" + self.content[view.end() : code.end(2)] + b";")
        elif code[1] != b"#":
            self.script.put(code.start(), b"; " + code[2] + b";")

    def _read_markup(self) -> None:
        at = 0
        open_tags: list[tuple[bytes, int]] = []
        while tag := _TAG.search(self.markup, at):
            self._read_text(at, tag.start())
            at, name = tag.end(), (tag[2] or b"").lower()
            if tag[1]:
                self._close(open_tags, name, at)
            elif name:
                self._read_tag(tag)
                if name == b"style" or (name == b"script" and not re.search(rb"template|html", tag[3])):
                    end = self.markup.find(b"</" + tag[2], at)
                    end = len(self.markup) if end < 0 else end
                    if name == b"script" and b"json" not in tag[3]:
                        self.script.put(at - 1, b";" + self.markup[at:end] + b"\n")
                    at = end
                elif name not in _VOID_TAGS and not tag[3].endswith(b"/"):
                    open_tags.append((name, tag.start()))
        self._read_text(at, len(self.markup))

    def _close(self, open_tags: list[tuple[bytes, int]], name: bytes, end: int) -> None:
        depth = next((at for at in range(len(open_tags))[:-20:-1] if open_tags[at][0] == name), None)
        if depth is not None:
            first, last = self.lines.at(open_tags[depth][1]), self.lines.at(end - 1)
            del open_tags[depth:]
            if last - first >= _SMALLEST_BLOCK and depth < 4:
                self.facts.chunks.append(Chunk("text", name.decode() if name.startswith(b"x-") else "", first, last))

    def _read_text(self, start: int, end: int) -> None:
        if not self.markup[start:end].strip(b" \t\r\n\x01"):
            return
        for mustache in _MUSTACHE.finditer(self.markup, start, end):
            add_texts(self.facts, self.markup, start, mustache.start(), self.lines, "html")
            if self.flavour != "html":
                self.script.put(mustache.start(), b";(" + mustache[1] + b");")
            start = mustache.end()
        add_texts(self.facts, self.markup, start, end, self.lines, "html")

    def _read_tag(self, tag: re.Match[bytes]) -> None:
        name = tag[2].decode()
        component = (
            re.fullmatch(r"(x[-:]|livewire:)(?!slot\b|dynamic-component)(.+)", name)
            if self.flavour == "blade"
            else None
        )
        if component:
            kind = "livewire" if component[1] == "livewire:" else "component"
            start = tag.start(2) + len(component[1])
            self.facts.refs.append(
                Ref(kind, component[2], start, tag.end(2), self.lines.at(start), "tag", MASK in tag[2])
            )
        is_flux = self.flavour == "blade" and name.startswith("flux:")
        for attribute in _ATTRIBUTE.finditer(self.markup, tag.start(3), tag.end(3)):
            side = 2 if attribute[2] is not None else 3
            (start, end), quote = attribute.span(side), '"' if side == 2 else "'"
            key = attribute[1]
            if (
                self.flavour == "blade"
                and name.startswith(("x-", "x:", "livewire:", "flux:"))
                and re.match(rb":[^:]", key)
            ):
                self.php.put(start - 1, b";" + self.content[start:end] + b";", quote)
            elif _SCRIPT_ATTRIBUTE.match(key):
                if (b"'" in attribute[side] or b"`" in attribute[side] or side == 3) and key.lstrip(b":") not in (
                    b"class",
                    b"style",
                ):
                    self.script.put(start - 2, b";(" + attribute[side] + b")", quote)
            elif key not in (b"class", b"style", b"d"):
                syntax = "prop" if component or is_flux else "html" + quote
                add_texts(self.facts, self.markup, start, end, self.lines, syntax, "=" + key.decode(errors="replace"))

    def _read_sections(self) -> None:
        opened: list[Construct] = []
        for construct in self.constructs:
            arguments = self.content[construct.code_start : construct.code_end]
            if construct.name in _BLOCK_ENDS and (construct.name == "component" or b"," not in arguments):
                opened.append(construct)
            elif opened and construct.name in _BLOCK_ENDS[opened[-1].name]:
                opening = opened.pop()
                title = re.search(rb"[\w.:-]+", self.content[opening.code_start : opening.code_end])
                first, last = self.lines.at(opening.start), self.lines.at(construct.start)
                self.facts.chunks.append(Chunk("section", title[0].decode() if title else "", first, last))
