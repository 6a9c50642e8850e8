import type * as wire from "../protocol/generated";
import { pageConfig, serverUrl } from "./page";

/** The server was not reached, or its answer was lost. The request may have taken effect. */
export class UnreachableError extends Error {
  constructor() {
    super("The Jupyter server cannot be reached. Check the connection and try again.");
  }
}

export class NotFoundError extends Error {}

const TIMEOUT_MS = 30_000;
// For requests that copy or compare a chat's files, which may be large.
const LONG_TIMEOUT_MS = 600_000;
// For requests that run the user's cells, which may take days.
const RUN_TIMEOUT_MS = 7 * 24 * 3_600_000;

function request(method: string, path: string, body?: object, timeoutMs = TIMEOUT_MS) {
  return fetch(serverUrl(`paddock/api/${path}`), {
    method,
    headers: { "Content-Type": "application/json", ...authHeaders() },
    body: body instanceof Blob ? body : body && JSON.stringify(body),
    signal: AbortSignal.timeout(timeoutMs),
  }).catch(() => null);
}

async function call<Reply>(...parts: Parameters<typeof request>): Promise<Reply> {
  const response = await request(...parts);
  const reply = await response?.json().catch(() => null);
  if (response?.ok && reply) return reply;
  throw responseError(response?.status, reply);
}

async function fetchFile(path: string): Promise<Blob> {
  const response = await request("GET", path, undefined, LONG_TIMEOUT_MS);
  if (response?.ok) return response.blob();
  throw responseError(response?.status, await response?.json().catch(() => null));
}

export function responseError(
  status: number | undefined,
  reply: { message?: unknown } | null,
): Error {
  if (typeof reply?.message === "string") {
    return status === 404 ? new NotFoundError(reply.message) : new Error(reply.message);
  }
  if (status === 413) return new Error("A proxy in front of Jupyter refused it as too large.");
  if (status && status >= 400 && status < 500) {
    return new Error(`The server refused the request (HTTP ${status}). Reload the page.`);
  }
  return new UnreachableError();
}

export function authHeaders(): Record<string, string> {
  const { token } = pageConfig();
  // The cookie is read for each request, because JupyterHub replaces it.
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
      body.branch ? LONG_TIMEOUT_MS : TIMEOUT_MS,
    ),
  change: (chat: string, body: wire.ChangeChat) => call<wire.Chat>("PATCH", `chats/${chat}`, body),
  stop: (chat: string) => call<wire.Chat>("POST", `chats/${chat}/stop`),
  answer: (chat: string, request: string, body: wire.AnswerRequest) =>
    call<wire.Chat>("POST", `chats/${chat}/requests/${request}`, body),
  sendQueue: (chat: string) => call<wire.Chat>("POST", `chats/${chat}/queue/send`),
  sendQueued: (chat: string, message: string) =>
    call<wire.Chat>("POST", `chats/${chat}/queue/${message}/send`),
  editQueued: (chat: string, message: string, body: wire.EditQueued) =>
    call<wire.Chat>("PATCH", `chats/${chat}/queue/${message}`, body),
  removeQueued: (chat: string, message: string) =>
    call<wire.Chat>("DELETE", `chats/${chat}/queue/${message}`),
  remove: (chat: string, worktree: "keep" | "discard") =>
    call("DELETE", `chats/${chat}${query({ worktree })}`, undefined, LONG_TIMEOUT_MS),
  fork: (chat: string, body: wire.ForkChat) =>
    call<wire.Chat>("POST", `chats/${chat}/fork`, body, LONG_TIMEOUT_MS),
  revert: (chat: string, body: wire.RevertChat) =>
    call<wire.Chat>("POST", `chats/${chat}/revert`, body, LONG_TIMEOUT_MS),
  clear: (chat: string) => call<wire.Chat>("POST", `chats/${chat}/clear`),
  compact: (chat: string, body: wire.CompactChat = {}) =>
    call<wire.Chat>("POST", `chats/${chat}/compact`, body),
  reset: (chat: string) => call<wire.Chat>("POST", `chats/${chat}/reset`),
  promote: (chat: string, body: wire.PromoteChat) =>
    call<wire.Chat>("POST", `chats/${chat}/promote`, body, LONG_TIMEOUT_MS),
  exported: (chat: string, format: "md" | "ipynb") =>
    fetchFile(`chats/${chat}/export${query({ format })}`),
  attachment: (id: string) => fetchFile(`attachments/${id}`),
  search: (q: string, limit: number) =>
    call<wire.SearchHits>("GET", `search${query({ q, limit })}`),
  engine: (name: wire.Chat["engine"]) =>
    call<wire.EngineStatus>("GET", `panel/engine${query({ name })}`),
  speechModel: () => call<wire.SpeechModel>("POST", "panel/speech/model"),
  transcribe: (recording: Blob) =>
    callWithLongTimeout<wire.PlainText>("POST", "panel/speech", recording),
  moveProject: (project: string, body: wire.MoveProject) =>
    call<wire.Project>("POST", `panel/projects/${project}/move`, body),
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
    call<wire.Chat>("POST", `panel/chats/${chat}/restore`, body, LONG_TIMEOUT_MS),
  markRead: (chat: string, body: wire.MarkRead) => call("POST", `panel/chats/${chat}/read`, body),
  terminalCommand: (chat: string) => call<wire.PlainText>("GET", `panel/chats/${chat}/terminal`),
  locate: (chat: string, body: wire.LocateFiles) =>
    call<wire.LocatedFiles>("POST", `panel/chats/${chat}/locate`, body),
};

