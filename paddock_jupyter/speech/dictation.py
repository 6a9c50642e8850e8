"""Transcribes recordings one at a time, on a worker thread. Recordings are not stored."""

import asyncio
import threading
from concurrent.futures import Future
from contextlib import suppress
from importlib.util import find_spec
from typing import TYPE_CHECKING

from paddock_jupyter.protocol.errors import BadInputError, TooLargeError, UnavailableError
from paddock_jupyter.protocol.resources import SpeechModel

if TYPE_CHECKING:
    from paddock_jupyter.speech.whisper import Whisper

_MAX_SECONDS = 180
_MAX_BYTES = 20 << 20


class Dictation:
    def __init__(self, model_name: str) -> None:
        self._model_name = model_name
        self._model: Future[Whisper] | None = None
        self._progress = 0.0
        self._transcription_lock = asyncio.Lock()

    def prepare(self) -> SpeechModel:
        """Starts loading the model, if it is not loaded, and returns the progress.

        If loading failed, this raises the error, and the next call starts loading again.
        """
        model = self._start_loading()
        if model.done():
            self._model_or_raise(model)
        status = "ready" if model.done() else "loading"
        fields = {"status": status, "progress": self._progress, "max_seconds": _MAX_SECONDS}
        return SpeechModel.model_validate(fields)

    async def transcribe(self, recording: bytes) -> str:
        if len(recording) > _MAX_BYTES:
            raise TooLargeError(f"A dictation can last at most {_MAX_SECONDS} seconds.")
        model = self._start_loading()
        with suppress(Exception):
            await asyncio.shield(asyncio.wrap_future(model))
        async with self._transcription_lock:
            whisper = self._model_or_raise(model)
            text = await asyncio.to_thread(whisper.transcribe, recording, _MAX_SECONDS)
        if not text:
            raise BadInputError("No speech was heard. Check which microphone the browser uses.")
        return text

    def _start_loading(self) -> "Future[Whisper]":
        if find_spec("faster_whisper") is None:
            raise UnavailableError(
                'Dictation is not installed. Run pip install "paddock-jupyter[voice]" where '
                "Jupyter runs, and restart Jupyter."
            )
        if self._model is None:
            self._model = Future()
            # A daemon thread, because Jupyter's exit would wait for a download on asyncio's pool.
            threading.Thread(target=self._load, args=(self._model,), daemon=True).start()
        return self._model

    def _load(self, model: "Future[Whisper]") -> None:
        def report(progress: float) -> None:
            self._progress = progress

        try:
            from paddock_jupyter.speech.whisper import Whisper

            model.set_result(Whisper(self._model_name, report))
        except Exception as error:
            model.set_exception(error)

    def _model_or_raise(self, model: "Future[Whisper]") -> "Whisper":
        if error := model.exception():
            self._model, self._progress = None, 0
            raise UnavailableError(
                f"The speech model “{self._model_name}” cannot be loaded: {str(error)[:300]}. "
                "PaddockApp.speech_model can name a folder that holds one."
            )
        return model.result()
