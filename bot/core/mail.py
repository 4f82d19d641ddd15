"""What Gitea leaves of a signature and of earlier messages when someone replies by e-mail.

Gitea cuts quoted history and standard signatures. It keeps a typed sign-off with a job title, and can miss the unquoted
history that Outlook puts under a header.
"""

import re

LONGEST_SIGNATURE = 12  # lines
_SENDER = re.compile(r"\*{0,2}(Van|From|Von):")
_GITEA_SUBJECT = re.compile(r"\*{0,2}(Onderwerp|Subject|Betreff):.{0,20}\[[\w.-]{1,100}/[\w.-]{1,100}\]")
_WROTE = re.compile(r"(Op|On|Am) .{0,60}\d:\d\d.{0,200}\b(schreef|geschreven|wrote|schrieb)\b.{0,200}:")
_ORIGINAL = re.compile(r"-{3,20} ?(Original Message|Oorspronkelijk bericht|Ursprüngliche Nachricht) ?-{3,20}", re.I)
_DEVICE = re.compile(r"(Sent from|Get Outlook|Verzonden van(af|uit)|Verstuurd vanaf|Von meinem|Gesendet von) .{0,60}")
_SIGN_OFF = re.compile(
    r"--|((met )?(vriendelijke|hartelijke) )?groet(en|jes)?|mvg|gr|((kind|best|warm) )?regards|sincerely"
    r"|(mit freundlichen|viele|beste|freundliche) grü(ß|ss)en?|mfg",
    re.IGNORECASE,
)
# Under a sign-off, any of these is a postscript and no job title.
_POSTSCRIPT = re.compile(
    r"[?\"“„`]|(?<![\w.])@\w|\b(p\.?s|nb|wacht\w*|eerst|niet|pas|morgen|mits|tenzij|nadat|zodra|maar|als|wait|first|not"
    r"|don't|after|once|unless|tomorrow|but|if|only|warte\w*|erst|nicht|nach|aber|wenn|stop)\b(?![.@]\w)",
    re.IGNORECASE,
)
_DISCLAIMER = re.compile(r"\b(vertrouwelijk|geadresseerde|confidential|intended recipient|vertraulich)", re.IGNORECASE)


def without_mail_trimmings(text: str) -> str:
    """The text up to its signature or to the history under it."""
    lines = text.split("\n")
    end = next((at for at in range(1, len(lines)) if _opens_history(lines[at : at + 6])), len(lines))
    filled = [at for at in range(end) if lines[at].strip(" _")]
    for at in filled[1:][-LONGEST_SIGNATURE:]:
        line = lines[at].strip(" ,.!")
        is_signature = _SIGN_OFF.fullmatch(line) or _DEVICE.fullmatch(line)
        below = (later for later in lines[at + 1 : end] if not _DISCLAIMER.search(later))
        if is_signature and not any(map(_POSTSCRIPT.search, below)):
            return "\n".join(lines[:at])
    return text if end == len(lines) else "\n".join(lines[:end]).rstrip("_ \n")


def _opens_history(lines: list[str]) -> bool:
    first = lines[0].strip()
    if _SENDER.match(first):
        return any(map(_GITEA_SUBJECT.match, lines))
    is_quoted = any(line.startswith(">") for line in lines[1:3])  # then the writer may answer below it
    return bool(_ORIGINAL.fullmatch(first) or (_WROTE.fullmatch(first) and not is_quoted))
