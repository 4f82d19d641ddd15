"""Rule edits against Laravel's own Validator: a value at the new limit must pass, and one past it must fail.

python -m benchmarks.validator

It needs Debian's php-laravel-framework and php-cli.
"""

import itertools
import json
import subprocess
import tempfile
from pathlib import Path

from benchmarks.measuring import opened
from bot.core.comments import Command
from bot.core.language import detect_language
from bot.core.outcomes import Draft
from bot.dialogue.workshop import Workshop
from config.settings import Settings
from tests.support.forge import new_clone

PATH = "app/Http/Requests/OrderRequest.php"
REQUEST = "<?php class OrderRequest {{ function rules() {{ return [\n'{field}' => {rules},\n]; }} }}"
JUDGE = """
require 'Illuminate/autoload.php';
[$source, $field, $values] = json_decode(stream_get_contents(STDIN), true);
eval(substr($source, 5));
$factory = new Illuminate\\Validation\\Factory(
    new Illuminate\\Translation\\Translator(new Illuminate\\Translation\\ArrayLoader(), 'en'));
echo json_encode(array_map(function ($value) use ($factory, $field) {
    if (isset($value['kilobytes']))
        $value = Illuminate\\Http\\UploadedFile::fake()->create('a.pdf', $value['kilobytes']);
    return $factory->make($value === 'absent' ? [] : [$field => $value], (new OrderRequest())->rules())->passes();
}, $values));
"""
TEXTS = (
    "required|string",
    "nullable|string|max:80",
    "sometimes|string|min:2|max:80",
    "required|between:2,80",
    "required",
)
NUMBERS = ("required|integer", "numeric|min:1|max:10", "required", "integer|between:1,10")
# The field, the rules that it may have now, the request, and the values that must pass and fail.
DEMANDS = [
    ("title", TEXTS, "The title may be at most 120 characters", ["x" * 120], ["x" * 121]),
    ("title", TEXTS, "De title moet minimaal 10 tekens zijn", ["x" * 10], ["x" * 9]),
    ("title", TEXTS, "The title must be shorter than 50 characters", ["x" * 49], ["x" * 50]),
    ("title", TEXTS, "The title must be between 5 and 20 characters", ["x" * 5, "x" * 20], ["x" * 4, "x" * 21]),
    ("title", TEXTS, "The title must be exactly 8 characters", ["x" * 8], ["x" * 7, "x" * 9]),
    ("title", TEXTS, "Make the title required", ["xxx"], ["absent", None]),
    ("title", TEXTS, "Make the title optional", ["absent", None], []),
    ("quantity", NUMBERS, "The quantity may be at most 50", ["50"], ["51"]),
    ("quantity", NUMBERS, "The quantity must be more than 2", ["3"], ["2"]),
    ("age", ("required", "required|string", "integer"), "The age must be at least 18", ["18"], ["17"]),
    (
        "pin",
        ("required|integer", "numeric", "string"),
        "The pin must be exactly 5 digits",
        ["12345"],
        ["1234", "123456"],
    ),
    ("tags", ("array", "array|max:3"), "Allow at most 5 tags", [list("abcde")], [list("abcdef")]),
    ("scan", ("file", "file|max:1024"), "The scan may be up to 5 MB", [{"kilobytes": 5120}], [{"kilobytes": 5121}]),
    ("terms", ("accepted",), "Make terms optional", ["absent"], []),
]


def verdict(folder, field, rules, text, passing, failing):
    clone = new_clone(folder / "clone", {PATH: REQUEST.format(field=field, rules=rules), "artisan": ""}, like=None)
    _, codebase = opened(clone, folder / "data", rag_emb_weight=0)
    outcome = Workshop(codebase, detect_language(text), Settings()).respond(text, Command.FIX)
    if not isinstance(outcome, Draft):
        return "no diff"
    source = outcome.changes[0].after.decode()
    given = json.dumps([source, field, passing + failing])
    judged = subprocess.run(["/usr/bin/php", "-r", JUDGE], input=given, capture_output=True, text=True, check=True)
    is_right = json.loads(judged.stdout) == [True] * len(passing) + [False] * len(failing)
    return "right" if is_right else f"WRONG: {source.splitlines()[1]}"


def main():
    verdicts = []
    for field, present, text, passing, failing in DEMANDS:
        for rules, is_list in itertools.product(present, (False, True)):
            written = repr(rules.split("|") if is_list else rules)
            with tempfile.TemporaryDirectory() as folder:
                verdicts.append(verdict(Path(folder), field, written, text, passing, failing))
            if verdicts[-1] != "right":
                print(f"{text} on {written}: {verdicts[-1]}")
    right, without = verdicts.count("right"), verdicts.count("no diff")
    print(f"{len(verdicts)} edits: {right} right, {without} no diff, {len(verdicts) - right - without} wrong")


if __name__ == "__main__":
    main()
