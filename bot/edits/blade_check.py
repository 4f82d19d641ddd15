"""Whether a Blade template would compile to valid PHP.

The template is turned into the PHP skeleton that Laravel would make of it, line for line, and that is parsed.
"""

import re
from collections.abc import Set

from bot.source.blade_syntax import Construct, constructs

_IFS = (
    "if unless isset auth guest env production can cannot canany error hasSection sectionMissing once session "
    "context feature"
)
_SKELETONS = {
    **dict.fromkeys(_IFS.split(), b"if(_%s):"),
    **dict.fromkeys(["elseif", "elseauth", "elseguest", "elsecan", "elsecannot", "elsecanany"], b"elseif(_%s):"),
    **dict.fromkeys(
        [f"end{name.lower()}" for name in _IFS.split()]
        + ["endempty", "endforelse", "endpushonce", "endpushif", "endprependonce"],
        b"endif;",
    ),
    **dict.fromkeys(("pushonce", "pushif", "prependonce", "hassection", "sectionmissing", "hasstack"), b"if(_%s):"),
    "foreach": b"foreach%s:",
    "forelse": b"foreach%s:",
    "for": b"for%s:",
    "while": b"while%s:",
    "switch": b"switch%s:",
    **{name: name.encode() + b";" for name in ("endforeach", "endfor", "endwhile", "endswitch")},
    "else": b"else:",
    "case": b"case %s:",
    "default": b"default:",
    "php": b"%s;",
}
_CALLS = frozenset(
    """extends include includeif includewhen includeunless includefirst each yield section push prepend stack lang
    choice json js method class style checked selected disabled required readonly props aware inject component slot
    dd dump livewire vite""".split()
)
_BLOCKS = {
    "section": ("endsection", "stop", "show", "append", "overwrite"),
    "push": ("endpush",),
    "prepend": ("endprepend",),
    "component": ("endcomponent",),
}
_ENDS = {end for ends in _BLOCKS.values() for end in ends}
_COMPONENT_TAG = re.compile(rb"""<(/?)x[-:](?!slot\b)[\w.:-]*+((?:[^<>"']|"[^"]*+"|'[^']*+')*+)>""")


def skeleton(content: bytes, conditions: Set[str]) -> tuple[bytes, int | None]:
    """The PHP, and the offset of a fault that PHP cannot show: something that is opened and never closed."""
    found = list(constructs(content))
    masked = bytearray(content)
    for construct in found:
        masked[construct.start : construct.end] = b"_" * (construct.end - construct.start)
    pieces = [(construct.start, construct.end, _php(construct, content, conditions)) for construct in found]
    # Laravel wraps a component's body in an `if`.
    pieces += [
        (tag.end(), tag.end(), b"endif;" if tag[1] else b"if(1):")
        for tag in _COMPONENT_TAG.finditer(masked)
        if not tag[2].endswith(b"/")
    ]
    php, at = [b"<?php "], 0
    for start, end, code in sorted(pieces):
        php += [
            b"\n" * content.count(b"\n", at, start),
            code,
            b"\n" * (content.count(b"\n", start, end) - code.count(b"\n")),
        ]
        at = end
    return b"".join(php), _unclosed(found, content)


def _php(construct: Construct, content: bytes, conditions: Set[str]) -> bytes:
    code = content[construct.code_start : construct.code_end]
    if construct.kind == "echo" or construct.name == "<?=":
        return b"echo(" + code.rstrip().removesuffix(b";") + b"\n"[: b"//" in code] + b");" if code.strip() else b""
    if construct.kind == "php":
        return code + b" ?><?php " if construct.end > construct.code_end else code
    name, arguments = construct.name.lower(), code.strip()
    if name == "empty":
        return b"if(_%s):" % arguments if arguments else b"endforeach; if(1):"
    for prefix, plain in (("", "if"), ("unless", "if"), ("else", "elseif"), ("end", "endif")):
        if construct.name.removeprefix(prefix) in conditions and construct.name.startswith(prefix):
            name = plain
    if name in ("if", "elseif", "unless") and construct.name.lower() == name and not arguments.strip(b"() "):
        return b"if():"
    return _SKELETONS.get(name, b"_%s;" if name in _CALLS and arguments else b"").replace(b"%s", arguments or b"()")


def _unclosed(found: list[Construct], content: bytes) -> int | None:
    opened: list[Construct] = []
    for construct in found:
        name, arguments = construct.name.lower(), content[construct.code_start : construct.code_end]
        if construct.kind == "unclosed":
            return construct.start
        if (
            name in _BLOCKS
            and arguments
            and (name == "component" or not re.match(rb"""\s*\(\s*(['"]).*?\1\s*,""", arguments, re.DOTALL))
        ):
            opened.append(construct)
        elif name in _ENDS and (not opened or name not in _BLOCKS[opened.pop().name.lower()]):
            return construct.start
    return opened[-1].start if opened else None
