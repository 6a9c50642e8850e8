// Generated from paddock_jupyter/protocol by scripts/generate_types.py. Do not edit.

export interface AccessChanged {
  seq: number;
  at: number;
  type: "access_changed";
  access: "plan" | "guided" | "edit";
}

export interface Agent {
  id: string;
  draft: AgentDefinition;
  published: Published | null;
  has_changes: boolean;
  is_building: boolean;
  failure: string;
}

export interface AgentDefinition {
  name: string;
  instructions?: string;
  engine?: "claude" | "codex" | null;
  model?: string | null;
  access?: "plan" | "guided" | "edit" | null;
  tools?: Array<"files" | "commands" | "notebooks" | "web" | "chats">;
  connections?: Array<Connection>;
}

export interface AgentList {
  agents: Array<Agent>;
}

export interface AgentsWork {
  type: "work";
  path: string;
  written: string | null;
  marks: Array<Mark>;
}

export interface AnswerRequest {
  decision: "allow" | "deny";
  scope?: "once" | "chat";
  reason?: string;
  answers?: Array<string>;
}

export interface Archived {
  seq: number;
  at: number;
  type: "archived";
  archived: boolean;
}

export interface Attachment {
  id: string;
  name: string;
  size: number;
  image_type: string | null;
}

export interface CellDiff {
  note: string;
  lines: Array<DiffLine>;
  before: Shown | null;
  after: Shown | null;
  number: number;
  cell_id: string | null;
  status: "added" | "modified" | "deleted" | "renamed";
}

export interface ChangeChat {
  engine?: "claude" | "codex" | null;
  access?: "plan" | "guided" | "edit" | null;
  model?: string | null;
  effort?: "low" | "medium" | "high" | "max" | null;
  dont_ask?: boolean | null;
  title?: string | null;
  starred?: boolean | null;
  archived?: boolean | null;
}

export interface ChangeList {
  files: Array<ChangedFile>;
  count: number;
}

export interface ChangeNotebook {
  type: "change";
  id: number;
  path: string;
  version: number;
  change: InsertCell | EditCell | MoveCell | DeleteCell | SetOutputs;
}

export interface ChangeNotes {
  sweep?: boolean | null;
  keep_in_project?: boolean | null;
  edit?: NoteEdit | null;
}

export interface ChangedFile {
  path: string;
  status: "added" | "modified" | "deleted" | "renamed";
  old_path: string | null;
}

export interface Chat {
  id: string;
  seq: number;
  news_seq: number;
  title: string;
  first_message: string;
  project_id: string | null;
  parent_id: string | null;
  worktree: Worktree | null;
  agent: PinnedAgent | null;
  origin: Origin | null;
  engine: "claude" | "codex";
  access: "plan" | "guided" | "edit";
  model: string | null;
  effort: "low" | "medium" | "high" | "max" | null;
  dont_ask: boolean;
  starred: boolean;
  archived: boolean;
  retired: boolean;
  status: "idle" | "running" | "waiting";
  last_outcome: "completed" | "stopped" | "failed" | "interrupted" | null;
  context: Context | null;
  total_tokens: number;
  cost_usd: number;
  queue: Array<QueuedMessage>;
  held: Array<string>;
  pending: Array<PendingRequest>;
  background: Array<string>;
  created_at: number;
  updated_at: number;
}

export interface ChatChanged {
  type: "chat";
  chat: Chat;
  project: Project | null;
}

export interface ChatCreated {
  seq: number;
  at: number;
  type: "chat_created";
  project_id: string | null;
  engine: "claude" | "codex";
  access: "plan" | "guided" | "edit";
  model: string | null;
  effort: "low" | "medium" | "high" | "max" | null;
  dont_ask: boolean;
  worktree: Worktree | null;
  agent: PinnedAgent | null;
  origin: Origin | null;
}

export interface ChatDeleted {
  type: "deleted";
  chat_id: string;
}

export interface CheckFromTop {
  type: "start_check" | "cancel_check";
  path: string;
}

export interface Checked {
  type: "checked";
  path: string;
  passed: boolean;
  summary: string;
  details: string;
  cell_number: number | null;
}

export interface Choice {
  label: string;
  description: string;
}

export interface CompactChat {
  instructions?: string;
}

