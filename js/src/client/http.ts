import type * as wire from "../protocol/generated";
import { pageConfig, serverUrl } from "./page";

/** The server was not reached, or its answer was lost. The request may have taken effect. */
export class Unreachable extends Error {
  constructor() {
    super("The Jupyter server cannot be reached. Check the connection and try again.");
  }
}

const TIMEOUT_MS = 30_000;

async function call<Reply>(method: string, path: string, body?: object): Promise<Reply> {
  const response = await fetch(serverUrl(`paddock/api/${path}`), {
    method,
    headers: headers(),
    body: body && JSON.stringify(body),
    signal: AbortSignal.timeout(TIMEOUT_MS),
  }).catch(() => null);
  const reply = await response?.json().catch(() => null);
  if (response?.ok && reply) return reply;
  if (typeof reply?.message === "string") throw new Error(reply.message);
  if (response && response.status >= 400 && response.status < 500) {
    throw new Error(`The server refused the request (HTTP ${response.status}). Reload the page.`);
  }
  throw new Unreachable();
}

function headers(): Headers {
  const headers = new Headers({ "Content-Type": "application/json" });
  const { token } = pageConfig();
  if (token) headers.set("Authorization", `token ${token}`);
  // Read each time, since a Hub replaces this cookie.
  const xsrf = document.cookie.match(/(?:^|; )_xsrf=([^;]*)/)?.[1];
  if (xsrf) headers.set("X-XSRFToken", xsrf);
  return headers;
}

export const api = {
  openProject: (body: wire.OpenProject) => call<wire.Project>("POST", "projects", body),
  send: (chat: string, body: wire.SendMessage) =>
    call<wire.Chat>("POST", `chats/${chat}/messages`, body),
  change: (chat: string, body: wire.ChangeChat) => call<wire.Chat>("PATCH", `chats/${chat}`, body),
  stop: (chat: string) => call<wire.Chat>("POST", `chats/${chat}/stop`),
  answer: (chat: string, request: string, body: wire.AnswerRequest) =>
    call<wire.Chat>("POST", `chats/${chat}/requests/${request}`, body),
  sendQueue: (chat: string) => call<wire.Chat>("POST", `chats/${chat}/queue/send`),
  editQueued: (chat: string, message: string, body: wire.EditQueued) =>
    call<wire.Chat>("PATCH", `chats/${chat}/queue/${message}`, body),
  removeQueued: (chat: string, message: string) =>
    call<wire.Chat>("DELETE", `chats/${chat}/queue/${message}`),
  engine: () => call<wire.EngineStatus>("GET", "panel/engine"),
  folder: (path: string) =>
    call<wire.Folder>("GET", `panel/folder?${new URLSearchParams({ path })}`),
  warm: (chat: string, body: wire.WarmChat) => call("POST", `panel/chats/${chat}/warm`, body),
  locate: (chat: string, body: wire.LocateFiles) =>
    call<wire.LocatedFiles>("POST", `panel/chats/${chat}/locate`, body),
};

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
