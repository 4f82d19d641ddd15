"""Give this config value that default."""

from collections.abc import Iterator
from typing import NamedTuple

from bot.core.notes import Note, Place, RefusedError, note
from bot.core.secrets import SECRET_NAME
from bot.intent.candidates import Candidate, Features, behind_the_best
from bot.intent.descriptions import terms_in
from bot.intent.request import Request
from bot.intent.scope import MATCH, Scope, fit, read_scope
from bot.intent.setting_values import NewValue, Setting, new_values
from bot.intent.words import Token, has
from bot.operations import SetConfig
from bot.retrieval.codebase import Codebase
from bot.retrieval.words import plain_words, stem

MOST_DESCRIBED = 8
_SAYS_NOTHING = terms_in("default days table time name value")


class Known(NamedTuple):
    setting: Setting
    leaf: frozenset[str]  # the terms of the key's last part
    group: frozenset[str]  # those of the rest of it, and of its variable


class Meant(NamedTuple):
    setting: Setting
    anchor: Token | None
    features: Features
    terms: frozenset[str]


def candidates(request: Request) -> Iterator[Candidate]:
    scope = read_scope(request, None)
    named = _named(request, scope)
    for meant in named + _described(request, scope, named):
        values = list(new_values(request, meant.setting, meant.anchor))
        if not (meant.anchor or request.wants("config") or scope.places):  # such a text is more likely for a screen
            values = [new for new in values if not isinstance(new.value, str) or new.token.kind == "number"]
        for new in values:
            yield _candidate(request, scope, meant, new, [other.anchor for other in named if other.anchor])
        if meant.anchor and not values:
            yield _candidate(
                request,
                scope,
                meant,
                NewValue(
                    meant.anchor,
                    None,
                    {"setting: no value": True, "setting: no value, but an amount": bool(request.amounts)},
                ),
                [],
                note("value_needed", key=meant.setting.key),
            )


def all_settings(codebase: Codebase) -> list[Known]:
    def build(_: object) -> list[Known]:
        found = []
        for key, path, entry in codebase.graph.config_keys():
            group, _, leaf = key.rpartition(".")
            if not entry.is_array and not leaf.isdecimal():
                terms = frozenset(map(stem, plain_words(leaf)))
                found.append(Known(Setting(key, path, entry), terms, terms_in(group, entry.env) - terms))
        return found

    return codebase.part("settings", build)


def _named(request: Request, scope: Scope) -> list[Meant]:
    """The settings that a token spells out: the key, the end of it, or its variable."""
    files = {place.path for place in scope.places}
    found = []
    for token in request.tokens:
        name = token.text.partition("=")[0]
        if not token.is_namelike or token.is_filler or token in request.spared or len(name) < 3:
            continue
        known = all_settings(request.codebase)
        exact = [
            one
            for one in known
            if name in (one.setting.key, one.setting.entry.env) or (name.isupper() and name.lower() == one.setting.key)
        ]
        is_code = token.kind != "word" or name not in (name.lower(), name.title())
        partly = [
            one for one in known if (is_code or one.setting.path in files) and one.setting.key.endswith("." + name)
        ]
        partly = [one for one in partly if one.setting.path in files] or partly
        rows = behind_the_best(_fits(scope, one) for one in exact or partly)
        for one, fits in zip(exact or partly, rows, strict=True):
            features = {**fits, "setting: key is spelt out": bool(exact), "setting: end of key is spelt out": not exact}
            features["setting: its file is named"] = one.setting.path in files and not exact
            found.append(Meant(one.setting, token, features, one.leaf | one.group))
    return found


def _fits(scope: Scope, known: Known) -> Features:
    return {
        "setting: fit of the group": fit(scope.words, known.group),
        "setting: fit apart from spared words": -fit(scope.spared_words, known.group),
    }


def _described(request: Request, scope: Scope, named: list[Meant]) -> list[Meant]:
    """The settings whose names the request's words fit best."""
    if not (request.amounts or request.wants("config", "true", "false") or scope.places):
        return []
    anchors = {meant.anchor for meant in named}
    words = [
        word
        for word in scope.words
        if word.token not in anchors and not (word.token.has("config") and len(request.senses(word.token)) == 1)
    ]
    best: dict[str, float] = {}
    for word in words:
        for term, confidence in word.sense.items():
            best[term] = max(best.get(term, 0), confidence)
    files = {place.path for place in scope.places}
    rows = []
    for known in all_settings(request.codebase):
        coverage = sum(best.get(term, 0) for term in known.leaf) / max(len(known.leaf), 1)
        if coverage >= 0.3 and all(meant.setting != known.setting for meant in named):
            rows.append((known, coverage, fit(words, known.leaf), fit(words, known.group)))
    found, said = [], " ".join(plain_words(request.text))
    for known, coverage, own, group in sorted(rows, key=lambda row: -sum(row[1:]))[:MOST_DESCRIBED]:
        comment = terms_in(known.setting.comment(request.codebase)) - known.leaf - known.group
        features = {
            "setting: described": True,
            "setting: its key is said in words": " ".join(plain_words(known.setting.key)) in said,
            "setting: share of the name": coverage,
            "setting: words of the name": min(own, 3),
            "setting: words of the group": min(group, 2),
            "setting: words of the comment": min(fit(words, comment), 3),
            "setting: group is not named": group < MATCH / 2 and known.setting.path not in files,
            "setting: its file is named": known.setting.path in files,
            "setting: another file is named": bool(files) and known.setting.path not in files,
            "setting: is said": request.wants("config"),
            "setting: another is spelt out": bool(named),
            "setting: name says nothing": known.leaf <= _SAYS_NOTHING,
            "setting: name is its file's": known.leaf <= terms_in(known.setting.key.partition(".")[0]),
        }
        found.append(Meant(known.setting, None, features, known.leaf | known.group | comment))
    return found


def _candidate(
    request: Request, scope: Scope, meant: Meant, new: NewValue, anchors: list[Token], doubt: Note | None = None
) -> Candidate:
    setting, anchor = meant.setting, meant.anchor
    is_secret = isinstance(new.value, str) and new.value and SECRET_NAME.search(setting.entry.env or setting.key)
    if (
        is_secret
        and meant.features.get("setting: key is spelt out")
        and has(request.clause_of(new.token), "change", "wish", "please")
    ):
        raise RefusedError(note("secret_in_config", key=setting.key))
    nearest = min(
        anchors,
        key=lambda other: (other.clause != new.token.clause, other.at > new.token.at, abs(other.at - new.token.at)),
        default=None,
    )
    features = {
        **meant.features,
        **new.features,
        "setting: named in the order": anchor is not None and anchor.clause == new.token.clause,
        "setting: value is nearer to another": anchor is not None
        and nearest is not None
        and nearest.text != anchor.text,
        "setting: value is only mentioned": anchor is new.token and not doubt,
        "setting: is a secret": bool(is_secret),
    }
    repeats = [token for token in request.tokens if anchor and token.text == anchor.text]
    return Candidate(
        kind="setting",
        operations=[] if doubt else [SetConfig(setting.key, new.value)],
        value=new.token,
        slots=frozenset((new.token, *([anchor] if anchor else []))),
        features=features,
        label=note(
            "option_config",
            key=setting.key,
            value=str(new.value),
            place=Place(setting.path, setting.entry.line, setting.entry.line),
        ),
        question=note("config_ambiguous"),
        names=[setting.key, setting.path],
        used=frozenset((*new.used, *scope.named, *repeats)),
        cues=("add", "remove") if new.features.get("amount is a step") else (),
        terms=meant.terms,
        doubt=doubt,
    )
