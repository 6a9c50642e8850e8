import { useState } from "react";
import { messageOf } from "../client/http";

/** Runs one of a form's actions at a time, and keeps the error of the last one. */
export function useAction() {
  const [isBusy, setIsBusy] = useState(false);
  const [error, setError] = useState("");
  const attempt = (work: () => Promise<unknown>) => async () => {
    if (isBusy) return;
    setIsBusy(true);
    setError("");
    await work().catch((cause) => setError(messageOf(cause)));
    setIsBusy(false);
  };
  return { isBusy, error, attempt };
}
