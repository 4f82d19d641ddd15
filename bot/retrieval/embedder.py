"""The embedding model."""

import re
import threading
from collections.abc import Sequence
from pathlib import Path
from typing import Any
from unicodedata import normalize

import numpy as np
from numpy.typing import NDArray

from bot.core.errors import SmidError
from bot.media.models import convert_once, folder_of

Vectors = NDArray[np.float32]
MOST_TOKENS = 96
TEXTS_PER_RUN = 32
STRAY_SHARE = 0.25  # up to here, other scripts in a text are an emoji or the name of a language
_EXPORT_FORMAT = 1  # raise it when model_export writes other files
_OTHER_SCRIPT = re.compile("[^\0-\xff\u2000-\u27bf]")  # the second range holds punctuation, arrows and the ▁ of a space


def share_of_other_scripts(text: str) -> float:
    return len(_OTHER_SCRIPT.findall(normalize("NFKC", text))) / max(len(text), 1)


def _session(file: Path) -> Any:
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL  # done when it was exported
    options.add_session_config_entry("session.force_spinning_stop", "1")  # leave the cores free between runs
    return onnxruntime.InferenceSession(file, options)


def _tokenizer(file: Path) -> Any:
    from tokenizers import Tokenizer

    tokenizer = Tokenizer.from_file(str(file))
    tokenizer.no_padding()
    tokenizer.enable_truncation(MOST_TOKENS)
    return tokenizer


class Embedder:
    def __init__(self, name: str) -> None:
        self.name = name
        self._folder = folder_of(f"{name} {_EXPORT_FORMAT}")
        self._lock = threading.Lock()
        self._loaded: dict[str, Any] = {}

    @property
    def is_prepared(self) -> bool:
        return self._folder.is_dir()

    def prepare(self) -> None:
        convert_once(self._folder, f"The embedding model {self.name}", "bot.retrieval.model_export", self.name)

    def _load(self, file: str) -> Any:
        with self._lock:
            if file not in self._loaded:
                try:
                    self._loaded[file] = (_session if file.endswith(".onnx") else _tokenizer)(self._folder / file)
                except Exception as error:  # neither library has an error class of its own to catch
                    raise SmidError(f"The embedding model is damaged; delete {self._folder}: {error}") from None
            return self._loaded[file]

    def _tokens(self, text: str) -> list[int]:
        # The small tokenizer loads in a quarter of the time and memory, and differs only in other scripts.
        file = "tokenizer.json" if share_of_other_scripts(text) > STRAY_SHARE else "latin.json"
        tokens: list[int] = self._load(file).encode(text).ids
        return tokens

    def embed(self, texts: Sequence[str]) -> Vectors:
        """One vector of length 1 for each text."""
        session, encoded = self._load("model.onnx"), [self._tokens(text[: MOST_TOKENS * 10]) for text in texts]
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
