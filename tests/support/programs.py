"""Real programs from conda-forge, installed beside the checkout the first time that they are needed."""

import asyncio
import sys
from functools import cache
from pathlib import Path

from filelock import FileLock

FOLDER = Path(__file__).parents[2] / ".services"
_PACKAGES = {
    "gitea": ["gitea==1.25.5"],
    "servers": ["redis-server", "meilisearch==1.5.1", "postgresql"],
    "tools": ["php 8.5.*", "bubblewrap", "tesseract 5.5.*", "openssh"],
    "browser": ["firefox", "geckodriver", "gtk3", "alsa-lib", "dbus", "xorg-libxtst", "fonts-conda-forge"],
    "llama": ["llama.cpp ==9222 cpu*"],
}


@cache
def installed(group):
    """The group's `bin` folder."""
    FOLDER.mkdir(exist_ok=True)
    prefix, wanted = FOLDER / group, " ".join(_PACKAGES[group])
    with FileLock(FOLDER / f"{group}.lock"):
        stamp = prefix / "installed"
        if not stamp.exists() or stamp.read_text() != wanted:
            print(f"Installing {wanted} from conda-forge", file=sys.stderr)
            asyncio.run(_install(_PACKAGES[group], prefix))
            stamp.write_text(wanted)
    return prefix / "bin"


async def _install(packages, prefix):
    from rattler import VirtualPackage, install, solve

    records = await solve(["conda-forge"], packages, virtual_packages=VirtualPackage.detect())
    await install(records, prefix, show_progress=False)
