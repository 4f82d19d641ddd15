"""From a file's bytes to its declarations."""

import re
from pathlib import Path

import msgspec
from tree_sitter import Node as Syntax

from bot.php.code_reader import CodeReader, better_of
from bot.php.declarations import ANY_NUMBER, ClassInfo, Member, Unit
from bot.php.nodes import Node
from bot.php.types import UNKNOWN, Type
from bot.source.deriving import Derivation, code_version
from bot.source.facts import Lines
from bot.source.grammars import parse, parts
from bot.source.php_syntax import NAMES, PhpFile
from bot.source.reading import format_of
from bot.source.templates import Template

_TAG = re.compile(r"@(?:phpstan-|psalm-)?([a-z-]+)[ \t]+([^\n]*)")
_TYPE_AND_VARIABLE = re.compile(r"([^$]*)\$(\w+)")
_METHOD = re.compile(r"(static )?(.*?)(\w+)\s?\(")
_BLADE_IMPORT = re.compile(rb"""@use\s*\(\s*['"]?([\w\\]+)['"]?(?:\s*,\s*['"](\w+))?""")
_pack = msgspec.msgpack.encode


def read_unit(path: str, content: bytes | None) -> Unit:
    if content is None:
        return Unit(is_broken=True)
    try:
        if format_of(path) == "blade":
            root = parse("php_only", bytes(Template(content, Lines(content), "blade").php.code))
        else:
            root = parse("php", content)
        php = PhpFile(root, content)
        for name, alias in _BLADE_IMPORT.findall(content) if b"@use" in content else ():
            php.add_import(name.decode().replace("\\\\", "\\").lstrip("\\"), alias.decode())
        return _Reader(php).read(root)
    except RecursionError, IndexError, ValueError:  # broken code gives trees of shapes that no valid file has
        return Unit(is_broken=True)


UNIT = Derivation("unit", Unit, read_unit, code_version(*Path(__file__).parent.glob("*.py")))


