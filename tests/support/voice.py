"""A Piper voice that says a sentence the same way each time."""

import json
from pathlib import Path

from huggingface_hub import hf_hub_download

VOICE = "en_US-ljspeech-medium"


def steady_voice(folder):
    """Piper adds noise that takes no seed, and a small Whisper now and then mishears the result."""
    model, config = (
        Path(hf_hub_download("rhasspy/piper-voices", f"en/en_US/ljspeech/medium/{VOICE}.onnx{ending}"))
        for ending in ("", ".json")
    )
    settings = json.loads(config.read_bytes())
    settings["inference"] |= {"noise_scale": 0, "noise_w": 0}
    (folder / config.name).write_text(json.dumps(settings))
    (folder / model.name).symlink_to(model)
    return str(folder / model.name)