export interface Connection {
  name: string;
  command?: string;
  args?: Array<string>;
  url?: string;
  secrets?: Record<string, string>;
}

export interface Context {
  tokens: number;
  window: number;
}

export interface ContextCleared {
  seq: number;
  at: number;
  memory_id: string;
  earlier_memory_id: string;
  type: "context_cleared";
}

export interface ContextMeasured {
  seq: number;
  at: number;
  type: "context";
  tokens: number;
  window: number | null;
  model: string;
}

export interface DeleteCell {
  type: "delete";
  index: number;
  expected: string;
}

export interface DiffLine {
  mark: "+" | "-" | " " | "@";
  number: number;
  text: string;
}

export interface Discard {
  file: string;
}

export interface DontAskChanged {
  seq: number;
  at: number;
  type: "dont_ask_changed";
  dont_ask: boolean;
}

export interface DropMark {
  type: "drop_mark";
  path: string;
  cell_id: string;
}

export interface EditCell {
  type: "edit";
  index: number;
  expected: string;
  source: string;
}

export interface EditQueued {
  text?: string | null;
  held?: boolean | null;
}

export interface EffortChanged {
  seq: number;
  at: number;
  type: "effort_changed";
  effort: "low" | "medium" | "high" | "max";
}

export interface EngineChanged {
  seq: number;
  at: number;
  type: "engine_changed";
  engine: "claude" | "codex";
}

export interface EngineStatus {
  problem: Failure | null;
  login_command: string | null;
  billing: "subscription" | "api_key" | "cloud" | null;
  models: Array<ModelChoice>;
}

export interface Enhance {
  text: string;
  engine?: "claude" | "codex" | null;
}

export interface Events {
  type: "events";
  chat_id: string;
  after: number;
  events: Array<ChatEvent>;
}

export interface Failure {
  cause: "sign_in" | "engine_missing" | "engine_exited" | "service" | "too_long" | "limit" | "other";
  message: string;
  remedy: string;
}

export interface FileDiff {
  note: string;
  lines: Array<DiffLine>;
  before: Shown | null;
  after: Shown | null;
  cells: Array<CellDiff>;
}

export interface FileList {
  paths: string;
  is_cut: boolean;
}

export interface FilesChanged {
  seq: number;
  at: number;
  type: "files_changed";
  turn_id: string;
  count: number;
  paths: Array<string>;
}

export interface Focus {
  path: string;
  cell_id?: string | null;
  cell_number?: number | null;
  selection?: string;
}

export interface Folder {
  path: string;
  trusted: boolean;
  agent_settings: Array<string>;
}

export interface ForkChat {
  message_id?: string | null;
}

export interface Forked {
  seq: number;
  at: number;
  type: "forked";
  parent_id: string;
  context: Context | null;
}

export interface FromTab {
  message: Holding | TabAnswer | DropMark | CheckFromTop;
}

export interface Grant {
  key: string;
  label: string;
}

export interface Heartbeat {
  type: "heartbeat";
}

export interface HeldNotebook {
  path: string;
  dirty: boolean;
}

export interface Hello {
  type: "hello";
  now: number;
  options: ServerOptions;
  chats: Array<Chat>;
  projects: Array<Project>;
  reads: Record<string, number>;
}

export interface Holding {
  type: "holding";
  notebooks: Array<HeldNotebook>;
}

export interface InsertCell {
  type: "insert";
  index: number;
  cell_id: string;
  cell_type: "code" | "markdown" | "raw";
  source: string;
}

export interface Latest {
  type: "latest";
  chat_id: string;
  after: number;
  events: Array<ChatEvent>;
}

export interface LeftOut {
  path: string;
  reason: string;
  has_changed: boolean;
}

export interface LocateFiles {
  names: Array<string>;
}

export interface LocatedFiles {
  paths: Record<string, string>;
}

export interface LookAtFile {
  type: "look";
  path: string;
}

export interface Mark {
  cell_id: string;
  before: string | null;
  after: string;
  diff: Array<string>;
  chat_id: string;
  message_id: string;
  seq: number;
}

export interface MarkRead {
  seq: number | null;
}

export interface Marker {
  seq: number;
  at: number;
  type: "marker";
  kind: "compacted" | "memory_rebuilt" | "history_shortened" | "waits_its_turn";
}

