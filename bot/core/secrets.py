"""Finding secrets in text, and masking them before that text leaves Smid."""

import re
from collections.abc import Iterable, Iterator
from functools import cache
from typing import Any

MASK = "[secret]"
SECRET_NAME = re.compile(
    r"(?:password|passwd|_pass|wachtwoord|secret|token|(?:api|private|access|app|license|encryption)[_.-]?key|[_.]key"
    r"|\bdsn)$",
    re.IGNORECASE,
)
# The detectors of detect-secrets that know a provider's token by its shape alone.
_DETECTORS = """AWSKeyDetector AzureStorageKeyDetector DiscordBotTokenDetector GitHubTokenDetector GitLabTokenDetector
    MailchimpDetector OpenAIDetector PypiTokenDetector SendGridDetector SlackDetector SquareOAuthDetector StripeDetector
    TelegramBotTokenDetector TwilioKeyDetector""".split()
# What that set lacks: Laravel's own key, and the services that Laravel teams use.
_OTHER_TOKENS = re.compile(
    r"\bbase64:[\w+/]{42,}=|\blive_[A-Za-z0-9]{30}\b|\bwhsec_\w{20,}|\b[sr]k_live_\w{10,}|\bsk-[\w-]{24,}|\bAIza[\w-]{35}"
    r"|\bgithub_pat_\w{30,}|\bgh[pousr]_\w{30,}|\bxox[abprs]-[\w-]{10,}|\beyJ[\w-]{15,}\.eyJ[\w-]{15,}\.[\w-]{15,}"
)
_LONG_WORD = re.compile(r"(?<![\w+/=:.-])[\w+/=:.-]{17,2000}+")
_DIGIT_OR_CAPITALS = re.compile(r"\d|[A-Z]{16}")
_KEY_BLOCK = re.compile(r"-----BEGIN [A-Z0-9 ]{0,30}PRIVATE KEY[A-Z ]{0,10}-----(?:[^-]|-(?!----))*+")
_KEY_LINE = re.compile(r"(?<![^\s])[A-Za-z0-9+/]{64,76}+={0,2}(?=\r?$)", re.MULTILINE)  # of a key that is cut in two
_IN_ADDRESS = re.compile(r"://[^\s/:@'\"]{1,80}:(?![$<{%*:]|pass(?:word)?@|secret@)([^\s/@'\"]{6,200})@")
_ASSIGNED = re.compile(
    r"""(?<!\w)(\w{1,80}+)['"]?\]?[ \t]*+(?:=>|[=:,])[ \t]*+"""
    r"""(?:env\(\s*+['"]\w++['"]\s*+,\s*+)?(['"])([^'"\s]{8,200}+)\2"""
)
# As in a compose file or a shell: `DB_PASSWORD: hunter2`, `DB_PASSWORD=${DB_PASSWORD:-hunter2}`.
_VARIABLE = re.compile(
    r"""(?<![\w$>:{])([A-Z][A-Z0-9_]{2,80}+|[a-z_]{3,80}+(?=: ))(?:=|: ++)(?:\$\{\w++:-)?"""
    r"""(['"]?)([^\s'"`,;(){}]{4,200}+)\2"""
    r"""\}?['"]?(?=[ \t]*+(?:\r?$|[#`]))""",
    re.MULTILINE,
)
_PLACEHOLDER = re.compile(
    r"^[$<{%*\[]|example|changeme|your|x{4}|dummy|fake|test|^(null|true|false|secret|password|root|string)$",
    re.IGNORECASE,
)
_RULE_OR_NAME = re.compile(r"[|$<{*]|^[A-Z_]+$|^[\w-]+(\.[a-z_-]+)+$|^\w+:\w*(,\w+)*$|^(/|https?:)", re.IGNORECASE)

Span = tuple[int, int]


def masked(text: str) -> str:
    """The text with each secret replaced. Its lines keep their numbers."""
    pieces, done = [], 0
    for start, end in sorted([*_tokens(text), *_passwords(text), *_key_lines(text)]):
        if start >= done:
            pieces += [text[done:start], MASK, "\n" * text.count("\n", start, end)]
        done = max(done, end)
    return "".join([*pieces, text[done:]])


def masked_value(name: str, value: str) -> str:
    """The value of a setting with this name, as it may be shown."""
    is_secret = SECRET_NAME.search(name) and _looks_random(value.strip("'\""))
    return MASK if is_secret else masked(value)


def holds_secret(line: str, is_fixture: bool) -> bool:
    """Whether a line of code has a secret.

    Tests and lang files are full of made-up passwords, so in such a fixture only a provider's own token counts.
    """
    return any(_tokens(line)) or (not is_fixture and any(_passwords(line)))


@cache
def _provider_patterns() -> list[re.Pattern[str]]:
    from detect_secrets.core.plugins.util import get_mapping_from_secret_type_to_class

    detectors: Iterable[Any] = get_mapping_from_secret_type_to_class().values()
    return [pattern for detector in detectors if detector.__name__ in _DETECTORS for pattern in detector.denylist]


def _tokens(text: str) -> Iterator[Span]:
    for block in _KEY_BLOCK.finditer(text):
        # Only the key itself goes: the text may be a diff or a reply that goes on after it.
        yield block.start(), block.start() + block[0].index("-----", 5) + 5
        for part in re.compile(r"[A-Za-z0-9+/]{20,}={0,2}").finditer(text, *block.span()):
            yield part.span()
    # The library is slow to load and its patterns are not all linear, so they see only the words that could match.
    for word in _LONG_WORD.finditer(text):
        if _DIGIT_OR_CAPITALS.search(word[0]):
            for pattern in (_OTHER_TOKENS, *_provider_patterns()):
                yield from (found.span() for found in pattern.finditer(text, *word.span()))


def _key_lines(text: str) -> Iterator[Span]:
    for found in _KEY_LINE.finditer(text):
        if _looks_random(found[0].lstrip("/")) and not (found[0].islower() or found[0].isupper()):
            yield found.span()


def _passwords(text: str) -> Iterator[Span]:
    yield from (found.span(1) for found in _IN_ADDRESS.finditer(text))
    for found in _ASSIGNED.finditer(text):
        if SECRET_NAME.search(found[1]) and _looks_random(found[3]):
            yield found.span(3)
    for found in _VARIABLE.finditer(text):
        name, value = found[1], found[3]
        is_literal = name.isupper() and not _PLACEHOLDER.search(value) and not value.startswith("/")
        if SECRET_NAME.search(name) and (is_literal or _looks_random(value)):
            yield found.span(3)


def _looks_random(value: str) -> bool:
    is_mixed = any(map(str.isdigit, value)) and any(map(str.isalpha, value))
    return is_mixed and not (_PLACEHOLDER.search(value) or _RULE_OR_NAME.search(value[:200]))
