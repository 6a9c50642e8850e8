import { useState } from "react";
import { api } from "../../client/http";
import type { AnswerRequest } from "../../protocol/generated";
import { useCommand, usePanel } from "../../state/hooks";
import { requestFocus } from "../../state/view";

/** Answers a request once. Its card then goes, so the focus moves to the composer. */
export function useAnswer(requestId: string) {
  const command = useCommand();
  const { view } = usePanel();
  const [busy, setBusy] = useState(false);
  const answer = async (reply: AnswerRequest) => {
    setBusy(true);
    requestFocus(view);
    if (!(await command((chatId) => api.answer(chatId, requestId, reply)))) setBusy(false);
  };
  return { busy, answer };
}