export interface MessageQueued {
  seq: number;
  at: number;
  type: "message_queued";
  message_id: string;
  text: string;
  attachments: Array<Attachment>;
  focus: Array<Focus>;
  held: boolean;
}

export interface MessageUnqueued {
  seq: number;
  at: number;
  type: "message_unqueued";
  message_id: string;
}

export interface ModelChanged {
  seq: number;
  at: number;
  type: "model_changed";
  model: string;
}

export interface ModelChoice {
  id: string;
  name: string;
  tier: "Powerful" | "Balanced" | "Quick" | null;
  description: string;
}

export interface MoveCell {
  type: "move";
  index: number;
  to: number;
}

export interface Note {
  name: "OVERVIEW.md" | "CHANGELOG.md";
  text: string;
  is_in_project: boolean;
}

export interface NoteEdit {
  name: "OVERVIEW.md" | "CHANGELOG.md";
  text: string;
  based_on: string;
}

export interface OpenProject {
  path: string;
  trusted?: boolean | null;
}

export interface Origin {
  kind: "schedule" | "webhook" | "event" | "manual" | "spawned" | "outside";
  routine_id: string | null;
  routine_name: string;
  spawners: Array<string>;
  causes: Array<string>;
  limits: TurnLimits | null;
}

export interface Page {
  after: number;
  through: number;
  events: Array<ChatEvent>;
}

export interface PendingRequest {
  id: string;
  kind: "approval" | "question" | "plan" | "budget";
}

export interface PinnedAgent {
  id: string;
  version: number;
  name: string;
}

export interface PlainText {
  text: string;
}

export interface Project {
  id: string;
  path: string;
  name: string;
  trusted: boolean;
}

export interface ProjectNotes {
  notes: Array<Note>;
  sweep: boolean;
  keep_in_project: boolean;
  swept_at: number | null;
  problem: string;
  tokens: number;
  cost_usd: number;
}

export interface PromoteChat {
  path: string;
}

export interface Promoted {
  seq: number;
  at: number;
  type: "promoted";
  project_id: string;
}

export interface Publish {
  id: string;
  branch: string;
  project_id?: string | null;
}

export interface Published {
  version: number;
  name: string;
  engine: "claude" | "codex" | null;
  model: string | null;
  access: "plan" | "guided" | "edit" | null;
}

export interface Publishing {
  remote: string;
  branch: string;
}

export interface PullRequestPlan {
  missing: Array<string>;
  remote: string;
  address: string;
  branch: string | null;
  base: string;
  files: Array<string>;
  file_count: number;
  commits: Array<string>;
  commit_count: number;
}

export interface Question {
  text: string;
  choices: Array<Choice>;
  multiple: boolean;
}

export interface QueuedMessage {
  id: string;
  text: string;
  attachments: Array<Attachment>;
  focus: Array<Focus>;
}

export interface Read {
  type: "read";
  chat_id: string;
  seq: number;
}

export interface ReadNotebook {
  type: "read";
  id: number;
  path: string;
  whole: boolean;
}

export interface Refused {
  type: "refused";
  message: string;
}

export interface RequestClosed {
  seq: number;
  at: number;
  type: "request_closed";
  request_id: string;
  outcome: "allowed" | "denied" | "cancelled" | "expired";
  reason: string;
  granted: Grant | null;
  answers: Array<string>;
}

export interface RequestOpened {
  seq: number;
  at: number;
  type: "request_opened";
  request_id: string;
  kind: "approval" | "question" | "plan" | "budget";
  call_id: string;
  reason: string;
  grant: Grant | null;
  questions: Array<Question>;
  code: Array<string>;
}

export interface Restoration {
  path: string;
  action: "restore" | "delete" | "bring back";
  doubt: string;
}

export interface RestoreTail {
  seq: number;
}

export interface Retired {
  seq: number;
  at: number;
  type: "retired";
}

export interface Retrying {
  seq: number;
  at: number;
  type: "retrying";
  attempt: number;
  max_attempts: number;
  cause: string;
}

export interface RevertChat {
  message_id: string;
  rewind?: Rewind | null;
}

export interface Reverted {
  seq: number;
  at: number;
  memory_id: string;
  earlier_memory_id: string;
  type: "reverted";
  after: number;
  spared: Array<number>;
  messages: number;
  tool_calls: number;
  context: Context | null;
}

