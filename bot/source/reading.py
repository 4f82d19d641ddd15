"""From a file's bytes to its facts."""

from bot.source.catalogs import json_entries
from bot.source.chunks import cover, markdown_chunks, summary
from bot.source.facts import Facts, Lines
from bot.source.php import php_facts
from bot.source.scripts import read_other, read_script
from bot.source.selection import is_ziggy_list, locale_of, looks_handwritten
from bot.source.templates import Template

_FORMATS = {
    **{extension: extension for extension in ("php", "vue", "html", "twig", "js", "ts", "tsx", "py", "go", "md")},
    "jsx": "js",
    "mjs": "js",
    "cjs": "js",
    "mts": "ts",
    "htm": "html",
    "markdown": "md",
}
TEMPLATE_FORMATS = ("blade", "vue", "html", "twig")
SCRIPT_FORMATS = ("js", "ts", "tsx")


def format_of(path: str) -> str:
    """All that a file's facts depend on, besides its bytes."""
    extension = path.rpartition(".")[2].lower()
    if path.endswith(".blade.php") or (extension == "php" and "resources/views/" in path):
        return "blade"
    if is_ziggy_list(path):
        return "generated"
    return f"lang-{extension}" if locale_of(path) else _FORMATS.get(extension, "text")


def read_facts(path: str, content: bytes | None) -> Facts:
    file_format = format_of(path)
    if content is None or file_format == "generated":
        return Facts(skipped=True)
    is_template = file_format in ("blade", "vue", "twig", "tsx")
    if not (file_format.startswith("lang-") or looks_handwritten(content, is_template)):
        return Facts(skipped=True)
    lines = Lines(content)
    try:
        facts = _parse(file_format, content, lines)
    except RecursionError, IndexError, ValueError:
        # Broken or absurdly nested code gives trees of shapes that no valid file has. It stays searchable as text.
        facts = Facts()
    facts.chunks = cover(facts.chunks, lines)
    facts.summary = summary(facts.chunks)
    return facts


def _parse(file_format: str, content: bytes, lines: Lines) -> Facts:
    if file_format in ("php", "lang-php"):
        return php_facts(content, lines, is_catalog=file_format != "php")
    if file_format in TEMPLATE_FORMATS:
        return Template(content, lines, file_format).read()
    facts = Facts()
    if file_format == "lang-json":
        facts.entries = json_entries(content, lines)
    elif file_format in SCRIPT_FORMATS:
        read_script(file_format, content, content, lines, facts)
    elif file_format in ("py", "go"):
        read_other(file_format, content, lines, facts)
    elif file_format == "md":
        facts.chunks = markdown_chunks(content, lines)
    return facts
