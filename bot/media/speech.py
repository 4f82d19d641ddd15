"""Speech to text with Whisper, and text to speech with Piper."""

import io
import sys
import wave
from functools import cache
from pathlib import Path
from typing import Any

from bot.core.errors import SmidError
from bot.media.models import MediaError, convert_once, folder_of, optional

LONGEST_SECONDS = 300
_SAMPLE_RATE = 16_000


@cache
def _whisper(name: str) -> Any:
    library = optional("faster_whisper", "speech")
    convert_once(folder_of(name), f"The speech model {name}", __name__, name)
    return library.WhisperModel(str(folder_of(name)), device="cpu", compute_type="int8")


def _samples(content: bytes) -> Any:
    av, numpy = optional("av", "speech"), optional("numpy", "speech")
    resampler, pieces, length = av.AudioResampler("flt", "mono", _SAMPLE_RATE), [], 0
    # Only plain audio containers: a playlist would make the decoder open other files and addresses.
    allowed = {"format_whitelist": "wav,mp3,ogg,flac,mov,mp4,m4a,matroska,webm,aac", "protocol_whitelist": "none"}
    try:
        with av.open(io.BytesIO(content), "r", options=allowed) as container:
            for frame in (part for decoded in container.decode(audio=0) for part in resampler.resample(decoded)):
                pieces.append(frame.to_ndarray()[0])
                if (length := length + frame.samples) > LONGEST_SECONDS * _SAMPLE_RATE:
                    raise MediaError(f"The recording is longer than {LONGEST_SECONDS // 60} minutes.")
        return numpy.concatenate(pieces)
    except av.FFmpegError, IndexError, ValueError, OSError:
        raise MediaError("The file is not a readable recording.") from None


def transcript(content: bytes, model: str) -> str:
    samples = _samples(content)
    segments, _ = _whisper(model).transcribe(samples, beam_size=1, vad_filter=True)
    return "".join(segment.text for segment in segments).strip()


@cache
def _voice(name: str) -> Any:
    """`name` is a voice of rhasspy/piper-voices, such as nl_NL-mls-medium, or the path of an .onnx file."""
    piper = optional("piper", "speech")
    if Path(name).is_file():
        return piper.PiperVoice.load(name)
    from huggingface_hub import hf_hub_download

    try:
        locale, speaker, quality = name.split("-")
        remote = f"{locale.partition('_')[0]}/{locale}/{speaker}/{quality}/{name}.onnx"
        return piper.PiperVoice.load(
            *(hf_hub_download("rhasspy/piper-voices", remote + ending) for ending in ("", ".json"))
        )
    except Exception as error:  # the hub's errors share no base class with those of its HTTP client
        raise SmidError(f"The voice {name} cannot be loaded ({type(error).__name__}); check TTS_VOICE.") from None


def spoken(text: str, voice: str) -> bytes:
    """A WAV file."""
    loaded, sound = _voice(voice), io.BytesIO()
    with wave.open(sound, "wb") as file:
        file.setparams((1, 2, loaded.config.sample_rate, 0, "NONE", ""))
        for chunk in loaded.synthesize(text):
            file.writeframes(chunk.audio_int16_bytes)
    return sound.getvalue()


if __name__ == "__main__":
    converter = optional("ctranslate2.converters", "speech").TransformersConverter
    converter(sys.argv[1], copy_files=["tokenizer.json", "preprocessor_config.json"]).convert(
        sys.argv[2], quantization="int8", force=True
    )
