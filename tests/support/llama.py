"""A real llama.cpp server with a model that is too small to make sense."""

import json
from pathlib import Path

from filelock import FileLock

from tests.support.programs import FOLDER, installed
from tests.support.servers import Process, free_port

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
WINDOW = 2560


class Llama(Process):
    def __init__(self, folder):
        port, program, weights = free_port(), installed("llama") / "llama-server", FOLDER / "tiny.gguf"
        with FileLock(FOLDER / "tiny.lock"):
            if not weights.exists():
                _convert(weights.with_suffix(".part")).rename(weights)
        options = ["--host", "127.0.0.1", "--port", port, "--ctx-size", WINDOW, "--parallel", 1, "--threads", 1]
        super().__init__(folder, "llama", [program, "--model", weights, "--jinja", "--temp", 0, *options], port=port)
        self.url = f"http://127.0.0.1:{port}/v1"

    def is_ready(self):
        return self.answers(f"{self.url}/health")


def _convert(target):
    """The publisher's safetensors as GGUF; conda-forge's llama.cpp comes without its converter."""
    import gguf
    from huggingface_hub import snapshot_download
    from safetensors.torch import load_file

    source = Path(snapshot_download(MODEL, allow_patterns=["config.json", "tokenizer*.json", "model.safetensors"]))
    config = json.loads((source / "config.json").read_text())
    heads = {"q_proj": config["num_attention_heads"], "k_proj": config["num_key_value_heads"]}
    writer = gguf.GGUFWriter(target, "llama")
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(heads["q_proj"])
    writer.add_head_count_kv(heads["k_proj"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_rope_freq_base(config["rope_theta"])

    vocabulary = json.loads((source / "tokenizer.json").read_text())
    tokens = sorted(vocabulary["model"]["vocab"], key=vocabulary["model"]["vocab"].get)
    special = {token["content"] for token in vocabulary["added_tokens"]}
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list(tokens)
    writer.add_token_types([gguf.TokenType.CONTROL if one in special else gguf.TokenType.NORMAL for one in tokens])
    gguf.SpecialVocab(source, load_merges=True).add_to_gguf(writer)

    names, packed = (
        gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"]),
        gguf.GGMLQuantizationType.Q8_0,
    )
    for name, tensor in load_file(source / "model.safetensors").items():
        values = tensor.float().numpy()
        if count := heads.get(name.split(".")[-2]):  # llama.cpp rotates neighbouring pairs, transformers two halves
            values = values.reshape(count, 2, -1, values.shape[1]).swapaxes(1, 2).reshape(values.shape)
        stored = (gguf.quantize(values, packed), None, packed) if values.ndim == 2 else (values,)
        writer.add_tensor(names.get_name(name, try_suffixes=(".weight",)), *stored)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()
    return target
