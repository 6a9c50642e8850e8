// The requests of Edit here and inline completion.
import type * as wire from "../protocol/generated";
import { authHeaders, responseError, UnreachableError } from "./http";
import { serverUrl } from "./page";
import { browserStorage } from "./storage";

export type AnswerLine = wire.AnswerText | wire.AnswerEnd;
type ChatsEngine = Pick<wire.WarmAssist, "engine" | "model">;

const ENGINE_KEY = "shown-chat-engine";

/** Edit here and completion use the engine and model of the chat that a panel showed last. */
export function rememberChatsEngine(choice: ChatsEngine): void {
  browserStorage.set(ENGINE_KEY, choice);
}

async function post(route: string, body: object, signal?: AbortSignal): Promise<Response> {
  const response = await fetch(serverUrl(`paddock/api/panel/assist/${route}`), {
    method: "POST",
    headers: { "Content-Type": "application/json", ...authHeaders() },
    // A text that was cut to length may end in half of a character.
    body: JSON.stringify({ ...browserStorage.get<ChatsEngine>(ENGINE_KEY), ...body }, (_, value) =>
      typeof value === "string" ? value.toWellFormed() : value,
    ),
    signal,
  }).catch(() => null);
  if (response?.ok) return response;
  throw responseError(response?.status, await response?.json().catch(() => null));
}

/** Each line's `text` is the whole answer so far. It throws unless it has yielded the end. */
async function* answer(
  route: string,
  body: object,
  signal: AbortSignal,
): AsyncGenerator<AnswerLine> {
  const response = await post(route, body, signal);
  const reader = response.body?.getReader();
  const decoder = new TextDecoder();
  let unread = "";
  let text = "";
  while (true) {
    const chunk = await reader?.read().catch(() => null);
    if (!chunk?.value) throw new UnreachableError();
    const lines = (unread + decoder.decode(chunk.value, { stream: true })).split("\n");
    unread = lines.pop() ?? "";
    for (const json of lines) {
      const line: AnswerLine = JSON.parse(json);
      text = line.type === "text" && !line.restart ? text + line.text : line.text;
      yield { ...line, text };
      if (line.type === "end") return;
    }
  }
}

/** Aborting `signal` cancels the model's request. */
export const assistApi = {
  warm: async (body: wire.WarmAssist): Promise<wire.AssistReady> =>
    (await post("warm", body)).json(),
  edit: (body: wire.EditRequest, signal: AbortSignal) => answer("edit", body, signal),
  complete: (body: wire.CellRequest, signal: AbortSignal) => answer("complete", body, signal),
};