function callWithLongTimeout<Reply>(method: string, path: string, body?: object): Promise<Reply> {
  return call<Reply>(method, path, body, LONG_TIMEOUT_MS);
}

/** `path` names the folder to use if the chat has not started yet. */
export const changesApi = {
  rewindPlan: (chat: string, turn: string) =>
    callWithLongTimeout<wire.RewindPlan>("GET", `chats/${chat}/turns/${turn}/rewind`),
  rewind: (chat: string, turn: string, body: wire.Rewind) =>
    callWithLongTimeout<wire.Chat>("POST", `chats/${chat}/turns/${turn}/rewind`, body),
  rewindableSteps: (chat: string) =>
    callWithLongTimeout<wire.RewindableSteps>("GET", `panel/chats/${chat}/checkpoints`),
  revertPlan: (chat: string, message: string) =>
    callWithLongTimeout<wire.RewindPlan>("GET", `panel/chats/${chat}/tail/${message}/files`),
  ofTurn: (chat: string, turn: string) =>
    callWithLongTimeout<wire.ChangeList>("GET", `panel/chats/${chat}/turns/${turn}/changes`),
  turnDiff: (chat: string, turn: string, file: string) =>
    callWithLongTimeout<wire.FileDiff>(
      "GET",
      `panel/chats/${chat}/turns/${turn}/diff${query({ file })}`,
    ),
  review: (chat: string, path: string | null) =>
    callWithLongTimeout<wire.Review>("GET", `panel/chats/${chat}/review${query({ path })}`),
  reviewDiff: (chat: string, path: string | null, file: string) =>
    callWithLongTimeout<wire.FileDiff>(
      "GET",
      `panel/chats/${chat}/review/diff${query({ path, file })}`,
    ),
  discard: (chat: string, path: string | null, body: wire.Discard) =>
    callWithLongTimeout("POST", `panel/chats/${chat}/review/discard${query({ path })}`, body),
  pullRequestPlan: (chat: string, path: string | null) =>
    callWithLongTimeout<wire.PullRequestPlan>(
      "GET",
      `panel/chats/${chat}/pull-request${query({ path })}`,
    ),
  publish: (chat: string, body: wire.Publish) =>
    callWithLongTimeout<wire.Chat>("POST", `panel/chats/${chat}/pull-request`, body),
  worktree: (chat: string) =>
    callWithLongTimeout<wire.WorktreeState>("GET", `panel/chats/${chat}/worktree`),
};

/** A turn's changes or, with no `turn`, the uncommitted ones. `folder` is as `path` above. */
export interface ChangesSource {
  chat: string;
  turn?: string;
  folder: string | null;
}

function revertCellPath({ chat, turn }: ChangesSource): string {
  return `panel/chats/${chat}/${turn ? `turns/${turn}` : "review"}/revert-cell`;
}

