// The microphone, as far as the browser allows it.

const REFUSALS: Record<string, string> = {
  NotAllowedError: "The microphone was refused. Allow it in the browser's settings for this page.",
  NotFoundError: "The browser found no microphone.",
  NotReadableError: "The microphone is in use by another program.",
};

export interface Recording {
  /** Lets go of the microphone. */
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
