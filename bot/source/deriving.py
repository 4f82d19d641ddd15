"""Data that follows from a file alone, and working it out on all cores when there is much of it."""

import os
import zlib
from collections.abc import Callable, Iterable, Iterator
from itertools import chain, islice
from pathlib import Path
from typing import Any, TypeVar

import msgspec

T = TypeVar("T")
Arguments = tuple[Any, ...]

FEWEST_SHARED = 600  # files; fewer are done before another process has started
FILES_PER_BATCH = 50
MOST_PROCESSES = 4
IDLE_SECONDS = 5


def code_version(*files: Path) -> str:
    """Changes whenever the code that derives something does, so that an upgrade never reads a stale index."""
    return f"{zlib.crc32(b''.join(file.read_bytes() for file in sorted(files))):08x}"


SOURCE_VERSION = code_version(*Path(__file__).parent.glob("*.py"))


class Derivation[T]:
    """`compute` gets a file's path and bytes, and must be a module's own function to reach another process."""

    def __init__(self, name: str, shape: type[T], compute: Callable[..., T], version: str = "") -> None:
        self.prefix = f"{name}:{SOURCE_VERSION}{version}:"
        self.compute = compute
        self.decoder = msgspec.msgpack.Decoder(shape)

    def encoded(self, files: Iterator[Arguments], count: int) -> list[bytes]:
        """Each file's data, as it is stored."""
        if count < FEWEST_SHARED:
            return _encoded(self.compute, files)
        import loky

        os.environ["PYTHONSAFEPATH"] = "1"  # else its processes import from the current folder, which may be a clone
        batches = iter(lambda: list(islice(files, FILES_PER_BATCH)), [])
        # At a low priority, so that webhooks and other jobs keep their share of the cores.
        size = min(loky.cpu_count(), MOST_PROCESSES)
        with loky.ProcessPoolExecutor(size, timeout=IDLE_SECONDS, initializer=os.nice, initargs=(10,)) as pool:
            shares = [pool.submit(_encoded, self.compute, batch) for batch in batches]
            return list(chain.from_iterable(share.result() for share in shares))


def _encoded(compute: Callable[..., object], files: Iterable[Arguments]) -> list[bytes]:
    return [msgspec.msgpack.encode(compute(*arguments)) for arguments in files]
