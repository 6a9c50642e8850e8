// Records from the microphone, and explains the browser's errors to the user.

const REFUSALS: Record<string, string> = {
  NotAllowedError: "The microphone was refused. Allow it in the browser's settings for this page.",
  NotFoundError: "The browser found no microphone.",
  NotReadableError: "The microphone is in use by another program.",
};

export interface Recording {
  /** Stops recording, releases the microphone and returns the audio. */
  finish(): Promise<Blob>;
}

export async function record(): Promise<Recording> {
  if (!navigator.mediaDevices) {
    throw new Error("A browser gives the microphone only to pages on HTTPS or localhost.");
  }
  const stream = await navigator.mediaDevices.getUserMedia({ audio: true }).catch((error) => {
    throw new Error(REFUSALS[error.name] ?? `The microphone did not start: ${error.message}`);
  });
  const recorder = new MediaRecorder(stream);
  const whole = new Promise<Blob>((resolve) => {
    recorder.ondataavailable = (event) => resolve(event.data);
  });
  recorder.start();
  return {
    finish() {
      recorder.stop();
      for (const track of stream.getTracks()) track.stop();
      return whole;
    },
  };
}
