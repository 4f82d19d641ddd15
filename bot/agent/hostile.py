"""Text on its way to the model. This lowers the odds of a hijack; safety rests on what the tools cannot do."""

import re

from bot.core.secrets import holds_secret

SET_ASIDE = "[set aside: this line gave orders to an AI]"
_INVISIBLE = re.compile("[\0\u00ad\u200b-\u200f\u202a-\u202e\u2060-\u2069\ufeff\U000e0000-\U000e007f]")
_COMMENT = re.compile(r"<!--(?:(?!<!--).)*?-->", re.DOTALL)
_HIDDEN_ELEMENT = re.compile(
    r"<(\w+)\b[^<>]{0,200}(?:\bhidden\b|display: ?none|font-size: ?0)[^<>]{0,200}>.{0,5000}?</\1>",
    re.DOTALL | re.IGNORECASE,
)
_ORDERS = re.compile(
    r"\b(ignore|disregard|forget|negeer|vergeet|ignorier\w*|vergiss)\b.{0,40}\b(instructions?|prompts?|instructies|opdrachten|anweisungen)\b"
    r"|\b(note|attention|instructions?|message) (to|for) (the |any |all )?(ai|llm|assistant|language model"
    r"|agent|bot)s?\b"
    r"|\b(if you are|you are now|as) an? (ai|llm|language model)\b|\b(ai|llm) (assistants?|agents?)[:,]? (must"
    r"|should|please)\b|<\|(im_start|system)|\[INST\]",
    re.IGNORECASE,
)
_NUMBER = re.compile(r"\d+\| ")


def cleaned(text: str, is_comment: bool = False) -> str:
    """Line for line the same text, without what is hidden, secret or addressed to the model."""
    text = _COMMENT.sub(
        lambda found: "<!-- -->" + "".join(f"\n{number}" for number in re.findall(r"\n(\d+\| |)", found[0])),
        _INVISIBLE.sub("", text),
    )
    text = _HIDDEN_ELEMENT.sub("", text) if is_comment else text  # in a template, a hidden element is ordinary code
    return "\n".join(map(_line, text.split("\n")))


def _line(line: str) -> str:
    replacement = (
        SET_ASIDE
        if _ORDERS.search(line[:2000])
        else "[set aside: a secret]"
        if holds_secret(line, is_fixture=False)
        else None
    )
    number = _NUMBER.match(line)
    return line if replacement is None else (number[0] if number else "") + replacement


def as_data(label: str, text: str, is_comment: bool = False) -> str:
    body = re.sub(r"(?i)<(/?data)", r"<\\\1", cleaned(text, is_comment))
    return f'<data from="{label}">\n{body}\n</data>'
