"""The command line. Each command imports what it needs when it runs, so that the others start at once."""

import gc
import io
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from bot.core.errors import SmidError

if TYPE_CHECKING:
    from bot.cli.local import Clone
    from config.settings import Settings

app = typer.Typer(
    help="Smid, a Gitea bot for Laravel teams.",
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)

EnvFile = Annotated[Path | None, typer.Option(help="A file of settings.")]
Repo = Annotated[Path, typer.Option(help="A local clone. Its HEAD is read, not its work tree.")]
Text = Annotated[
    list[str] | None, typer.Argument(help="The request; standard input if there is none.", show_default=False)
]
AsJson = Annotated[bool, typer.Option("--json", help="Print one JSON value.")]
AsLines = Annotated[bool, typer.Option("--jsonl", help='Answer each {"text": ...} line of standard input with a line.')]
AdminToken = Annotated[
    str,
    typer.Option(
        envvar="GITEA_ADMIN_TOKEN", help="A repository admin's token, used once and not stored.", show_default=False
    ),
]


def _settings(context: typer.Context, env_file: Path | None, is_server: bool = False) -> Settings:
    from config.logs import start_logging
    from config.settings import load_settings

    settings = load_settings(env_file or context.obj)
    start_logging(settings.secrets, as_json=is_server)
    return settings


@contextmanager
def _clone(context: typer.Context, env_file: Path | None, folder: Path) -> Iterator[Clone]:
    # An index is a great many small objects and no garbage: collecting them, or freeing them at the end, only takes
    # time.
    gc.disable()
    from bot.cli.local import Clone

    clone = Clone(_settings(context, env_file), folder)
    yield clone
    clone.close()
    sys.stdout.flush()
    os._exit(clone.exit_status)


@app.callback()
def _options(context: typer.Context, env_file: EnvFile = None) -> None:
    context.obj = env_file


@app.command()
def serve(context: typer.Context, host: str = "127.0.0.1", port: int = 8000, env_file: EnvFile = None) -> None:
    """Run the bot. With no REDIS_URL it runs its own worker."""
    settings = _settings(context, env_file, is_server=True).with_gitea()
    from bot.web.server import serve

    serve(settings, host, port)


@app.command()
def worker(
    context: typer.Context,
    lanes: Annotated[str, typer.Option(help="Only these, such as model,media.")] = "",
    env_file: EnvFile = None,
) -> None:
    """Run a Celery worker for the jobs of `serve`. Needs REDIS_URL."""
    settings = _settings(context, env_file, is_server=True).with_gitea()
    from bot.web.server import work
    from config.settings import listed

    work(settings, listed(lanes.lower()))


@app.command()
def connect(
    context: typer.Context,
    target: Annotated[str, typer.Argument(metavar="OWNER[/REPO]")],
    url: Annotated[str, typer.Option(help="Where Gitea reaches `smid serve`.")],
    dashboard: Annotated[bool, typer.Option("--dashboard", help="Also set up signing in with Gitea.")] = False,
    admin_token: AdminToken = "",
    env_file: EnvFile = None,
) -> None:
    """Install the webhook on a repository, or on all of an owner's."""
    from bot.cli.connecting import connect

    connect(_settings(context, env_file), target, url, dashboard, admin_token)


@app.command()
def doctor(context: typer.Context, admin_token: AdminToken = "", env_file: EnvFile = None) -> None:
    """Check the whole set-up, and say how to mend it."""
    from bot.cli.doctor import examine

    raise typer.Exit(0 if examine(_settings(context, env_file), admin_token) else 1)


@app.command()
def review(
    context: typer.Context,
    base: Annotated[str, typer.Option(help="The branch or commit that the change is meant for.")],
    repo: Repo = Path(),
    as_json: AsJson = False,
    env_file: EnvFile = None,
) -> None:
    """Review HEAD against its merge base with BASE. Exits with 1 on a serious finding."""
    with _clone(context, env_file, repo) as clone:
        clone.review(base, as_json)


@app.command()
def jobs(
    context: typer.Context,
    retry: Annotated[list[int] | None, typer.Option(help="Run this failed job again.")] = None,
    everything: Annotated[bool, typer.Option("--all", help="Also list the jobs that are done.")] = False,
    env_file: EnvFile = None,
) -> None:
    """List the jobs that are waiting, running or failed."""
    from bot.cli.jobs import list_jobs

    list_jobs(_settings(context, env_file), retry or [], everything)


@app.command()
def index(context: typer.Context, repo: Repo = Path(), env_file: EnvFile = None) -> None:
    """Build a clone's whole index, embeddings included."""
    with _clone(context, env_file, repo) as clone:
        clone.index()


@app.command()
def routes(context: typer.Context, repo: Repo = Path(), as_json: AsJson = False, env_file: EnvFile = None) -> None:
    """Print a Laravel application's routes, without running it."""
    with _clone(context, env_file, repo) as clone:
        clone.routes(as_json)


def _request_command(verb: str, summary: str) -> None:
    @app.command(verb, help=summary)
    def command(
        context: typer.Context,
        text: Text = None,
        repo: Repo = Path(),
        as_json: AsJson = False,
        as_lines: AsLines = False,
        env_file: EnvFile = None,
    ) -> None:
        with _clone(context, env_file, repo) as clone:
            clone.serve(verb, os.fsencode(" ".join(text or ())).decode(errors="replace"), as_json, as_lines)


_request_command("retrieve", "List the files that fit a request, and why.")
_request_command("ask", "Answer a question, with sources.")
_request_command("dryrun", "Show the diff for a change. Nothing is written.")


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")  # a diff must keep its bytes, whatever the locale
    try:
        app()
    except SmidError as error:
        sys.exit(f"smid: {error}")
    except BrokenPipeError:
        os._exit(0)
    except OSError as error:
        sys.exit(f"smid: {error}")
