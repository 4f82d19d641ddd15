"""The embedding model."""

import threading
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from bot.core.errors import SmidError
from bot.media.models import convert_once, folder_of

Vectors = NDArray[np.float32]
MOST_TOKENS = 96
TEXTS_PER_RUN = 32


class Embedder:
    def __init__(self, name: str) -> None:
        self.name = name
        self._folder = folder_of(name)
        self._lock = threading.Lock()
        self._loaded: tuple[Any, Any] | None = None

    @property
    def is_prepared(self) -> bool:
        return self._folder.is_dir()

    def prepare(self) -> None:
        convert_once(self._folder, f"The embedding model {self.name}", "bot.retrieval.model_export", self.name)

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
        vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
        return vectors
