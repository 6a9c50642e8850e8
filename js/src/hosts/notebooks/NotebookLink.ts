import type { Contents } from "@jupyterlab/services";
import { Socket } from "../../client/socket";
import type * as wire from "../../protocol/generated";
import { passOver } from "../../protocol/unknown";
import type { NotebookContext } from "./FileSync";
import { OpenNotebook } from "./OpenNotebook";

type Request = wire.ReadNotebook | wire.ChangeNotebook | wire.SaveNotebook;

const LOST = "The Jupyter server cannot be reached, so nothing was checked.";

/** Tells the server which notebooks this tab has open, and does what it asks with them. */
export class NotebookLink {
  private readonly open = new Map<NotebookContext, OpenNotebook>();
  private readonly checks = new Map<string, (result: wire.Checked) => void>();
  private socket: Socket<wire.TabFrame, wire.FromTab> | null = null;
  // Rises with each connection, since a request's id means nothing to the next.
  private connection = 0;
  private isGreeted = false;
  // Their files may have changed while there was no connection.
  private unlooked = new Set<OpenNotebook>();

  constructor(private readonly contents: Contents.IManager) {
    addEventListener("focus", () => this.tellHolding());
  }

  /** The context must be ready. */
  hold(context: NotebookContext): OpenNotebook {
    const known = this.open.get(context);
    if (known) return known;
    const notebook = new OpenNotebook(context, this.contents);
    this.open.set(context, notebook);
    context.pathChanged.connect(() => this.tellHolding());
    context.model.stateChanged.connect((_, { name }) => name === "dirty" && this.tellHolding());
    context.disposed.connect(() => this.release(context));
    this.socket ??= new Socket("panel/notebooks", {
      frame: (frame) => this.receive(frame),
      lost: () => this.lose(),
    });
    this.tellHolding();
    return notebook;
  }

  dropMarks(notebook: OpenNotebook, marks: wire.Mark[]): void {
    notebook.setMarks(notebook.marks.filter((mark) => !marks.includes(mark)));
    const path = notebook.context.localPath;
    for (const { cell_id } of marks) this.send({ type: "drop_mark", path, cell_id });
  }

  isChecking(path: string): boolean {
    return this.checks.has(path);
  }

  /** Returns the function that cancels it. */
  check(path: string, ended: (result: wire.Checked) => void): () => void {
    this.checks.set(path, ended);
    if (this.isGreeted) this.send({ type: "start_check", path });
    else this.failChecks();
    return () => {
      this.checks.delete(path);
      this.send({ type: "cancel_check", path });
    };
  }

  private release(context: NotebookContext): void {
    this.open.delete(context);
    this.tellHolding();
    if (this.open.size > 0 || this.checks.size > 0) return;
    this.socket?.close();
    this.socket = null;
    this.lose();
  }

  private receive(frame: wire.TabFrame): void {
    switch (frame.type) {
      case "hello":
        this.isGreeted = true;
        this.tellHolding();
        this.unlooked = new Set(this.connection++ > 0 ? this.open.values() : []);
        break;
      case "read":
      case "change":
      case "save":
        void this.answer(frame);
        break;
      case "work": {
        const notebook = this.at(frame.path);
        notebook?.noteWork(frame);
        if (notebook && this.unlooked.delete(notebook)) notebook.look();
        break;
      }
      case "look":
        this.at(frame.path)?.look();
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
        passOver(frame);
    }
  }

  private async answer(request: Request): Promise<void> {
    const { connection } = this;
    const working = this.at(request.path)?.answer(request) ?? Promise.resolve({ stale: true });
    const answer = await working.catch((error) => ({ error: String(error?.message ?? error) }));
    if (connection === this.connection) this.send({ type: "answer", id: request.id, ...answer });
  }

  private lose(): void {
    this.isGreeted = false;
    for (const notebook of this.open.values()) notebook.forgetRuns();
    this.failChecks();
  }

  private failChecks(): void {
    const failure = { type: "checked", passed: false, details: "", cell_number: null } as const;
    for (const [path, ended] of this.checks) ended({ ...failure, path, summary: LOST });
    this.checks.clear();
  }

  private at(path: string): OpenNotebook | undefined {
    return [...this.open.values()].find(({ context }) => context.localPath === path);
  }

  private tellHolding(): void {
    const notebooks = [...this.open.keys()].map(({ localPath, model }) => ({
      path: localPath,
      dirty: Boolean(model.dirty),
    }));
    this.send({ type: "holding", notebooks });
  }

  private send(message: wire.FromTab["message"]): void {
    this.socket?.send({ message });
  }
}
