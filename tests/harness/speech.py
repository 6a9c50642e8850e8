"""The smallest real speech model, which scripts/setup converts, and a clip for it.

The clip was made with espeak-ng, from the words "Please load the sales data and plot the total".
"""

import io
import sys
import wave
from pathlib import Path

MODEL = Path(sys.prefix, "whisper-tiny")
CLIP = Path(__file__).with_name("clip.wav")


def silence(seconds):
    with wave.open(content := io.BytesIO(), "wb") as sound:
        sound.setparams((1, 2, 8000, 0, "NONE", ""))
        sound.writeframes(bytes(16_000 * seconds))
    return content.getvalue()
