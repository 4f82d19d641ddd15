"""A left-over `dd($user)`, `dump()` or `$query->dd()`."""

import re
from collections.abc import Iterator

from bot.core.notes import note
from bot.operations import EditFile
from bot.reviews.comparison import Comparison, Side
from bot.reviews.remarks import Remark, line_at

_CHAINED = ("dd", "dump", "ddRawSql", "dumpRawSql")


def remarks(comparison: Comparison) -> Iterator[Remark]:
    return comparison.brought(_left_over)


def _left_over(side: Side) -> Iterator[Remark]:
    for path, lines in side.lines.items():
        for ref in side.codebase.snapshot.facts(path).refs:
            if ref.kind == "debug" and ref.line in lines:
                is_alone = re.fullmatch(rf"\s*{re.escape(ref.name)}\(.*\);?\s*", lines[ref.line])
                mend = (EditFile(path, lines[ref.line], ""),) if is_alone else ()
                yield Remark(line_at(path, ref.line), note("finding_debug", name=f"{ref.name}()"), mend=mend)
    for model, analysis in side.functions:
        for node in analysis.code.walk():
            place = line_at(analysis.path, node.line)
            is_chained = node.kind == "method" and node.name in _CHAINED and not node.arguments and side.has(place)
            if is_chained and (node.name != "dump" or model.members.model_behind(analysis.type_of(node.receiver))):
                yield Remark(place, note("finding_debug", name=f"->{node.name}()"))
