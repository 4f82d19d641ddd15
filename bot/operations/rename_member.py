"""Renaming a method, property or constant, with every use."""

import re
from collections import defaultdict
from collections.abc import Hashable

from bot.code.classes import Found, MemberKind
from bot.code.model import CodeModel
from bot.code.uses import is_only_meaning, spellings_of, uses_of_member, versions_of
from bot.core.notes import CannotError, Place, note
from bot.edits.loose_names import Splices
from bot.edits.names import check_identifier, finish_rename, in_quotes, is_used_as_a_label
from bot.edits.workspace import Splice, Workspace
from bot.operations.base import Operation


class RenameMember(Operation, frozen=True):
    """Give a member of a class another name, and so those that it overrides or that override it."""

    path: str
    kind: MemberKind
    old: str
    new: str

    @property
    def subject(self) -> Hashable:
        return self.kind, self.path, self.old

    def apply(self, workspace: Workspace) -> None:
        model = workspace.codebase.code_for(self.path)
        member = next(
            (one for one in model.classes.declaring(self.kind, self.old) if one.owner.path == self.path), None
        )
        if member is None:
            raise CannotError(note("member_unknown", name=self.old, place=Place(self.path)))
        family = versions_of(model, member, self.kind)
        taken = (model.classes.member(one.owner.name, self.kind, self.new) for one in family)
        check_identifier(self.new, any(one and one.member.name == self.new for one in taken))
        spellings = self._spellings(model, member, family)
        splices: Splices = defaultdict(list)
        for one in family:
            self._respell(model, splices, one.owner.path, one.member.name_start, {self.old: self.new})
        uses = uses_of_member(model, member, self.kind)
        for use in uses.sure:
            self._respell(model, splices, use.path, use.node.name_start, spellings)
        self._follow_routes(model, member, splices)
        self._follow_parameter(model, member, splices)
        if is_only_meaning(model, member, self.kind, self.old):
            self._follow_strings(workspace, splices)
        doubtful = [use.place for use in uses.doubtful]
        finish_rename(workspace, self.old, self.new, splices, doubtful, in_quotes(self.old))

    def _spellings(self, model: CodeModel, member: Found, family: list[Found]) -> dict[str, str]:
        """Each way in which code writes the member, with what that becomes."""
        ancestors = (known for one in family for known in model.classes.lineage(one.owner.name).known)
        key = self.old.lower() if self.kind == "methods" else self.old
        renamed = Found(
            member.owner, type(member.member)(self.new, member.member.type, attributes=member.member.attributes)
        )
        old, new = spellings_of(member, self.kind), spellings_of(renamed, self.kind)
        is_inherited = any(not known.path and key in getattr(known.info, self.kind) for known in ancestors)
        if (
            is_inherited
            or len(old) > len(new)
            or self.old.startswith("__")
            or self.old in ("handle", "render", "rules")
        ):
            raise CannotError(note("member_by_convention", name=self.old))
        return dict(zip(old, new, strict=False))

    @staticmethod
    def _respell(model: CodeModel, splices: Splices, path: str, start: int, spellings: dict[str, str]) -> None:
        """The name stands at `start`, or just after it in a string such as 'author.profile'."""
        names = b"|".join(name.encode() for name in spellings)
        if found := re.compile(rb"(?i)(?<!\w)(?:%s)\b" % names).search(model.content_of(path), start, start + 200):
            new = next(new for old, new in spellings.items() if old.lower().encode() == found[0].lower())
            splices[path].append(Splice(*found.span(), new.encode()))

    def _follow_parameter(self, model: CodeModel, member: Found, splices: Splices) -> None:
        """A property that the constructor declares is a parameter too."""
        constructor = member.owner.info.methods.get("__construct")
        code = model.classes.code_of(constructor) if constructor else None
        if code and self.kind == "properties" and code.start <= member.member.name_start < code.end:
            if is_used_as_a_label(model, self.old):
                raise CannotError(note("member_by_convention", name=self.old))
            for node in (node for node in code.walk() if node.kind == "variable" and node.name == self.old):
                splices[self.path].append(Splice(node.start + 1, node.end, self.new.encode()))

    def _follow_routes(self, model: CodeModel, member: Found, splices: Splices) -> None:
        for route, _ in model.graph.routes_by_file.get(self.path, ()) if self.kind == "methods" else ():
            if route.action.endswith(f"@{member.member.name}"):
                if route.resource_method:
                    raise CannotError(note("member_by_convention", name=self.old))
                written = re.compile(rb"""(?<=['"@])%s(?=['"]\s*[\])])""" % self.old.encode())
                found = written.search(model.content_of(route.path), route.declaration.start, route.declaration.end)
                if found:
                    splices[route.path].append(Splice(*found.span(), self.new.encode()))

    def _follow_strings(self, workspace: Workspace, splices: Splices) -> None:
        """Nothing else has this name, so it is also meant in a mock, a docblock or a `wire:click`."""
        snapshot = workspace.codebase.snapshot
        before = rb"""(?:->|::\$?|\$wire\.|wire:[\w.]+=["']|(?:[rR]eceive|method|call|expects|allows)\(['"])"""
        for path in snapshot.files_holding(self.old):
            if path.endswith(".php"):
                found = re.finditer(rb"%s(%s)\b" % (before, self.old.encode()), snapshot.read(path) or b"")
                splices[path] += [Splice(*one.span(1), self.new.encode()) for one in found]
