"""Runs Whisper locally. Importing this needs the `voice` extra, and every call in it blocks."""

import io
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

import av
import numpy as np
from faster_whisper import WhisperModel
from huggingface_hub import snapshot_download
from tqdm.auto import tqdm

from paddock_jupyter.protocol.errors import BadInputError, TooLargeError

_SAMPLE_RATE = 16_000
_FILES = ["config.json", "preprocessor_config.json", "model.bin", "tokenizer.json", "vocabulary.*"]
# Only these formats are accepted. An uploaded playlist could make FFmpeg open other files.
_CONTAINERS = {"format_whitelist": "matroska,webm,ogg,mov,mp4,wav"}


class Whisper:
    def __init__(self, name: str, report: Callable[[float], None]) -> None:
        """`name` is a folder, a repository on Hugging Face, or a size such as "base"."""
        folder = Path(name).expanduser()
        is_folder = folder.is_absolute() or (folder / "model.bin").is_file()
        path = str(folder) if is_folder else _fetch(name, report)
        if not Path(path, "model.bin").is_file():
            raise FileNotFoundError(f"{path} has no model.bin")
        self._model = WhisperModel(path, device="cpu", compute_type="int8")

    def transcribe(self, recording: bytes, max_seconds: int) -> str:
        # `vad_filter` removes silence, which is slow to transcribe and makes Whisper invent words.
        segments, _ = self._model.transcribe(
            _samples(recording, max_seconds), beam_size=1, vad_filter=True
        )
        return "".join(segment.text for segment in segments).strip()


def _fetch(name: str, report: Callable[[float], None]) -> str:
    class Progress(tqdm):  # type: ignore[type-arg]
        def __init__(self, *args: Any, **options: Any) -> None:
            options.pop("name", None)
            # By default tqdm skips updates, so a stalled download would show too little progress.
            options.update(file=io.StringIO(), disable=False, mininterval=0, miniters=1)
            super().__init__(*args, **options)

        def display(self, *_: Any, **__: Any) -> None:
            if self.unit == "B" and self.total:
                report(self.n / self.total)

    repository = name if "/" in name else f"Systran/faster-whisper-{name}"
    with suppress(OSError):
        cached = snapshot_download(repository, allow_patterns=_FILES, local_files_only=True)
        if Path(cached, "model.bin").is_file():
            return cached
    return snapshot_download(repository, allow_patterns=_FILES, tqdm_class=Progress)


def _samples(recording: bytes, max_seconds: int) -> Any:
    """Decodes a recording. Stops at the time limit, since a small file can hold hours of sound."""
    resampler = av.AudioResampler(format="flt", layout="mono", rate=_SAMPLE_RATE)
    pieces: list[Any] = [np.zeros(0, np.float32)]
    count = 0
    try:
        with av.open(io.BytesIO(recording), "r", options=_CONTAINERS) as container:
            for frame in container.decode(audio=0):
                for part in resampler.resample(frame):
                    pieces.append(part.to_ndarray().ravel())
                    count += part.samples
                if count > max_seconds * _SAMPLE_RATE:
                    raise TooLargeError(f"A dictation can last at most {max_seconds} seconds.")
    except (av.FFmpegError, IndexError):
        raise BadInputError("The recording is not sound that Paddock can read.") from None
    return np.concatenate(pieces)
