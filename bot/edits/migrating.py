"""Writing a new migration."""

import re
from datetime import UTC, datetime, timedelta

from bot.code.migrations import is_migration
from bot.code.model import CodeModel
from bot.core.notes import note
from bot.edits.workspace import Workspace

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
    """It is dated `day`, or later if that is needed to make it the last one."""
    earlier = model.schema.migrations[-1:]
    last = "".join(earlier).rpartition("/")[2]
    moment = datetime.fromisoformat(day)
    if re.match(r"20\d\d_(0[1-9]|1[0-2])_[0-3]\d_\d{6}", last) and last >= f"{moment:{_STAMP}}":
        moment = datetime(int(last[:4]), int(last[5:7]), 1) + timedelta(days=int(last[8:10]))
    is_strict = any(b"strict_types=1" in model.content_of(path) for path in earlier)
    code = _MIGRATION.format(strict="\ndeclare(strict_types=1);\n" if is_strict else "", table=table, up=up, down=down)
    # Beside the migration that made the table: a tenant's tables, for one, have a folder of their own.
    made_in = model.schema.tables[table].place.path
    folder = made_in.rpartition("/")[0] if is_migration(made_in) else f"{model.classes.root}database/migrations"
    workspace.write(f"{folder}/{moment:{_STAMP}}_{name}.php", code.encode(), note("reason_migration", table=table))
