import { useState } from "react";
import { messageOf } from "../client/http";

/** For a form's buttons: one piece of work at a time, and why the last one failed. */
export function useWork() {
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
