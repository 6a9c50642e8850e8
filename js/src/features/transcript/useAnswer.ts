import { useState } from "react";
import { api } from "../../client/http";
import type { AnswerRequest } from "../../protocol/generated";
import { useCommand, usePanel } from "../../state/hooks";
import { requestFocus } from "../../state/view";

/** Answers a request once. The card disappears afterwards, so the focus moves to the composer. */
export function useAnswer(requestId: string) {
  const command = useCommand();
  const { view } = usePanel();
  const [busy, setBusy] = useState(false);
  const answer = async (reply: AnswerRequest) => {
    setBusy(true);
    requestFocus(view);
    const worked = await command((chatId) => api.answer(chatId, requestId, reply));
    if (!worked) setBusy(false);
  };
  return { busy, answer };
}
