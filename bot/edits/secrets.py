"""Recognising a secret in a line of code."""

import re

_TOKENS = re.compile(
    r"-----BEGIN [A-Z ]*PRIVATE KEY|\b(?:AKIA|ASIA)[0-9A-Z]{16}\b|\bgh[pousr]_\w{30,}|\bgithub_pat_\w{30,}"
    r"|\bglpat-[\w-]{20,}|\bxox[abprs]-[\w-]{10,}"
    r"|\b[sr]k_live_\w{10,}|\bwhsec_\w{20,}|\bsk-[\w-]{24,}|\bAIza[\w-]{35}|\bSG\.[\w-]{16,}\.[\w-]{16,}|\bbase64:[\w+/]{42,}=|\blive_[A-Za-z0-9]{30}\b"
    r"|\beyJ[\w-]{15,}\.eyJ[\w-]{15,}\.[\w-]{15,}|hooks\.slack\.com/services/T\w+/B\w+/\w{20,}"
)
_IN_ADDRESS = re.compile(r"://[^\s/:@'\"]{1,80}:(?![$<{%*:]|pass(?:word)?@|secret@)[^\s/@'\"]{6,200}@")
SECRET_NAME = re.compile(
    r"(?:password|passwd|wachtwoord|secret|token|(?:api|private|access|app|license|encryption)[_.-]?key|[_.]key|\bdsn)$",
    re.IGNORECASE,
)
_ASSIGNED = re.compile(
    r"""(\w{1,80})['"]?\]?\s*(?:=>|[=:,])\s*(?:env\(\s*['"]\w+['"]\s*,\s*)?(['"])([^'"\s]{8,200})\2"""
)
_HARMLESS = re.compile(
    r"[|$<{*]|^[A-Z_]+$|^[\w-]+(\.[a-z_-]+)+$|^\w+:\w*(,\w+)*$|^(/|https?:)|example|changeme|your|x{4}|dummy|fake|test",
    re.IGNORECASE,
)


def holds_secret(line: str, is_fixture: bool) -> bool:
    """Tests and lang files are full of made-up passwords, so there only a provider's own token format counts."""
    line = line[:2000]
    if _TOKENS.search(line):
        return True
    if is_fixture:
        return False
    values = (value for name, _, value in _ASSIGNED.findall(line) if SECRET_NAME.search(name))
    return bool(_IN_ADDRESS.search(line)) or any(
        re.search(r"\d", value) and re.search(r"[A-Za-z]", value) and not _HARMLESS.search(value) for value in values
    )
