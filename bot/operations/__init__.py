"""The typed operations: one module each, with its type and its edit."""

from functools import reduce
from operator import or_

import msgspec

from bot.core.outcomes import StoredOperation
from bot.operations.add_field import AddField as AddField
from bot.operations.base import Operation as Operation
from bot.operations.edit_file import EditFile as EditFile
from bot.operations.extract_text import ExtractText as ExtractText
from bot.operations.remove_file import RemoveFile as RemoveFile
from bot.operations.rename_class import RenameClass as RenameClass
from bot.operations.rename_column import RenameColumn as RenameColumn
from bot.operations.rename_key import RenameKey as RenameKey
from bot.operations.rename_member import RenameMember as RenameMember
from bot.operations.rename_route import RenameRoute as RenameRoute
from bot.operations.rename_variable import RenameVariable as RenameVariable
from bot.operations.rename_view import RenameView as RenameView
from bot.operations.replace_text import ReplaceText as ReplaceText
from bot.operations.rewrite import Rewrite as Rewrite
from bot.operations.set_config import SetConfig as SetConfig
from bot.operations.set_middleware import SetMiddleware as SetMiddleware
from bot.operations.set_rule import SetRule as SetRule
from bot.operations.set_translation import SetTranslation as SetTranslation
from bot.operations.write_file import WriteFile as WriteFile

_ANY_OPERATION = reduce(or_, Operation.__subclasses__())


def stored(operations: list[Operation]) -> list[StoredOperation]:
    return [msgspec.to_builtins(operation, enc_hook=str) for operation in operations]


def restored(operations: list[StoredOperation]) -> list[Operation]:
    return [msgspec.convert(operation, _ANY_OPERATION) for operation in operations]


def merged(before: list[Operation], added: list[Operation]) -> list[Operation]:
    """Both lists, where an added operation takes the place of an earlier one with the same subject."""
    return list({operation.subject: operation for operation in (*before, *added)}.values())
