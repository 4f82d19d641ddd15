"""Writing a new migration."""

import re
from datetime import UTC, datetime, timedelta

import inflection

from bot.code.migrations import is_migration
from bot.code.model import CodeModel
from bot.core.notes import note
from bot.edits.workspace import Workspace
from bot.retrieval.words import plain_words

SHORTEST_USUAL_COLUMN = 20  # below it, the schema is not worth reading
LONGEST_VARCHAR = 16000  # what MySQL takes in utf8mb4
_STAMP = "%Y_%m_%d_%H%M%S"
_MIGRATION = """<?php
{strict}
use Illuminate\\Database\\Migrations\\Migration;
use Illuminate\\Database\\Schema\\Blueprint;
use Illuminate\\Support\\Facades\\Schema;

return new class extends Migration
{{
    public function up(): void
    {{
        Schema::table('{table}', function (Blueprint $table) {{
            $table->{up};
        }});
    }}

    public function down(): void
    {{
        Schema::table('{table}', function (Blueprint $table) {{
            $table->{down};
        }});
    }}
}};
"""


def today() -> str:
    """What an operation stores, so that its migration has the same name whenever it is carried out."""
    return datetime.now(UTC).date().isoformat()


def write_migration(
    workspace: Workspace, model: CodeModel, day: str, name: str, table: str, up: str, down: str
) -> None:
    """It is dated `day`. Where that is empty or would not make it the last one, it is dated a day after the last."""
    earlier = model.schema.migrations[-1:]
    last = "".join(earlier).rpartition("/")[2]
    moment = datetime.fromisoformat(day) if day else datetime(2000, 1, 1)
    if re.match(r"20\d\d_(0[1-9]|1[0-2])_[0-3]\d_\d{6}", last) and last >= f"{moment:{_STAMP}}":
        moment = datetime(int(last[:4]), int(last[5:7]), 1) + timedelta(days=int(last[8:10]))
    is_strict = any(b"strict_types=1" in model.content_of(path) for path in earlier)
    code = _MIGRATION.format(strict="\ndeclare(strict_types=1);\n" if is_strict else "", table=table, up=up, down=down)
    # Beside the migration that made the table: a tenant's tables, for one, have a folder of their own.
    made_in = model.schema.tables[table].place.path
    folder = made_in.rpartition("/")[0] if is_migration(made_in) else f"{model.classes.root}database/migrations"
    workspace.write(f"{folder}/{moment:{_STAMP}}_{name}.php", code.encode(), note("reason_migration", table=table))


def widen_column(workspace: Workspace, path: str, field: str, length: int) -> None:
    """Give the column that a rule in this file guards room for `length` characters, if it has less."""
    if length <= SHORTEST_USUAL_COLUMN:
        return
    model = workspace.base.code_for(path)
    words = "_".join(map(inflection.singularize, plain_words(path.rpartition("/")[2])))
    named = [name for name in model.schema.tables_with(field) if f"_{inflection.singularize(name)}_" in f"_{words}_"]
    table = max(named, key=len, default="")
    column = model.schema.column(table, field)
    if not (column and column.step and 0 < column.length < length <= LONGEST_VARCHAR):
        return
    # Since Laravel 11, `change()` drops each modifier that is not repeated.
    modifiers = [call for call in column.step.calls if call.name in ("nullable", "default", "comment", "collation")]
    kept = "".join(f"->{model.source_of(column.place.path, call, from_name=True)}" for call in modifiers)
    up, down = (f"string('{field}', {size}){kept}->change()" for size in (length, column.length))
    write_migration(workspace, model, "", f"widen_{field}_in_{table}_table", table, up, down)
