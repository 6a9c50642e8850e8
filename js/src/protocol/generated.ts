// Generated from paddock_jupyter/protocol by scripts/generate_types.py. Do not edit.

export interface AccessChanged {
  seq: number;
  at: number;
  type: "access_changed";
  access: "plan" | "guided" | "edit";
}

export interface Adopt {
  overwrite_cells?: Array<string>;
  overwrite_variables?: Array<string>;
}

export interface Adopted {
  seq: number;
  at: number;
  type: "adopted";
  id: string;
  notebook: string;
  variant: string;
  cells: number;
  variables: Array<string>;
  kept_cells: Array<number>;
  kept_variables: Array<string>;
}

export interface AdoptedCell {
  id: string;
  number: number;
  first_line: string;
  action: "add" | "change" | "update outputs" | "delete";
  is_conflict: boolean;
}

export interface AdoptedVariable {
  name: string;
  is_removed: boolean;
  is_conflict: boolean;
}

export interface AdoptionPlan {
  cells: Array<AdoptedCell>;
  moves_cells: boolean;
  variables: Array<AdoptedVariable>;
  variables_left_out: Array<MissingVariable>;
  note: string;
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

export interface AnswerEnd {
  type: "end";
  text: string;
  problem: string | null;
  engine_name: string;
  spent: Spent;
  today: Spent;
}

export interface AnswerRequest {
  decision: "allow" | "deny";
  scope?: "once" | "chat";
  reason?: string;
  answers?: Array<string>;
}

export interface AnswerText {
  type: "text";
  text: string;
  restart: boolean;
}

export interface Archived {
  seq: number;
  at: number;
  type: "archived";
  archived: boolean;
}

export interface AskOpinion {
  engine: "claude" | "codex";
  model: string;
}

export interface AssistReady {
  engine_name: string;
  today: Spent;
}

export interface Attachment {
  id: string;
  name: string;
  size: number;
  image_type: string | null;
}

export interface CellChoice {
  id: string;
  number: number;
  first_line: string;
}

export interface CellDiff {
  note: string;
  lines: Array<DiffLine>;
  before: Shown | null;
  after: Shown | null;
  number: number;
  cell_id: string | null;
  status: "added" | "modified" | "deleted" | "renamed";
  is_output_only: boolean;
  revert_key: string | null;
}

export interface CellMention {
  start: number;
  text: string;
  path: string;
  cell_id: string;
}

export interface CellPlace {
  path: string;
  id: string;
  number: number;
}

export interface CellRequest {
  path?: string | null;
  engine?: "claude" | "codex" | null;
  model?: string | null;
  cell_type?: "code" | "markdown" | "raw";
  language?: string;
  before?: string;
  after?: string;
  above?: Array<NearbyCell>;
  below?: Array<NearbyCell>;
}

export interface CellRevertPlan {
  state: "as_shown" | "changed_since" | "run_since" | "reverted";
  number: number | null;
  source: string;
  seen: string;
}

export interface CellStatus {
  id: string;
  state: "fresh" | "edited" | "stale" | "not_run" | "unknown";
  reason: string;
}

export interface CellsMentioned {
  seq: number;
  at: number;
  type: "cells_mentioned";
  message_id: string;
  mentions: Array<CellMention>;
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
  change: InsertCell | EditCell | MoveCell | DeleteCell | SetOutputs | SetKernel;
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
  steering: Array<string>;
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

export interface CheckFinding {
  kind: "failed" | "different" | "not_compared" | "skipped";
  cell_id: string;
  cell_number: number;
  why: string;
  error: string;
  old: string;
  new: string;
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
  findings: Array<CheckFinding>;
}

export interface Choice {
  label: string;
  description: string;
}

export interface Claim {
  message_id: string;
  text: string;
  start: number;
  state: "in_cell" | "throwaway" | "outdated" | "not_found";
  note: string;
  path: string | null;
  cell_id: string | null;
  cell_number: number | null;
  output_id: string | null;
  can_keep: boolean;
  markdown_cell: MarkdownCell | null;
}

export interface ClaimList {
  claims: Array<Claim>;
}

export interface CompactChat {
  instructions?: string;
}

export interface ComparedCell {
  id: string;
  number: number;
  type: string;
  source: string;
  changed_lines: Array<number>;
  outputs: Array<Record<string, unknown>>;
  warning: string;
}

export interface ComparedNotebook {
  path: string;
  variant_id: string | null;
  is_trusted: boolean;
}

export interface ComparedRow {
  cells: Array<ComparedCell | null>;
}

export interface Comparison {
  notebooks: Array<ComparedNotebook>;
  rows: Array<ComparedRow>;
  same_cells: number;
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

export interface EditRequest {
  path?: string | null;
  engine?: "claude" | "codex" | null;
  model?: string | null;
  cell_type?: "code" | "markdown" | "raw";
  language?: string;
  before?: string;
  after?: string;
  above?: Array<NearbyCell>;
  below?: Array<NearbyCell>;
  selected?: string;
  instructions: Array<string>;
  proposal?: string | null;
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
  billing: "subscription" | "api_key" | "cloud" | "self_hosted" | null;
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

export interface FileDeleted {
  type: "deleted";
  path: string;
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

export interface Finding {
  title: string;
  detail: string;
  path: string | null;
  cell_id: string | null;
  cell_number: number | null;
  line: number | null;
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
  variant: VariantStart | null;
}

export interface FromTab {
  message: Holding | TabAnswer | MarkCommand | UserEdited | CheckFromTop;
}

export interface Grant {
  key: string;
  label: string;
}

export interface Heartbeat {
  type: "heartbeat";
}

export interface HeldFile {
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
  notebooks: Array<HeldFile>;
  editors?: Array<HeldFile>;
}

export interface InsertCell {
  type: "insert";
  index: number;
  cell_id: string;
  cell_type: "code" | "markdown" | "raw";
  source: string;
}

export interface KeptCell {
  path: string | null;
  cell_id: string;
  cell_number: number;
  summary: string;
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

export interface LimitNear {
  seq: number;
  at: number;
  type: "limit_near";
  percent_used: number | null;
  resets_at: number | null;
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

export interface MarkCommand {
  type: "drop_mark" | "undo_mark" | "hide_mark";
  path: string;
  cell_ids: Array<string>;
}

export interface MarkRead {
  seq: number | null;
}

export interface MarkdownCell {
  chat_id: string;
  path: string | null;
  id: string;
  number: number;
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
  steer: boolean;
}

export interface MessageUnqueued {
  seq: number;
  at: number;
  type: "message_unqueued";
  message_id: string;
}

export interface MissingVariable {
  name: string;
  reason: string;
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

export interface MoveProject {
  path: string;
}

export interface NearbyCell {
  cell_type: "code" | "markdown" | "raw";
  source: string;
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

export interface NotebookChoices {
  path: string;
  cells: Array<CellChoice>;
  variables: Array<VariableChoice>;
}

export interface NotebookPaths {
  paths: Array<string>;
}

export interface NotebookStatus {
  cells: Array<CellStatus>;
  can_run_stale: boolean;
  is_running_stale: boolean;
  note: string;
  checksum: number;
}

export interface NotesChanged {
  type: "notes";
  project_id: string;
}

export interface OpenProject {
  path: string;
  trusted?: boolean | null;
}

export interface OpinionEnded {
  seq: number;
  at: number;
  type: "opinion_ended";
  opinion_id: string;
  outcome: "completed" | "stopped" | "failed" | "interrupted";
  failure: Failure | null;
  summary: string;
  findings: Array<Finding>;
  tokens: number;
  cost_usd: number;
}

export interface OpinionStarted {
  seq: number;
  at: number;
  type: "opinion_started";
  opinion_id: string;
  turn_id: string;
  reviewer: Reviewer;
}

export interface Origin {
  kind: "schedule" | "webhook" | "event" | "manual" | "spawned" | "outside" | "second_opinion";
  routine_id: string | null;
  routine_name: string;
  spawners: Array<string>;
  causes: Array<string>;
  limits: TurnLimits | null;
}

export interface OutputLine {
  text: string;
  progress: number | null;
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

export interface ProjectMoved {
  type: "project";
  project: Project;
}

export interface ProjectNotes {
  notes: Array<Note>;
  user_text: string;
  sweep_text: string;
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
  as_shown: boolean;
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
  cell_numbers: Array<number>;
  language: string;
}

export interface Restoration {
  path: string;
  action: "restore" | "delete" | "bring back";
  doubt: string;
}

export interface RestoreOffer {
  snapshot: string;
  at: number;
  variables: Array<string>;
  variables_left_out: Array<VariableLeftOut>;
  replaces: Array<string>;
}

export interface RestoreStatus {
  offer: RestoreOffer | null;
}

export interface RestoreTail {
  seq: number;
}

export interface RestoredVariables {
  variables: Array<string>;
  variables_left_out: Array<VariableLeftOut>;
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

export interface RevertCell {
  file: string;
  key: string;
  seen: string;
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

export interface Reviewer {
  engine: "claude" | "codex";
  model: string;
  name: string;
}

export interface ReviewerList {
  reviewers: Array<Reviewer>;
  notes: Array<string>;
}

export interface Rewind {
  overwrite_variables?: Array<VariableName>;
  keep_variables?: Array<VariableName>;
  overwrite?: Array<string>;
  keep?: Array<string>;
  variables?: boolean;
}

export interface RewindPlan {
  variables: Array<VariableRestoration>;
  variables_left_out: Array<VariableLeftOut>;
  kernel_settings: Array<VariableRestoration>;
  variable_notes: Array<string>;
  files: Array<Restoration>;
  left_out: Array<LeftOut>;
}

export interface RewindableSteps {
  ids: Array<string>;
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
  brings_back: boolean;
  variables: Array<string>;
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
  problems: Record<string, string>;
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

export interface Running {
  type: "running";
  chat_id: string;
  cells: Array<RunningCell>;
}

export interface RunningCell {
  call_id: string;
  notebook: string;
  path: string | null;
  cell_id: string | null;
  number: number | null;
  position: number;
  total: number;
  is_waiting: boolean;
  since: number;
  lines: Array<OutputLine>;
}

export interface SaveEditor {
  type: "save_editor";
  id: number;
  path: string;
}

export interface SaveNotebook {
  type: "save";
  id: number;
  path: string;
}

export interface SavedReport {
  path: string;
  has_warnings: boolean;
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

export interface SecondOpinion {
  id: string;
  turn_id: string;
  reviewer: Reviewer;
  status: "running" | "completed" | "stopped" | "failed" | "interrupted";
  failure: Failure | null;
  summary: string;
  findings: Array<ShownFinding>;
}

export interface SecondOpinionList {
  opinions: Array<SecondOpinion>;
}

export interface SendFinding {
  index: number;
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
  steer?: boolean;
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

export interface SetKernel {
  type: "kernel";
  kernel_id: string;
  kernelspec: Record<string, string>;
  language_info: Record<string, unknown>;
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
  parts: Array<TextPart>;
  pictures: Array<string>;
  differing_pictures: Array<number>;
}

export interface ShownFinding {
  finding: Finding;
  place: string;
  lab_path: string | null;
  is_gone: boolean;
  is_sent: boolean;
}

export interface SilenceBegan {
  seq: number;
  at: number;
  type: "silence_began";
  seconds: number;
}

export interface SilenceEnded {
  seq: number;
  at: number;
  type: "silence_ended";
}

export interface SlashCommand {
  name: string;
  description: string;
  argument_hint: string;
}

export interface SlashCommands {
  commands: Array<SlashCommand>;
}

export interface SourceOutput {
  code: string;
  text: string;
}

export interface SpeechModel {
  status: "loading" | "ready";
  progress: number;
  max_seconds: number;
}

export interface Spent {
  tokens: number;
  cost_usd: number;
}

export interface StaleRun {
  summary: string;
  failed_cell_id: string | null;
}

export interface Starred {
  seq: number;
  at: number;
  type: "starred";
  starred: boolean;
}

export interface StartVariant {
  path: string;
  message_id?: string | null;
}

export interface StartVariantWithoutChat {
  engine?: "claude" | "codex" | null;
  access?: "plan" | "guided" | "edit" | null;
  model?: string | null;
  effort?: "low" | "medium" | "high" | "max" | null;
  dont_ask?: boolean | null;
  path: string;
  project_id: string;
  agent_id?: string | null;
}

export interface StartedVariant {
  chat: Chat;
  path: string;
  variables_left_out: Array<MissingVariable>;
}

export interface SteeringMessage {
  seq: number;
  at: number;
  type: "steering_message";
  message_id: string;
  turn_id: string;
  text: string;
  attachments: Array<Attachment>;
  focus: Array<Focus>;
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
  is_trusted?: boolean;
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

export interface TextPart {
  text: string;
  differs: boolean;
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
  is_generated: boolean;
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
  billing: "subscription" | "api_key" | "cloud" | "self_hosted" | null;
  is_cut: boolean;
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

export interface UndoFailed {
  type: "undo_failed";
  message: string;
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

export interface UserEdited {
  type: "edited";
  path: string;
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

export interface VariableChoice {
  name: string;
  detail: string;
}

export interface VariableLeftOut {
  path: string;
  name: string;
  reason: string;
}

export interface VariableName {
  path: string;
  name: string;
}

export interface VariableRestoration {
  path: string;
  name: string;
  action: "restore" | "delete" | "bring back";
  doubt: string;
  note: string;
}

export interface VariablesChanged {
  seq: number;
  at: number;
  type: "variables_changed";
  turn_id: string;
  count: number | null;
  names: Array<string>;
}

export interface VariablesNotSaved {
  seq: number;
  at: number;
  type: "variables_not_saved";
  turn_id: string;
  notebook: string;
  reason: string;
}

export interface Variant {
  id: string;
  group_id: string;
  path: string;
  original_path: string;
  original_chat_id: string;
}

export interface VariantList {
  variants: Array<Variant>;
}

export interface VariantStart {
  notebook: string;
  original: string;
  variables_left_out: Array<MissingVariable>;
}

export interface WarmAssist {
  path?: string | null;
  engine?: "claude" | "codex" | null;
  model?: string | null;
  purpose: "edit" | "completion";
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

export interface Working {
  type: "working";
  chat_id: string;
  action: "create" | "change" | "run";
  path: string;
  cell_id: string | null;
  number: number | null;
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
  | SteeringMessage
  | TurnStarted
  | TurnEnded
  | Text
  | Thinking
  | Withdrawn
  | CellsMentioned
  | SubagentNote
  | OpinionStarted
  | OpinionEnded
  | ToolCall
  | ToolBackgrounded
  | ToolResult
  | RequestOpened
  | RequestClosed
  | Retrying
  | SilenceBegan
  | SilenceEnded
  | LimitNear
  | ContextMeasured
  | Usage
  | Marker
  | Unprotected
  | FilesChanged
  | VariablesChanged
  | VariablesNotSaved
  | Rewound
  | ContextCleared
  | Reverted
  | Forked
  | Adopted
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
  | ProjectMoved
  | NotesChanged
  | Events
  | Latest
  | Working
  | Running
  | Heartbeat
  | Refused;

export type TabFrame =
  | TabHello
  | ReadNotebook
  | ChangeNotebook
  | SaveNotebook
  | SaveEditor
  | LookAtFile
  | FileDeleted
  | AgentsWork
  | UndoFailed
  | Checked
  | Heartbeat
  | Refused;
