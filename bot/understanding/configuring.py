"""Reading "make this the default"."""

import re
from collections.abc import Iterator

from bot.core.notes import Place, RefusedError, note
from bot.edits.operations import Operation, SetConfig
from bot.edits.secrets import SECRET_NAME
from bot.retrieval.words import FILLER, plain_words, stem
from bot.understanding.bare_texts import is_label
from bot.understanding.request import Choice, Request, UnclearError
from bot.understanding.setting_values import Setting, comment_on, present_value, wanted_value
from bot.understanding.sites import all_sites
from bot.understanding.tokens import ORDERS, VERBS, Token, cues_of, has

_MOST_LOOSE_WORDS = 4
_ZONE = re.compile(r"(Africa|America|Asia|Atlantic|Australia|Europe|Indian|Pacific)/")


def read_config(request: Request) -> Iterator[list[Operation]]:
    if not (has(request.tokens, *ORDERS, "true", "false", "to") or "=" in request.text or request.unused("number")):
        return
    settings = request.codebase.part(
        "settings", lambda _: [Setting(*found) for found in request.graph.config_keys() if not found[2].is_array]
    )
    anchors = [
        (token, found)
        for token in request.unused("name", "quote", "word")
        if (found := _named(request, token, settings))
    ]
    anchors = [one for one in anchors if not request.is_excluded(one[0])] or anchors
    request.use(*(token for token, _ in anchors))
    distinct = list({found[0].key: (token, found) for token, found in reversed(anchors)}.values())[::-1]
    if not anchors and (found := _described(request, settings)):
        distinct = [(request.tokens[0], found)]
    for at, (token, found) in enumerate(distinct):
        last = distinct[at + 1][0].at if at + 1 < len(distinct) else len(request.tokens)
        tokens = request.tokens[token.at if at else 0 : last]
        if all(SECRET_NAME.search(one.entry.env or one.key) for one in found) and has(tokens, "hardcoded", "add"):
            raise RefusedError(note("secret_in_config", key=found[0].key))
        values = [(setting, wanted_value(request, setting, tokens, token)) for setting in found[:6]]
        choices = [
            Choice(
                note("option_config", key=one.key, place=Place(one.path, one.entry.line, one.entry.line)),
                [one.key, one.path],
                [SetConfig(one.key, value[1])],
            )
            for one, value in values
            if value
        ]
        request.use(*(value[0] for _, value in values if value))
        if len(choices) == 1:
            request.present.update(present_value(request, setting).strip("'\"") for setting in found)
            yield choices[0].operations
        else:
            request.doubts.append(
                UnclearError(note("config_ambiguous" if choices else "value_needed", key=found[0].key), choices=choices)
            )


def _named(request: Request, token: Token, settings: list[Setting]) -> list[Setting]:
    name = re.sub(r"^(?:config|env)\(['\"]|['\"]\)$", "", token.text).partition("=")[0]
    if " " in name or request.is_filler(token):
        return []
    files = {setting.path for setting in settings if setting.path in request.files} if request.files else set()
    if "." in name and (exact := [setting for setting in settings if name in (setting.key, setting.key.upper())]):
        is_other = (
            request.subjects(token, "key", "route", "view")
            and has(request.tokens, "key", "translation", "route", "view")
            and not has(request.tokens, "config")
        )
        return [] if is_other else exact[:1]
    by_env = [setting for setting in settings if setting.entry.env == name] if name.isupper() else []
    by_leaf = (
        [setting for setting in settings if setting.key.endswith("." + name)]
        if files
        or (
            "_" in name
            and (has(request.tokens, "config") or "=" in request.text or name.count("_") > 1 or _is_set(request, token))
        )
        else []
    )
    in_files = [setting for setting in by_env + by_leaf if setting.path in files]
    return _best_described(request, in_files or by_env or ([] if files else by_leaf))


def _is_set(request: Request, token: Token) -> bool:
    """`set retry_after … to 300`, with no word that makes it a field's rule."""
    clause = request.clause_of(token)
    is_rule = has(request.tokens, "max", "min", "characters", "required", "optional", "validation", "bounding")
    return has(request.near(token, 1, 0), "change") and any(other.kind == "number" for other in clause) and not is_rule


