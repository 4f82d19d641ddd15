"""Turns a sentence-transformers model into an int8 ONNX file, once per machine.

It runs as a process of its own, so that no process that stays ever loads torch.
"""

import json
import sys
import warnings
from pathlib import Path
from typing import Any

import onnxruntime
import torch
from onnxruntime.quantization import QuantType, quantize_dynamic
from sentence_transformers import SentenceTransformer

from bot.retrieval.embedder import share_of_other_scripts


class _Pooled(torch.nn.Module):  # type: ignore[misc]
    def __init__(self, model: Any) -> None:
        super().__init__()
        self.model = model

    def forward(self, input_ids: Any, attention_mask: Any) -> Any:
        return self.model({"input_ids": input_ids, "attention_mask": attention_mask})["sentence_embedding"]


def export(name: str, folder: Path) -> None:
    model = SentenceTransformer(
        name, device="cpu", model_kwargs={"dtype": torch.float32, "attn_implementation": "eager"}
    )
    sample = model.tokenizer(["one", "a longer second sentence"], padding=True, return_tensors="pt")
    inputs = ["input_ids", "attention_mask"]
    torch.onnx.export(
        _Pooled(model).eval(),
        tuple(sample[key] for key in inputs),
        folder / "float.onnx",
        input_names=inputs,
        dynamic_axes={key: {0: "texts", 1: "tokens"} for key in inputs},
        dynamo=False,
    )
    # Seven-bit weights cannot overflow on processors that lack VNNI instructions.
    quantize_dynamic(
        folder / "float.onnx", folder / "int8.onnx", weight_type=QuantType.QInt8, per_channel=True, reduce_range=True
    )
    options = onnxruntime.SessionOptions()
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_ENABLE_EXTENDED  # for any processor
    options.optimized_model_filepath = str(folder / "model.onnx")
    onnxruntime.InferenceSession(folder / "int8.onnx", options)
    for step in ("float.onnx", "int8.onnx"):
        (folder / step).unlink()
    tokenizer = json.loads(model.tokenizer.backend_tokenizer.to_str())
    (folder / "tokenizer.json").write_text(json.dumps(tokenizer))
    (folder / "latin.json").write_text(json.dumps(_for_latin_letters(tokenizer)))


def _for_latin_letters(tokenizer: dict[str, Any]) -> dict[str, Any]:
    """Most of a multilingual vocabulary is in other scripts. Blanking that out lets the rest keep its ids."""
    if tokenizer["model"]["type"] == "Unigram":
        for piece in tokenizer["model"]["vocab"]:
            piece[0] = "\uffff" if share_of_other_scripts(piece[0]) else piece[0]
    return tokenizer


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    export(sys.argv[1], Path(sys.argv[2]))