class _Reader:
    def __init__(self, php: PhpFile) -> None:
        self._php, self._unit = php, Unit(php.namespace)
        self._code = CodeReader(php, self._declare)
        self._lines = self._code.lines

    def read(self, root: Syntax) -> Unit:
        unit = self._unit
        statements = [node for node in self._code.children(root) if not node.name.startswith("namespace_use")]
        unit.code = _pack(Node("block", "", statements, 0, root.end_byte, 1))
        unit.imports = [
            Node("import", name, [], *syntax.byte_range, self._lines.at(syntax.start_byte), syntax.start_byte)
            for name, syntax in self._php.imported
        ]
        unit.is_broken = root.has_error or self._code.is_too_deep
        return unit

    def _declare(self, syntax: Syntax) -> str:
        if syntax.type == "function_definition":
            self._unit.functions.append(self._function(syntax))
            return "function"
        is_anonymous = syntax.type == "anonymous_class"
        name = f"@{syntax.start_byte}" if is_anonymous else self._php.declared_name(syntax)
        is_abstract = any(child.type == "abstract_modifier" for child in syntax.named_children)
        kind = "abstract" if is_abstract else "class" if is_anonymous else syntax.type.removesuffix("_declaration")
        info = ClassInfo(name, kind, attributes=self._attributes(syntax))
        info.line, info.last_line, info.name_start = self._position(syntax)
        self._read_docblock(info, self._tags(syntax))
        named = self._read_members(info, parts(syntax.child_by_field_name("body")))
        for clause in (
            child for child in syntax.named_children if child.type in ("base_clause", "class_interface_clause")
        ):
            bases = [self._code.class_or_code(base) for base in parts(clause)]
            info.parents += [base.name for base in bases]
            named += bases
        if kind == "enum":
            info.parents.append("BackedEnum")
        info.code = _pack(Node("block", "", named, syntax.start_byte, syntax.end_byte, info.line))
        self._unit.classes.append(info)
        return name

    def _read_members(self, info: ClassInfo, members: list[Syntax]) -> list[Node]:
        """Add the members to the class, and give the classes that its traits and its properties' types name."""
        named: list[Node] = []
        for member in members:
            if member.type == "method_declaration":
                self._read_method(info, member)
            elif member.type == "use_declaration":
                traits = [self._code.class_or_code(one) for one in parts(member) if one.type in NAMES]
                info.parents += [trait.name for trait in traits]
                named += traits
                for alias in re.findall(r"\bas\s+(?:(?:public|protected|private)\s+)?(\w+)", self._php.text(member)):
                    info.methods[alias.lower()] = Member(alias, is_documented_only=True)
            elif member.type == "enum_case":
                case = self._value(member, Type("self"))
                info.constants[case.name] = case
            else:
                named += self._code.classes_in(member.child_by_field_name("type"))
                self._read_values(info, member)
        return named

    def _read_values(self, info: ClassInfo, declaration: Syntax) -> None:
        documented = next((self._code.type_of(text) for tag, text in self._tags(declaration) if tag == "var"), UNKNOWN)
        declared = better_of(self._code.type_of(self._php.field(declaration, "type")), documented)
        for element in parts(declaration):
            if element.type in ("property_element", "const_element"):
                member = self._value(element, declared)
                member.attributes = self._attributes(declaration)
                (info.constants if element.type == "const_element" else info.properties)[member.name] = member

    def _value(self, element: Syntax, declared: Type) -> Member:
        name, *values = [part for part in parts(element) if part.type != "attribute_list"]
        written = self._php.text(name)
        member = Member(written.lstrip("$"), declared, code=_pack(self._code.code(values[0])) if values else b"")
        member.line, member.last_line = self._lines.at(name.start_byte), self._lines.at(element.end_byte - 1)
        member.name_start = name.start_byte + written.startswith("$")
        return member

    def _read_method(self, info: ClassInfo, syntax: Syntax) -> None:
        method = self._function(syntax)
        info.methods[method.name.lower()] = method
        documented = self._documented_parameters(self._tags(syntax)) if method.name == "__construct" else {}
        for parameter in parts(syntax.child_by_field_name("parameters")):
            if parameter.type == "property_promotion_parameter":
                name = self._php.field(parameter, "name").lstrip("&$")
                declared = better_of(
                    self._code.type_of(self._php.field(parameter, "type")), documented.get(name, UNKNOWN)
                )
                line, last_line, name_start = self._position(parameter)
                info.properties[name] = Member(
                    name, declared, line=line, last_line=last_line, name_start=name_start + 1
                )
        for assigned in re.findall(r"\$this->(\w+)\s*(?:\[[^\]\n]*\]\s*)*(?:\?\?)?=(?![=>])", self._php.text(syntax)):
            info.properties.setdefault(assigned, Member(assigned, line=method.line, is_documented_only=True))

    def _function(self, syntax: Syntax) -> Member:
        tags = self._tags(syntax)
        documented = next((self._code.type_of(text) for tag, text in reversed(tags) if tag == "return"), UNKNOWN)
        declared = self._code.type_of(self._php.field(syntax, "return_type"))
        member = Member(self._php.field(syntax, "name"), better_of(declared, documented))
        parameters = parts(syntax.child_by_field_name("parameters"))
        required = [
            at
            for at, parameter in enumerate(parameters, 1)
            if parameter.type != "variadic_parameter" and not parameter.child_by_field_name("default_value")
        ]
        takes_any = any(one.type == "variadic_parameter" for one in parameters) or b"func_get_arg" in (
            syntax.text or b""
        )
        member.fewest, member.most = max(required, default=0), ANY_NUMBER if takes_any else len(parameters)
        member.by_reference = [
            at for at, one in enumerate(parameters) if re.search(rb"&\s*(\.\.\.)?\$", one.text or b"")
        ]
        member.line, member.last_line, member.name_start = self._position(syntax)
        member.is_static = any(child.type == "static_modifier" for child in syntax.named_children)
        member.attributes = self._attributes(syntax)
        member.code = _pack(self._code.function(syntax, self._documented_parameters(tags)))
        return member

    def _documented_parameters(self, tags: list[tuple[str, str]]) -> dict[str, Type]:
        found = (_TYPE_AND_VARIABLE.match(text) for tag, text in tags if tag == "param")
        return {one[2]: self._code.type_of(one[1]) for one in found if one}

    def _read_docblock(self, info: ClassInfo, tags: list[tuple[str, str]]) -> None:
        for tag, text in tags:
            if tag.startswith("property") and (found := _TYPE_AND_VARIABLE.match(text)):
                type_ = self._code.type_of(found[1])
                info.properties[found[2]] = Member(found[2], type_, line=info.line, is_documented_only=True)
            elif tag == "method" and (found := _METHOD.match(text)):
                type_ = self._code.type_of(found[2] or ("static" if found[1] else ""))
                info.methods[found[3].lower()] = Member(found[3], type_, line=info.line, is_documented_only=True)
            elif tag == "mixin":
                info.mixins.append(self._code.type_of(text).name)

    def _tags(self, syntax: Syntax) -> list[tuple[str, str]]:
        comment = syntax.prev_named_sibling
        tags = _TAG.findall(self._php.text(comment)) if comment and comment.type == "comment" else []
        declaring = ("template", "template-covariant", "type", "import-type")
        self._code.templates.update(text.split()[0] for tag, text in tags if tag in declaring and text.strip())
        return tags

    def _attributes(self, syntax: Syntax) -> list[Node]:
        found = []
        for attribute in (one for group in parts(syntax.child_by_field_name("attributes")) for one in parts(group)):
            inner = [self._code.class_or_code(parts(attribute)[0]), *self._code.arguments(attribute)]
            found.append(Node("new", "", inner, *attribute.byte_range, self._lines.at(attribute.start_byte)))
        return found

    def _position(self, syntax: Syntax) -> tuple[int, int, int]:
        """The line of its name, its last line, and where its name starts."""
        start = (syntax.child_by_field_name("name") or syntax).start_byte
        return self._lines.at(start), self._lines.at(syntax.end_byte - 1), start
