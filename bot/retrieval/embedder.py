"""The embedding model."""

import logging
import re
import subprocess
import sys
import tempfile
import threading
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from filelock import FileLock
from numpy.typing import NDArray

from bot.core.errors import SmidError

log = logging.getLogger(__name__)

Vectors = NDArray[np.float32]
MOST_TOKENS = 96
TEXTS_PER_RUN = 32
EXPORT_SECONDS = 1800


class Embedder:
    def __init__(self, name: str, models: Path) -> None:
        self.name = name
        self._folder = models / re.sub(r"[^\w.-]", "_", name)
        self._lock = threading.Lock()
        self._loaded: tuple[Any, Any] | None = None

    @property
    def is_prepared(self) -> bool:
        return self._folder.is_dir()

    def prepare(self) -> None:
        """Download and convert the model, unless this machine has done so before."""
        self._folder.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(f"{self._folder}.lock"):
            if self.is_prepared:
                return
            log.info("Preparing the embedding model %s; this happens once", self.name)
            with tempfile.TemporaryDirectory(dir=self._folder.parent) as scratch:
                target = Path(scratch, "model")
                target.mkdir()
                command = [sys.executable, "-P", "-m", "bot.retrieval.model_export", self.name, str(target)]
                try:
                    subprocess.run(
                        command,
                        check=True,
                        capture_output=True,
                        text=True,
                        timeout=EXPORT_SECONDS,
                        stdin=subprocess.DEVNULL,
                    )
                except subprocess.SubprocessError as error:
                    causes = re.findall(r"^[\w.]+Error: .*", str(getattr(error, "stderr", "")), re.MULTILINE) or [
                        str(error)
                    ]
                    raise SmidError(f"The embedding model {self.name} cannot be loaded: {causes[-1][:300]}") from None
                target.rename(self._folder)

    def load(self) -> tuple[Any, Any]:
        with self._lock:
            if self._loaded is None:
                import onnxruntime
                from tokenizers import Tokenizer

                options = onnxruntime.SessionOptions()
                options.add_session_config_entry(
                    "session.force_spinning_stop", "1"
                )  # leave the cores free between runs
                try:
                    session = onnxruntime.InferenceSession(self._folder / "model.onnx", options)
                    tokenizer = Tokenizer.from_file(str(self._folder / "tokenizer.json"))
                except Exception as error:  # neither library has an error class of its own to catch
                    raise SmidError(f"The embedding model is damaged; delete {self._folder}: {error}") from None
                tokenizer.no_padding()
                tokenizer.enable_truncation(MOST_TOKENS)
                self._loaded = session, tokenizer
            return self._loaded

    def embed(self, texts: Sequence[str]) -> Vectors:
        """One vector of length 1 for each text."""
        session, tokenizer = self.load()
        encoded = [tokenizer.encode(text[: MOST_TOKENS * 10]).ids for text in texts]
        order = sorted(range(len(texts)), key=lambda position: len(encoded[position]))  # so that little is padding
        results = []
        for at in range(0, len(order), TEXTS_PER_RUN):
            batch = [encoded[position] for position in order[at : at + TEXTS_PER_RUN]]
            mask = np.arange(len(batch[-1])) < np.array([[len(ids)] for ids in batch])
            padded = np.zeros(mask.shape, np.int64)
            padded[mask] = np.concatenate(batch)
            results.append(session.run(None, {"input_ids": padded, "attention_mask": mask.astype(np.int64)})[0])
        vectors: Vectors = np.concatenate(results)[np.argsort(order)]
        return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)
