import type * as wire from "../protocol/generated";
import { pageConfig, serverUrl } from "./page";

/** The server was not reached, or its answer was lost. The request may have taken effect. */
export class Unreachable extends Error {
  constructor() {
    super("The Jupyter server cannot be reached. Check the connection and try again.");
  }
}

const TIMEOUT_MS = 30_000;
// For what copies a chat's files, which may be large.
const COPY_TIMEOUT_MS = 600_000;

function request(method: string, path: string, body?: object, timeoutMs = TIMEOUT_MS) {
  return fetch(serverUrl(`paddock/api/${path}`), {
    method,
    headers: { "Content-Type": "application/json", ...credentials() },
    body: body instanceof Blob ? body : body && JSON.stringify(body),
    signal: AbortSignal.timeout(timeoutMs),
  }).catch(() => null);
}

async function call<Reply>(...parts: Parameters<typeof request>): Promise<Reply> {
  const response = await request(...parts);
  const reply = await response?.json().catch(() => null);
  if (response?.ok && reply) return reply;
  throw refusal(response?.status, reply);
}

async function fetchFile(path: string): Promise<Blob> {
  const response = await request("GET", path, undefined, COPY_TIMEOUT_MS);
  if (response?.ok) return response.blob();
  throw refusal(response?.status, await response?.json().catch(() => null));
}

export function refusal(status: number | undefined, reply: { message?: unknown } | null): Error {
  if (typeof reply?.message === "string") return new Error(reply.message);
  if (status === 413) return new Error("A proxy in front of Jupyter refused it as too large.");
  if (status && status >= 400 && status < 500) {
    return new Error(`The server refused the request (HTTP ${status}). Reload the page.`);
  }
  return new Unreachable();
}

export function credentials(): Record<string, string> {
  const { token } = pageConfig();
  // Read each time, since a Hub replaces this cookie.
  const xsrf = document.cookie.match(/(?:^|; )_xsrf=([^;]*)/)?.[1];
  return {
    ...(token && { Authorization: `token ${token}` }),
    ...(xsrf && { "X-XSRFToken": xsrf }),
  };
}

function query(values: Record<string, string | number | null>): string {
  const given = Object.entries(values).filter(([, value]) => value !== null);
  return `?${new URLSearchParams(given.map(([name, value]) => [name, String(value)]))}`;
}

export const api = {
  openProject: (body: wire.OpenProject) => call<wire.Project>("POST", "projects", body),
  send: (chat: string, body: wire.SendMessage) =>
    call<wire.Chat>(
      "POST",
      `chats/${chat}/messages`,
      body,
      body.branch ? COPY_TIMEOUT_MS : TIMEOUT_MS,
    ),
  change: (chat: string, body: wire.ChangeChat) => call<wire.Chat>("PATCH", `chats/${chat}`, body),
  stop: (chat: string) => call<wire.Chat>("POST", `chats/${chat}/stop`),
  answer: (chat: string, request: string, body: wire.AnswerRequest) =>
    call<wire.Chat>("POST", `chats/${chat}/requests/${request}`, body),
  sendQueue: (chat: string) => call<wire.Chat>("POST", `chats/${chat}/queue/send`),
  editQueued: (chat: string, message: string, body: wire.EditQueued) =>
    call<wire.Chat>("PATCH", `chats/${chat}/queue/${message}`, body),
  removeQueued: (chat: string, message: string) =>
    call<wire.Chat>("DELETE", `chats/${chat}/queue/${message}`),
  remove: (chat: string, worktree: "keep" | "discard") =>
    call("DELETE", `chats/${chat}${query({ worktree })}`, undefined, COPY_TIMEOUT_MS),
  fork: (chat: string, body: wire.ForkChat) =>
    call<wire.Chat>("POST", `chats/${chat}/fork`, body, COPY_TIMEOUT_MS),
  revert: (chat: string, body: wire.RevertChat) =>
    call<wire.Chat>("POST", `chats/${chat}/revert`, body, COPY_TIMEOUT_MS),
  clear: (chat: string) => call<wire.Chat>("POST", `chats/${chat}/clear`),
  compact: (chat: string, body: wire.CompactChat = {}) =>
    call<wire.Chat>("POST", `chats/${chat}/compact`, body),
  reset: (chat: string) => call<wire.Chat>("POST", `chats/${chat}/reset`),
  promote: (chat: string, body: wire.PromoteChat) =>
    call<wire.Chat>("POST", `chats/${chat}/promote`, body, COPY_TIMEOUT_MS),
  exported: (chat: string, format: "md" | "ipynb") =>
    fetchFile(`chats/${chat}/export${query({ format })}`),
  attachment: (id: string) => fetchFile(`attachments/${id}`),
  search: (q: string, limit: number) =>
    call<wire.SearchHits>("GET", `search${query({ q, limit })}`),
  engine: (name: wire.Chat["engine"]) =>
    call<wire.EngineStatus>("GET", `panel/engine${query({ name })}`),
  speechModel: () => call<wire.SpeechModel>("POST", "panel/speech/model"),
  transcribe: (recording: Blob) => slowly<wire.PlainText>("POST", "panel/speech", recording),
  folder: (path: string) => call<wire.Folder>("GET", `panel/folder${query({ path })}`),
  warm: (chat: string, body: wire.WarmChat) =>
    call<wire.SlashCommands>("POST", `panel/chats/${chat}/warm`, body),
  files: (chat: string, path: string | null) =>
    call<wire.FileList>("GET", `panel/chats/${chat}/files${query({ path })}`),
  enhance: (chat: string, body: wire.Enhance) =>
    call<wire.PlainText>("POST", `panel/chats/${chat}/enhance`, body),
  pageBefore: (chat: string, after: number, through: number) =>
    call<wire.Page>("GET", `panel/chats/${chat}/page-before${query({ after, through })}`),
  pageAt: (chat: string, seq: number, through: number) =>
    call<wire.Page>("GET", `panel/chats/${chat}/page-at${query({ seq, through })}`),
  tail: (chat: string, message: string) =>
    call<wire.Tail>("GET", `panel/chats/${chat}/tail/${message}`),
  restore: (chat: string, body: wire.RestoreTail) =>
    call<wire.Chat>("POST", `panel/chats/${chat}/restore`, body, COPY_TIMEOUT_MS),
  markRead: (chat: string, body: wire.MarkRead) => call("POST", `panel/chats/${chat}/read`, body),
  terminalCommand: (chat: string) => call<wire.PlainText>("GET", `panel/chats/${chat}/terminal`),
  locate: (chat: string, body: wire.LocateFiles) =>
    call<wire.LocatedFiles>("POST", `panel/chats/${chat}/locate`, body),
};

