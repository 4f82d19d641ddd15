"""Whatever the new text, it is read back as that text, by PHP itself where PHP reads it."""

import html
import json
import subprocess

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from bot.core.changes import patch
from bot.core.notes import CannotError
from bot.edits.syntax import syntax_fault
from bot.operations import RenameRoute, RenameView, ReplaceText, SetTranslation
from bot.operations.drafting import perform
from bot.source.blade_syntax import constructs
from bot.source.reading import read_facts
from tests.support.forge import git

TRICKY = [
    "'",
    '"',
    "\\",
    "$x",
    "{$x}",
    "{{",
    "}}",
    "{!!",
    "@if",
    "<?php",
    "?>",
    "<b>",
    "</script>",
    "&amp;",
    ")",
    "(",
    "`",
    "${x}",
    "\n",
    "é",
    "😀",
    "\\n",
    " ",
    "a",
]
TEXTS = st.lists(st.sampled_from(TRICKY) | st.characters(exclude_categories=["C"]), min_size=1, max_size=6).map(
    lambda parts: "x" + "".join(parts) + "x"
)
FILES = {
    "lang/nl/a.php": "<?php return ['enkel' => 'Voor\\\\ Oud na', 'dubbel' => \"Voor \\t Oud na\"];",
    "lang/nl.json": '{"zin": "Voor Oud na"}',
    "resources/views/tekst.blade.php": '<p title="Oud">Oud</p>',
    "resources/views/code.blade.php": "@section('titel', 'Oud woord')",
    "resources/js/a.js": "alert('Oud woord'); alert(`Oud woord`)",
}


@pytest.fixture(scope="module")
def codebase(open_app):
    return open_app(FILES)


def after(codebase, *operations):
    changes = perform(codebase, list(operations)).changes
    git(codebase.snapshot.repository.folder.parent, "apply", "--check", input=patch(changes).encode())
    for change in changes:
        assert syntax_fault(change.path, change.after) is None
    return changes[0].after


def php_value(code):
    script = 'echo json_encode(eval("?>" . stream_get_contents(STDIN)));'
    return json.loads(subprocess.run(["php", "-n", "-r", script], input=code, capture_output=True, check=True).stdout)


@given(TEXTS)
@settings(max_examples=40)
def test_php_reads_back_the_text(codebase, new):
    replacements = [ReplaceText("Oud", new, "lang/nl/a.php", key) for key in ("a.enkel", "a.dubbel")]
    content = after(codebase, *replacements, SetTranslation("a.nieuw.diep", "nl", new))
    assert php_value(content) == {"enkel": f"Voor\\ {new} na", "dubbel": f"Voor \t {new} na", "nieuw": {"diep": new}}


@given(TEXTS)
def test_json_reads_back_the_text(codebase, new):
    content = after(codebase, ReplaceText("Oud", new, "lang/nl.json", "zin"), SetTranslation("Nog een zin", "nl", new))
    assert json.loads(content) == {"zin": f"Voor {new} na", "Nog een zin": new}


@given(TEXTS)
@example("café@if x")
def test_text_in_blade_never_becomes_code(codebase, new):
    content = after(codebase, ReplaceText("Oud", new, "resources/views/tekst.blade.php"))
    title, _, body = content.decode().removeprefix('<p title="').removesuffix("</p>").partition('">')
    assert html.unescape(title) == html.unescape(body) == new
    assert not list(constructs(content))
    assert "<" not in body and '"' not in title


@given(TEXTS)
@example("x:)x")
@example("café@if x")
@example("x{{ $geheim }}x")
@settings(max_examples=40)
def test_a_directives_argument_stays_one_string(codebase, new):
    content = after(codebase, ReplaceText("Oud woord", new, "resources/views/code.blade.php"))
    argument = content.removeprefix(b"@section('titel', ").removesuffix(b")")
    assert php_value(b"<?php return " + argument + b";") == new
    assert b"{{" not in argument and b"?>" not in argument and argument.count(b"(") == argument.count(b")")


@given(TEXTS)
def test_scripts_read_back_the_text(codebase, new):
    assert [
        text.value
        for text in read_facts("a.js", after(codebase, ReplaceText("Oud woord", new, "resources/js/a.js"))).texts
    ] == [new, new]


@given(
    st.from_regex(r"[a-z]{1,5}(\.[a-z][a-z_-]{0,4}){1,2}", fullmatch=True),
    st.sampled_from(
        [(RenameRoute, "meldingen.sluiten"), (RenameView, "meldingen.velden"), (RenameView, "layouts.app")]
    ),
)
@settings(max_examples=25)
def test_renaming_there_and_back_restores_every_byte(codebase, name, subject):
    rename, old = subject
    assert len(perform(codebase, [rename(old, name)]).changes) > 1
    assert perform(codebase, [rename(old, name), rename(name, old)]).changes == []


def test_what_cannot_be_written_safely_is_not_written(open_app):
    codebase = open_app({"resources/views/a.blade.php": '<x-knop label="Oud woord" />'})
    with pytest.raises(CannotError):
        perform(codebase, [ReplaceText("Oud woord", "{{ $geheim }}", "resources/views/a.blade.php")])
