"""Screenshots, PDFs and voice notes join the request that they are attached to."""

import re

from bot.core import limits
from bot.core.errors import SmidError
from bot.core.language import tidy
from bot.core.notes import Note, note, start_of
from bot.flows.turn import LaterError, Turn
from bot.gitea.client import Json
from bot.gitea.payloads import Asset
from bot.media.documents import pdf_text, picture_lines
from bot.media.models import MediaError
from bot.media.speech import transcript

LONGEST_TEXT = 8000
_KINDS = {"picture": r"png|jpe?g|gif|webp", "pdf": r"pdf", "voice": r"wav|mp3|m4a|ogg|opus|flac|webm|mp4"}
_POINTS = re.compile(r"(?i)\b(deze|dit|this|diese\w*|screenshot|schermafbeelding|bijlage|attach\w+|anhang)\b")
_ONLY_POINTS = re.compile(
    r"""(?ix)(\W*+\b(zie|lees|bekijk|luister|naar|even|graag|hier|in|de|het|deze|dit|bijlagen?|bijgevoegde?|bestand
    |see|read|listen|to|please|here|the|this|attached|attachments?|file
    |siehe?|lies|bitte|im|den|die|anhang|anlage|anbei|datei|pdf)\b)*\W*"""
)


def _kind(asset: Asset) -> str | None:
    return next((kind for kind, endings in _KINDS.items() if re.search(rf"(?i)\.({endings})$", asset.name)), None)


def attachments_of(turn: Turn) -> list[Asset]:
    event = turn.event
    assets: list[Asset] = []
    if event.comment_id:
        assets = next((found.assets or [] for found in turn.latest_comments if found.id == event.comment_id), [])
    is_the_issue = not event.comment_id and event.kind in ("issue", "assigned", "edited")
    points_at_the_issue = not assets and not event.is_pull and not turn.requests and _POINTS.search(turn.text)
    if is_the_issue or points_at_the_issue:
        assets = turn.remote.issue(event.thread).assets or []
    return list(filter(_kind, assets))


def with_attachments(turn: Turn) -> str:
    """The whole request. "Zie de bijlage" is left out, or it would be searched for as a question about attachments."""
    attached = _attached_text(turn)
    if attached and _ONLY_POINTS.fullmatch(turn.text):
        return attached
    return "\n\n".join(filter(None, [turn.text, attached]))


def _attached_text(turn: Turn) -> str:
    """What was said or written in them. The job keeps that, a screenshot's lines, and what to tell the asker."""
    if "read" not in turn.job.saved:
        assets = attachments_of(turn)
        if not assets:
            return ""
        if turn.job.lane != "media":
            raise LaterError("media")
        read: Json = {"seen": [], "text": ""}
        notes = [_read(turn, asset, read) for asset in assets[: limits.ATTACHMENTS]]
        if left := [asset.name for asset in assets[limits.ATTACHMENTS :]]:
            notes.append(note("attachments_left", limit=limits.ATTACHMENTS, names=left[:10]))
        turn.save(read=read | {"said": "\n\n".join(map(turn.voice().say, notes))})
        raise LaterError("quick")
    return str(turn.job.saved["read"]["text"]).strip()


def _read(turn: Turn, asset: Asset, read: Json) -> Note:
    name, kind = asset.name, _kind(asset)
    try:
        content = (
            turn.remote.download(asset, limits.ATTACHMENT_BYTES) if asset.size <= limits.ATTACHMENT_BYTES else None
        )
        if content is None or len(content) > limits.ATTACHMENT_BYTES:
            raise MediaError(f"It is larger than {limits.ATTACHMENT_BYTES // 1024**2} MB.")
        text = (
            "\n".join(picture_lines(content))
            if kind == "picture"
            else pdf_text(content)
            if kind == "pdf"
            else transcript(content, turn.services.settings.stt_model)
        )
        if not text:
            raise MediaError("It holds no text.")
    except SmidError as error:
        return note("attachment_unread", name=name, cause=str(error))
    if kind == "picture":
        lines = text.split("\n")
        read["seen"] += lines
        return note("attachment_picture", name=name, **start_of(8, lines=lines))
    read["text"] += "\n\n" + tidy(text)[:LONGEST_TEXT]
    return note("attachment_text", name=name, text=text)