function slowly<Reply>(method: string, path: string, body?: object): Promise<Reply> {
  return call<Reply>(method, path, body, COPY_TIMEOUT_MS);
}

/** `path` is the folder of a chat that has not begun. */
export const changesApi = {
  rewindPlan: (chat: string, turn: string) =>
    slowly<wire.RewindPlan>("GET", `chats/${chat}/turns/${turn}/rewind`),
  rewind: (chat: string, turn: string, body: wire.Rewind) =>
    slowly<wire.Chat>("POST", `chats/${chat}/turns/${turn}/rewind`, body),
  revertPlan: (chat: string, message: string) =>
    slowly<wire.RewindPlan>("GET", `panel/chats/${chat}/tail/${message}/files`),
  ofTurn: (chat: string, turn: string) =>
    slowly<wire.ChangeList>("GET", `panel/chats/${chat}/turns/${turn}/changes`),
  turnDiff: (chat: string, turn: string, file: string) =>
    slowly<wire.FileDiff>("GET", `panel/chats/${chat}/turns/${turn}/diff${query({ file })}`),
  review: (chat: string, path: string | null) =>
    slowly<wire.Review>("GET", `panel/chats/${chat}/review${query({ path })}`),
  reviewDiff: (chat: string, path: string | null, file: string) =>
    slowly<wire.FileDiff>("GET", `panel/chats/${chat}/review/diff${query({ path, file })}`),
  discard: (chat: string, path: string | null, body: wire.Discard) =>
    slowly("POST", `panel/chats/${chat}/review/discard${query({ path })}`, body),
  pullRequestPlan: (chat: string, path: string | null) =>
    slowly<wire.PullRequestPlan>("GET", `panel/chats/${chat}/pull-request${query({ path })}`),
  publish: (chat: string, body: wire.Publish) =>
    slowly<wire.Chat>("POST", `panel/chats/${chat}/pull-request`, body),
  worktree: (chat: string) => slowly<wire.WorktreeState>("GET", `panel/chats/${chat}/worktree`),
};

export const agentsApi = {
  list: () => call<wire.AgentList>("GET", "agents"),
  save: (agent: string, body: wire.AgentDefinition) =>
    call<wire.Agent>("PUT", `agents/${agent}`, body),
  publish: (agent: string) => call<wire.Agent>("POST", `agents/${agent}/publish`),
  remove: (agent: string) => call("DELETE", `agents/${agent}`),
  exported: (agent: string) => fetchFile(`agents/${agent}/export`),
  imported: (file: Blob) => call<wire.Agent>("POST", "agents/import", file),
};

export const keeperApi = {
  notes: (project: string) => call<wire.ProjectNotes>("GET", `projects/${project}/notes`),
  changeNotes: (project: string, body: wire.ChangeNotes) =>
    call<wire.ProjectNotes>("PATCH", `projects/${project}/notes`, body),
  routines: () => call<wire.RoutineList>("GET", "routines"),
  create: (body: wire.RoutineDefinition) => call<wire.Routine>("POST", "routines", body),
  change: (routine: string, body: Partial<wire.RoutineDefinition>) =>
    call<wire.Routine>("PATCH", `routines/${routine}`, body),
  remove: (routine: string) => call("DELETE", `routines/${routine}`),
  run: (routine: string) => call<wire.Chat>("POST", `routines/${routine}/run`),
  runs: (routine: string) => call<wire.RunList>("GET", `routines/${routine}/runs`),
  replaceKey: (routine: string) => call<wire.WebhookKey>("POST", `routines/${routine}/webhook`),
  removeKey: (routine: string) => call("DELETE", `routines/${routine}/webhook`),
  preview: (schedule: string, timezone: string) =>
    call<wire.SchedulePreview>("GET", `panel/schedule${query({ schedule, timezone })}`),
};

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