def _best_described(request: Request, settings: list[Setting]) -> list[Setting]:
    """Of settings with one name, those whose groups the request names too."""
    if len(settings) < 2:
        return settings
    words = (
        token for token in request.unused("word", "name") if not request.is_excluded(token) and "_" not in token.text
    )
    said = {stem(word) for token in words for word in plain_words(token.text)}
    fits = [len(said & set(map(stem, plain_words(setting.key.rpartition(".")[0])))) for setting in settings]
    return [setting for setting, fit in zip(settings, fits, strict=True) if fit == max(fits)]


def _described(request: Request, settings: list[Setting]) -> list[Setting]:
    """Settings whose whole name the request says in words."""
    is_announced = has(request.tokens, "config")
    if has(request.tokens, "characters") or sum(" " in token.text for token in request.unused("quote")) > is_announced:
        return []
    if any(re.fullmatch(r"[A-Z]+(_[A-Z0-9]+)+", token.text) for token in request.tokens):
        return []  # it names a setting, and not one of these
    if any(
        request.subjects(token, "route", "view") and has(request.near(token, 1, 1), "route", "view")
        for token in request.tokens
    ):
        return []
    stated = {token.text for token in request.tokens if token.kind != "mark"}
    classes = {
        place.path for token in request.tokens for one in request.subjects(token, "class") for place in one.places
    }
    fields = (site for site in all_sites(request) if site.rule.field in stated)
    if not is_announced and any(site.limits & stated or site.path in classes for site in fields):
        return []  # it names a field, and its class or the limit that it has now
    # With no word such as "default", only an order with an amount may be about a setting.
    sentences = {token.sentence for token in request.tokens if "config" in token.cues} or {
        token.sentence
        for token in request.unused("number", "name")
        if has(request.sentence_of(token), "change", "should") and (token.kind == "number" or _ZONE.match(token.text))
    }
    pronouns = (token for token in request.tokens if "that" in token.cues and has(request.before(token, 1), "asking"))
    sentences |= {token.sentence - 1 for token in pronouns if token.sentence in sentences}  # "Kan die naar …?"
    ordered = [token for token in request.unused("word", "name") if token.sentence in sentences]
    words = [sense for token in ordered if not token.cues & {*VERBS, "should"} for sense in request.meanings(token)]
    joined = {
        stem(first.text.lower() + second.text.lower()): 1.0
        for first, second in zip(request.tokens, request.tokens[1:], strict=False)
    }
    known = {
        term: max(sense.get(term, 0) for sense in [*words, joined]) for sense in [*words, joined] for term in sense
    }
    scored = []
    for setting in settings:
        path, _, leaf = setting.key.rpartition(".")
        telling = [word for word in plain_words(leaf) if word not in FILLER | {"per", "default"}] or [leaf]
        own, outer = ([known.get(stem(word), 0) for word in part] for part in (telling, plain_words(path)))
        is_only_a_unit = all(
            cue.partition(":")[0] in ("time", "size") for word in telling for cue in cues_of(word) or [""]
        )
        if min(own) > 0.4 and not (is_only_a_unit and max(outer) < 0.4) and (leaf != "default" or max(outer) > 0.4):
            is_confirmed = present_value(request, setting).strip("'\"") in stated
            scored.append(
                (
                    sum(own) * (0.2 if leaf == "default" else 1) + sum(outer) - 0.3 * outer[1:].count(0) + is_confirmed,
                    setting,
                )
            )
    best = max((score for score, _ in scored), default=0)
    is_evident = best >= 1.3 or (
        best >= 0.9 and all(setting.key.startswith("app.") for score, setting in scored if score == best)
    )
    is_evident = is_evident and (is_announced or best >= 1.8)
    fitting = [setting for score, setting in scored if score > best - 0.25] if is_evident else []
    return [setting for setting in fitting if _is_all_about(request, setting, ordered)]


def _is_all_about(request: Request, setting: Setting, ordered: list[Token]) -> bool:
    """Whether little of the order is left once the setting's name and its comment are taken out."""
    terms = {stem(word) for word in plain_words(f"{setting.key} {comment_on(request, setting)}")}
    left = [
        token
        for token in ordered
        if not (token.cues or request.is_filler(token) or request.subjects(token))
        and not any(sense.get(term, 0) > 0.3 for sense in request.meanings(token) for term in terms & sense.keys())
    ]
    labels = [
        token
        for token in request.unused("quote")
        if is_label(request.codebase, token.text) and not has(request.near(token, 1, 0), "to")
    ]
    return len(left) <= _MOST_LOOSE_WORDS and not (labels and len(labels) == len(request.unused("quote", "number")))
