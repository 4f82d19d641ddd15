"""Models that are downloaded and converted once per machine."""

import logging
import re
import subprocess
import sys
import tempfile
from importlib import import_module
from pathlib import Path
from typing import Any

from filelock import FileLock

from bot.core.errors import SmidError
from config.settings import model_folder

log = logging.getLogger(__name__)

CONVERSION_SECONDS = 1800


class MediaError(SmidError):
    """The file cannot be read, and why."""


class MissingExtraError(MediaError):
    """Something optional is not installed. The message says how to get it."""


def optional(module: str, extra: str) -> Any:
    try:
        return import_module(module)
    except ImportError:
        raise MissingExtraError(f'This needs an extra of Smid: pip install ".[{extra}]" in its folder.') from None


def folder_of(name: str) -> Path:
    return model_folder() / re.sub(r"[^\w.-]", "_", name)


def convert_once(folder: Path, what: str, module: str, name: str) -> None:
    """`module` runs in a process of its own, so that no process that stays ever loads torch."""
    folder.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(f"{folder}.lock"):
        if folder.is_dir():
            return
        log.info("%s is being prepared; this happens once", what)
        with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
            target = Path(scratch, "model")
            target.mkdir()
            try:
                subprocess.run(
                    [sys.executable, "-P", "-m", module, name, str(target)],
                    check=True,
                    capture_output=True,
                    text=True,
                    timeout=CONVERSION_SECONDS,
                    stdin=subprocess.DEVNULL,
                )
            except subprocess.SubprocessError as error:
                causes = re.findall(r"^[\w.]+Error: .*", str(getattr(error, "stderr", "")), re.MULTILINE) or [
                    str(error)
                ]
                raise SmidError(f"{what} cannot be loaded: {causes[-1][:300]}") from None
            target.rename(folder)
