"""A microphone that gives the page the same samples on every run.

Chromium can play a file as its microphone, but it does so by the clock and through its gain
control, so each recording differs, and the small speech model then mishears some of them. Here the
browser still grants or refuses the microphone, and still encodes the recording. Only the sound
comes from Web Audio, which loses no samples on a busy machine.
"""

import base64

from harness.speech import CLIP

_INSTALL = """clip => {
  const open = navigator.mediaDevices.getUserMedia.bind(navigator.mediaDevices);
  navigator.mediaDevices.getUserMedia = async constraints => {
    for (const track of (await open(constraints)).getTracks()) track.stop();
    const audio = new AudioContext({ sampleRate: 48000 });
    await audio.suspend();
    const bytes = Uint8Array.from(atob(clip), character => character.charCodeAt(0));
    const buffer = await audio.decodeAudioData(bytes.buffer);
    const source = new AudioBufferSourceNode(audio, { buffer });
    const { stream } = source.connect(audio.createMediaStreamDestination());
    window.microphone = { audio, source, stream };
    return stream;
  };
}"""

_SPEAK = """() => new Promise(resolve => {
  microphone.source.onended = () => resolve();
  microphone.source.start();
  microphone.audio.resume();
})"""


class Microphone:
    def __init__(self, page):
        self.page = page
        page.evaluate(_INSTALL, base64.b64encode(CLIP.read_bytes()).decode())

    def speak(self):
        """Plays the clip once, and returns when it has ended."""
        self.page.evaluate(_SPEAK)

    def is_on(self):
        return self.page.evaluate("microphone.stream.active")