export interface Review {
  files: Array<ChangedFile>;
  count: number;
  is_repository: boolean;
  branch: string | null;
}

export interface Rewind {
  overwrite?: Array<string>;
  keep?: Array<string>;
}

export interface RewindPlan {
  files: Array<Restoration>;
  left_out: Array<LeftOut>;
}

export interface Rewound {
  seq: number;
  at: number;
  type: "rewound";
  id: string;
  undone: Array<string>;
  count: number;
  paths: Array<string>;
  is_complete: boolean;
}

export interface Routine {
  engine: "claude" | "codex" | null;
  access: "plan" | "guided" | "edit" | null;
  model: string | null;
  effort: "low" | "medium" | "high" | "max" | null;
  dont_ask: boolean | null;
  name: string;
  prompt: string;
  project_id: string | null;
  agent_id: string | null;
  enabled: boolean;
  schedule: string;
  timezone: string;
  event: "chat_archived" | "turn_failed" | null;
  limit_seconds: number | null;
  limit_output_bytes: number | null;
  id: string;
  schedule_words: string;
  next_run_at: number | null;
  has_webhook: boolean;
}

export interface RoutineDefinition {
  engine?: "claude" | "codex" | null;
  access?: "plan" | "guided" | "edit" | null;
  model?: string | null;
  effort?: "low" | "medium" | "high" | "max" | null;
  dont_ask?: boolean | null;
  name: string;
  prompt: string;
  project_id?: string | null;
  agent_id?: string | null;
  enabled?: boolean;
  schedule?: string;
  timezone?: string;
  event?: "chat_archived" | "turn_failed" | null;
  limit_seconds?: number | null;
  limit_output_bytes?: number | null;
}

export interface RoutineList {
  routines: Array<Routine>;
}

export interface Run {
  at: number;
  trigger: "schedule" | "webhook" | "event" | "manual";
  chat_id: string | null;
  status: "completed" | "stopped" | "failed" | "interrupted" | "running" | "waiting" | "deleted" | null;
  problem: string;
}

export interface RunList {
  runs: Array<Run>;
}

export interface SaveNotebook {
  type: "save";
  id: number;
  path: string;
}

export interface SchedulePreview {
  words: string;
  next_runs: Array<number>;
}

export interface SearchHit {
  chat_id: string;
  message_id: string;
  seq: number;
  before: string;
  match: string;
  after: string;
}

export interface SearchHits {
  hits: Array<SearchHit>;
  has_more: boolean;
}

export interface SendMessage {
  engine?: "claude" | "codex" | null;
  access?: "plan" | "guided" | "edit" | null;
  model?: string | null;
  effort?: "low" | "medium" | "high" | "max" | null;
  dont_ask?: boolean | null;
  id: string;
  text: string;
  attachments?: Array<string>;
  focus?: Focus | null;
  replaces?: string | null;
  project_id?: string | null;
  branch?: string | null;
  agent_id?: string | null;
}

export interface ServerOptions {
  demo: boolean;
  allow_dont_ask: boolean;
  engines: Array<"claude" | "codex">;
  access: Array<"plan" | "guided" | "edit">;
  models: Record<string, Array<string>>;
  default_models: Record<string, string>;
  unattended: TurnLimits;
  lock_budgets: boolean;
  sweep: boolean;
  self_management: boolean;
  has_git: boolean;
  root: string;
  max_message_bytes: number;
  max_attachments: number;
  max_attachment_bytes: number;
}

export interface SetOutputs {
  type: "outputs";
  index: number;
  outputs: Array<Record<string, unknown>>;
  execution_count: number | null;
  running: boolean;
}

export interface Shown {
  text: string;
  pictures: Array<string>;
}

export interface SlashCommand {
  name: string;
  description: string;
  argument_hint: string;
}

export interface SlashCommands {
  commands: Array<SlashCommand>;
}

export interface SpeechModel {
  status: "loading" | "ready";
  progress: number;
  max_seconds: number;
}

export interface Starred {
  seq: number;
  at: number;
  type: "starred";
  starred: boolean;
}

export interface SubagentNote {
  seq: number;
  at: number;
  type: "subagent_note";
  parent_call_id: string;
  thinking: boolean;
  text: string;
}