export const cellsApi = {
  find: (path: string, id: string, at: number | null) =>
    call<wire.CellPlace>("GET", `panel/notebooks/cell${query({ path, id, at })}`),
  choices: (chat: string, path: string | null, notebook: string) =>
    call<wire.NotebookChoices>(
      "GET",
      `panel/chats/${chat}/notebook-choices${query({ path, notebook })}`,
    ),
  revertPlan: (source: ChangesSource, file: string, key: string) =>
    callWithLongTimeout<wire.CellRevertPlan>(
      "GET",
      revertCellPath(source) + query({ path: source.folder, file, key }),
    ),
  revert: (source: ChangesSource, body: wire.RevertCell) =>
    callWithLongTimeout("POST", revertCellPath(source) + query({ path: source.folder }), body),
};

export const opinionsApi = {
  ofChat: (chat: string) => call<wire.SecondOpinionList>("GET", `panel/chats/${chat}/opinions`),
  reviewers: (chat: string, turn: string) =>
    callWithLongTimeout<wire.ReviewerList>("GET", `panel/chats/${chat}/turns/${turn}/reviewers`),
  start: (chat: string, turn: string, body: wire.AskOpinion) =>
    callWithLongTimeout<wire.Chat>("POST", `panel/chats/${chat}/turns/${turn}/opinions`, body),
  stop: (chat: string, opinion: string) =>
    call<wire.Chat>("POST", `panel/chats/${chat}/opinions/${opinion}/stop`),
  send: (chat: string, opinion: string, body: wire.SendFinding) =>
    call<wire.Chat>("POST", `panel/chats/${chat}/opinions/${opinion}/send`, body),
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

/** `path` is the notebook's, from the Jupyter root. */
export const resultsApi = {
  status: (path: string) => call<wire.NotebookStatus>("GET", `notebooks/status${query({ path })}`),
  /** With `names`, it runs just the cells that make those variables. */
  runStale: (path: string, names?: string[]) =>
    call<wire.StaleRun>("POST", "notebooks/run-stale", { path, names }, RUN_TIMEOUT_MS),
  saveReport: (path: string) =>
    callWithLongTimeout<wire.SavedReport>("POST", "notebooks/report", { path }),
};

export const restoreApi = {
  status: (path: string) =>
    call<wire.RestoreStatus>("GET", `panel/notebooks/restore${query({ path })}`),
  restore: (path: string, snapshot: string) =>
    call<wire.RestoredVariables>("POST", "notebooks/restore", { path, snapshot }, RUN_TIMEOUT_MS),
};

export const evidenceApi = {
  ofChat: (chat: string) => call<wire.ClaimList>("GET", `panel/chats/${chat}/evidence`),
  ofNotebook: (path: string) =>
    call<wire.ClaimList>("GET", `panel/notebooks/evidence${query({ path })}`),
  output: (chat: string, id: string) =>
    call<wire.SourceOutput>("GET", `panel/chats/${chat}/output${query({ id })}`),
  keep: (chat: string, id: string) =>
    call<wire.KeptCell>("POST", `panel/chats/${chat}/output/keep${query({ id })}`),
};

export const variantsApi = {
  list: () => call<wire.VariantList>("GET", "panel/variants"),
  /** The notebooks that the chat could make a variant of. `path` is the one in the user's view. */
  notebooks: (chat: string, path: string | null) =>
    call<wire.NotebookPaths>("GET", `panel/chats/${chat}/variant-notebooks${query({ path })}`),
  start: (chat: string, body: wire.StartVariant) =>
    callWithLongTimeout<wire.StartedVariant>("POST", `chats/${chat}/variants`, body),
  startWithoutChat: (body: wire.StartVariantWithoutChat) =>
    callWithLongTimeout<wire.StartedVariant>("POST", "panel/variants", body),
  compare: (group: string) =>
    callWithLongTimeout<wire.Comparison>("GET", `panel/variant-groups/${group}`),
  adoptionPlan: (chat: string) =>
    callWithLongTimeout<wire.AdoptionPlan>("GET", `panel/variants/${chat}/adopt`),
  adopt: (chat: string, body: wire.Adopt) =>
    callWithLongTimeout<wire.Chat>("POST", `panel/variants/${chat}/adopt`, body),
  discard: (chat: string) => callWithLongTimeout<wire.Chat>("DELETE", `panel/variants/${chat}`),
};

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
