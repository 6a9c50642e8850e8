import type { DocumentRegistry } from "@jupyterlab/docregistry";
import type { Contents } from "@jupyterlab/services";
import { Socket } from "../../client/socket";
import type * as wire from "../../protocol/generated";
import { warnUnknown } from "../../protocol/unknown";
import { warnNotUndone } from "./bars";
import type { NotebookContext } from "./FileSync";
import { OpenEditor } from "./OpenEditor";
import { type Answer, OpenNotebook } from "./OpenNotebook";

type Request = wire.ReadNotebook | wire.ChangeNotebook | wire.SaveNotebook | wire.SaveEditor;

const LOST = "The Jupyter server cannot be reached, so nothing was checked.";

/** Tells the server which files this tab has open, and carries out its requests for them. */
export class NotebookLink {
  private readonly open = new Map<DocumentRegistry.Context, OpenNotebook>();
  private readonly editors = new Map<DocumentRegistry.Context, OpenEditor>();
  private readonly checks = new Map<string, (result: wire.Checked) => void>();
  private socket: Socket<wire.TabFrame, wire.FromTab> | null = null;
  // Counts connections. A request id is valid only on the connection that it came from.
  private connection = 0;
  private isConnected = false;
  // The notebooks whose files must be checked, because they may have changed while disconnected.
  private needsFileCheck = new Set<OpenNotebook>();

  constructor(
    private readonly contents: Contents.IManager,
    private readonly closeDeleted: (path: string) => void,
  ) {
    addEventListener("focus", () => this.sendOpenFiles());
  }

  /** The context must be ready. */
  register(context: NotebookContext): OpenNotebook {
    const known = this.open.get(context);
    if (known) return known;
    const notebook = new OpenNotebook(context, this.contents);
    this.open.set(context, notebook);
    notebook.needsSave.connect(() => this.send({ type: "edited", path: context.localPath }));
    this.watch(context);
    return notebook;
  }

  /** The context must be ready. */
  registerEditor(context: DocumentRegistry.Context): void {
    if (this.editors.has(context)) return;
    this.editors.set(context, new OpenEditor(context, this.contents));
    this.watch(context);
  }

  removeMarks(notebook: OpenNotebook, marks: wire.Mark[], type: "drop_mark" | "hide_mark"): void {
    notebook.setMarks(notebook.marks.filter((mark) => !marks.includes(mark)));
    const path = notebook.context.localPath;
    this.send({ type, path, cell_ids: marks.map((mark) => mark.cell_id) });
  }

  undoMark({ context }: OpenNotebook, { cell_id }: wire.Mark): void {
    if (this.isConnected)
      this.send({ type: "undo_mark", path: context.localPath, cell_ids: [cell_id] });
    else warnNotUndone("The Jupyter server cannot be reached.");
  }

  isChecking(path: string): boolean {
    return this.checks.has(path);
  }

  /** Starts a check from the top. Returns a function that cancels it. */
  check(path: string, ended: (result: wire.Checked) => void): () => void {
    this.checks.set(path, ended);
    if (this.isConnected) this.send({ type: "start_check", path });
    else this.failChecks();
    return () => {
      this.checks.delete(path);
      this.send({ type: "cancel_check", path });
    };
  }

  private watch(context: DocumentRegistry.Context): void {
    context.pathChanged.connect(() => this.sendOpenFiles());
    // A report tells the server that the user works in this tab. A merge makes the model dirty
    // for an instant, which must not count as that.
    let wasDirty = context.model.dirty;
    const reportIfChanged = () => {
      if (context.isDisposed || context.model.dirty === wasDirty) return;
      wasDirty = context.model.dirty;
      this.sendOpenFiles();
    };
    context.model.stateChanged.connect((_, { name }) => {
      if (name === "dirty") queueMicrotask(reportIfChanged);
    });
    context.disposed.connect(() => this.release(context));
    this.socket ??= new Socket("panel/notebooks", {
      frame: (frame) => this.receive(frame),
      lost: () => this.onDisconnect(),
      canDisconnectWhenHidden: () =>
        this.open.size === 0 &&
        this.checks.size === 0 &&
        ![...this.editors.keys()].some(({ model }) => model.dirty),
    });
    this.sendOpenFiles();
  }

  private release(context: DocumentRegistry.Context): void {
    this.open.delete(context);
    this.editors.delete(context);
    this.sendOpenFiles();
    if (this.open.size > 0 || this.editors.size > 0 || this.checks.size > 0) return;
    this.socket?.close();
    this.socket = null;
    this.onDisconnect();
  }

  private receive(frame: wire.TabFrame): void {
    switch (frame.type) {
      case "hello":
        this.isConnected = true;
        this.sendOpenFiles();
        if (this.connection > 0) this.needsFileCheck = new Set(this.open.values());
        for (const editor of this.editors.values()) editor.checkFile();
        this.connection += 1;
        break;
      case "read":
      case "change":
      case "save":
      case "save_editor":
        void this.answer(frame);
        break;
      case "work": {
        const notebook = this.notebookAt(frame.path);
        notebook?.applyAgentWork(frame);
        if (notebook && this.needsFileCheck.delete(notebook)) notebook.checkFile();
        break;
      }
      case "look":
        this.notebookAt(frame.path)?.checkFile();
        for (const editor of this.editorsAt(frame.path)) editor.checkFile();
        break;
      case "deleted":
        this.closeDeleted(frame.path);
        break;
      case "undo_failed":
        warnNotUndone(frame.message);
        break;
      case "checked":
        this.checks.get(frame.path)?.(frame);
        this.checks.delete(frame.path);
        break;
      case "refused":
        console.warn("Paddock:", frame.message);
        break;
      case "heartbeat":
        break;
      default:
        warnUnknown(frame);
    }
  }

  private async answer(request: Request): Promise<void> {
    const { connection } = this;
    const answer = await this.carryOut(request).catch((error) => ({
      error: String(error?.message ?? error),
    }));
    if (connection === this.connection) this.send({ type: "answer", id: request.id, ...answer });
  }

  private async carryOut(request: Request): Promise<Answer> {
    if (request.type !== "save_editor") {
      return this.notebookAt(request.path)?.answer(request) ?? { stale: true };
    }
    for (const editor of this.editorsAt(request.path)) await editor.save();
    return {};
  }

  private onDisconnect(): void {
    this.isConnected = false;
    for (const notebook of this.open.values()) notebook.clearAgentRuns();
    this.failChecks();
  }

  private failChecks(): void {
    const failure = { type: "checked", passed: false, details: "", cell_number: null } as const;
    for (const [path, ended] of this.checks)
      ended({ ...failure, path, summary: LOST, findings: [] });
    this.checks.clear();
  }

  private notebookAt(path: string): OpenNotebook | undefined {
    return [...this.open.values()].find(({ context }) => context.localPath === path);
  }

  private editorsAt(path: string): OpenEditor[] {
    return [...this.editors.values()].filter(({ context }) => context.localPath === path);
  }

  private sendOpenFiles(): void {
    const notebooks = [...this.open.keys()].map(heldFile);
    const editors = [...this.editors.keys()].map(heldFile);
    this.send({ type: "holding", notebooks, editors });
  }

  private send(message: wire.FromTab["message"]): void {
    this.socket?.send({ message });
  }
}

function heldFile({ localPath, model }: DocumentRegistry.Context): wire.HeldFile {
  return { path: localPath, dirty: Boolean(model.dirty) };
}