export interface TabAnswer {
  type: "answer";
  id: number;
  error?: string;
  stale?: boolean;
  version?: number;
  notebook?: Record<string, unknown> | null;
}

export interface TabHello {
  type: "hello";
}

export interface Tail {
  messages: number;
  tool_calls: number;
  undoes_clear: boolean;
}

export interface Text {
  seq: number;
  at: number;
  type: "text";
  message_id: string;
  text: string;
}

export interface Thinking {
  seq: number;
  at: number;
  type: "thinking";
  message_id: string;
  text: string;
}

export interface Titled {
  seq: number;
  at: number;
  type: "titled";
  title: string;
}

export interface TodoChange {
  id: string;
  text: string | null;
  status: "pending" | "in_progress" | "completed" | "deleted" | null;
}

export interface ToolBackgrounded {
  seq: number;
  at: number;
  type: "tool_backgrounded";
  call_id: string;
}

export interface ToolCall {
  seq: number;
  at: number;
  type: "tool_call";
  call_id: string;
  parent_call_id: string | null;
  name: string;
  kind: "read" | "search" | "edit" | "command" | "run" | "web" | "agent" | "todo" | "question" | "plan" | "wait" | "other";
  title: string;
  subject: string;
  description: string;
  input: Record<string, unknown>;
  diff: Array<string>;
}

export interface ToolResult {
  seq: number;
  at: number;
  type: "tool_result";
  call_id: string;
  status: "succeeded" | "failed" | "rejected" | "stopped";
  summary: string;
  output: string;
  diff: Array<string>;
  todo: TodoChange | null;
  images: Array<Attachment>;
}

export interface TurnEnded {
  seq: number;
  at: number;
  type: "turn_ended";
  turn_id: string;
  outcome: "completed" | "stopped" | "failed" | "interrupted";
  failure: Failure | null;
  model: string | null;
  billing: "subscription" | "api_key" | "cloud" | null;
}

export interface TurnLimits {
  seconds: number;
  output_bytes: number;
}

export interface TurnStarted {
  seq: number;
  at: number;
  type: "turn_started";
  turn_id: string;
  origin: "user" | "engine" | "compaction";
}

export interface Unprotected {
  seq: number;
  at: number;
  type: "unprotected";
  reason: string;
}

export interface Usage {
  seq: number;
  at: number;
  type: "usage";
  tokens: number;
  input_tokens: number;
  cost_usd: number;
  purpose: "turn" | "title" | "enhance";
}

export interface UserMessage {
  seq: number;
  at: number;
  type: "user_message";
  message_id: string;
  text: string;
  attachments: Array<Attachment>;
  focus: Array<Focus>;
  publishing: Publishing | null;
  sender: string;
}

export interface WarmChat {
  path?: string | null;
  engine?: "claude" | "codex" | null;
  agent_id?: string | null;
}

export interface Watch {
  chat_id: string;
  after: number | null;
}

export interface WebhookKey {
  key: string;
}

export interface Withdrawn {
  seq: number;
  at: number;
  type: "withdrawn";
  message_id: string;
}

export interface Worktree {
  branch: string;
  top: string;
  folder: string;
}

export interface WorktreeState {
  files: number;
  commits: number;
  is_shared: boolean;
}

export type ChatEvent =
  | ChatCreated
  | EngineChanged
  | AccessChanged
  | ModelChanged
  | EffortChanged
  | DontAskChanged
  | MessageQueued
  | MessageUnqueued
  | UserMessage
  | TurnStarted
  | TurnEnded
  | Text
  | Thinking
  | Withdrawn
  | SubagentNote
  | ToolCall
  | ToolBackgrounded
  | ToolResult
  | RequestOpened
  | RequestClosed
  | Retrying
  | ContextMeasured
  | Usage
  | Marker
  | Unprotected
  | FilesChanged
  | Rewound
  | ContextCleared
  | Reverted
  | Forked
  | Promoted
  | Retired
  | Titled
  | Starred
  | Archived;

export type Frame =
  | Hello
  | ChatChanged
  | ChatDeleted
  | Read
  | Events
  | Latest
  | Heartbeat
  | Refused;

export type TabFrame =
  | TabHello
  | ReadNotebook
  | ChangeNotebook
  | SaveNotebook
  | LookAtFile
  | AgentsWork
  | Checked
  | Heartbeat
  | Refused;
