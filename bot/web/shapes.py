"""The API's requests and replies. They validate the one and document both."""

from typing import Annotated, Any, Literal

from msgspec import Meta, Struct

from bot.core import limits

RepoName = Annotated[str, Meta(max_length=201, description="owner/project")]
Text = Annotated[str, Meta(min_length=1, max_length=limits.REQUEST_CHARACTERS)]
Speech = Annotated[str, Meta(min_length=1, max_length=limits.SPOKEN_CHARACTERS)]


class DryRunRequest(Struct):
    repo: RepoName
    user_goal: Annotated[Text, Meta(description="The change, in Dutch, English or German, with texts in quotes")]


class DryRun(Struct):
    status: Literal["diff", "question", "refusal"]
    diff: str
    message: str
    proposal_id: int | None


class ApplyRequest(Struct):
    repo: RepoName
    confirm: Annotated[str, Meta(max_length=200)]
    proposal_id: Annotated[int, Meta(ge=1, le=2**53)] | None = None


class AskRequest(Struct):
    repo: RepoName
    question: Text


class Source(Struct):
    path: str
    start: int
    end: int


class Answer(Struct):
    answer: str
    sources: list[Source]


class RetrieveRequest(Struct):
    query: Text
    k: Annotated[int, Meta(ge=1, le=100)] | None = None
    repo: RepoName | None = None


class File(Struct):
    repo: str
    path: str
    score: float
    why: str


class Files(Struct):
    files: list[File]


Messages = Annotated[list[dict[str, Any]], Meta(min_length=1, max_length=1000)]


class ChatRequest(Struct):
    messages: Messages
    repo: RepoName | None = None


class CompletionRequest(Struct):
    model: RepoName
    messages: Messages
    stream: bool | None = False


class SpeakRequest(Struct):
    text: Speech


class SpeechRequest(Struct):
    input: Speech


class Recognised(Struct):
    text: str


class Fault(Struct):
    message: str
    field: str | None


class Error(Struct):
    error: Fault
