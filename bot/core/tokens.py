"""A model's tokens, estimated: every server has another tokenizer, and few will lend theirs."""

CHARACTERS_PER_TOKEN = 3.3  # on the safe side for code


def count_tokens(text: str) -> int:
    return int(len(text) / CHARACTERS_PER_TOKEN) + 1


def shorten(text: str, tokens: int) -> str:
    """As many whole lines as fit; of one overlong line, its start."""
    room = max(int((tokens - 1) * CHARACTERS_PER_TOKEN), 0)
    return text if len(text) <= room else text[: room + 1].rpartition("\n")[0] or text[:room]
