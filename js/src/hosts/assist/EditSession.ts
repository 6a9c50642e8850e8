import type { JupyterFrontEnd } from "@jupyterlab/application";
import { Notification } from "@jupyterlab/apputils";
import type { Cell } from "@jupyterlab/cells";
import type { NotebookMode, NotebookPanel } from "@jupyterlab/notebook";
import { assistApi } from "../../client/assist";
import { messageOf } from "../../client/http";
import type { EditRequest } from "../../protocol/generated";
import { CellAnchor } from "./CellAnchor";
import { replaceInOneStep, returnToCell, selectionOf } from "./cellText";
import { kernelPath, sourceOf, surroundings } from "./context";
import { describeCost } from "./cost";
import { EditBox } from "./EditBox";
import { followRange, mergeTexts, type Range, withUnreachedLines } from "./texts";

/** The cell's text at one moment, and the part of it that is to be replaced. */
interface Target extends Range {
  source: string;
}

interface Proposal {
  target: Target;
  instructions: string[];
  text: string;
}

const INSTRUCTIONS_KEPT = 20;
const CONFLICT = "These lines have changed since you asked, so the proposal no longer fits.";

/** One use of Edit here on one cell, from the opening of its prompt to Accept or Reject. */
export class EditSession {
  private readonly box: EditBox;
  private readonly anchor: CellAnchor;
  private readonly selection: Target | null;
  private modeBefore: NotebookMode = "command";
  private proposal: Proposal | null = null;
  private writing: (Proposal & { abort: AbortController }) | null = null;
  private problem: string | null = null;
  private hasAsked = false;

  constructor(
    private readonly app: JupyterFrontEnd,
    private readonly panel: NotebookPanel,
    cell: Cell,
    private readonly onClosed: () => void,
  ) {
    const source = sourceOf(cell);
    const range = selectionOf(cell);
    this.selection = range && { ...range, source };
    const subject = range ? "the selection" : "this cell";
    this.box = new EditBox(source.trim() ? `Say how to change ${subject}` : "Say what to write", {
      send: (instruction) => void this.ask(instruction),
      askAgain: () => void this.ask(null),
      accept: () => this.accept(),
      reject: () => this.leave(this.modeBefore),
      entered: () => void this.warm(),
    });
    this.anchor = new CellAnchor(panel, cell, this.box.node, {
      changed: () => this.draw(),
      lost: () => this.onCellLost(),
    });
    this.draw();
  }

  focus(modeBefore: NotebookMode, typed: string): void {
    this.modeBefore = modeBefore;
    this.box.input.value += typed;
    this.box.input.focus();
  }

  /** This also has the variables read again, since the user may have run a cell meanwhile. */
  private async warm(): Promise<void> {
    try {
      const path = kernelPath(this.app, this.panel);
      const { engine_name } = await assistApi.warm({ purpose: "edit", path });
      if (!this.hasAsked) this.box.setCost(engine_name);
    } catch (error) {
      if (this.hasAsked) return;
      this.problem = messageOf(error);
      this.draw();
    }
  }

  /** With null, the same is asked again of the cell as it is now. */
  private async ask(instruction: string | null): Promise<void> {
    const outdated = this.writing;
    outdated?.abort.abort();
    const earlier = (outdated ?? this.proposal)?.instructions ?? [];
    const instructions = instruction === null ? earlier : [...earlier, instruction];
    const abort = new AbortController();
    const writing = { target: this.target(), instructions, text: "", abort };
    const request = this.request(writing);
    this.writing = writing;
    this.problem = null;
    this.hasAsked = true;
    this.draw();
    try {
      for await (const line of assistApi.edit(request, abort.signal)) {
        if (abort.signal.aborted) return;
        const isFirstText = !writing.text;
        writing.text = line.text;
        if (line.type === "text") {
          this.draw();
          if (isFirstText) this.box.reveal();
        } else {
          this.box.setCost(`${line.engine_name} · ${describeCost(line.spent)}`);
          this.problem = line.problem;
        }
      }
    } catch (error) {
      if (abort.signal.aborted) return;
      this.problem = messageOf(error);
    }
    this.writing = null;
    if (this.problem === null) this.proposal = writing;
    else this.box.input.value ||= instruction ?? "";
    this.draw();
    this.box.reveal();
  }

  private target(): Target {
    const source = sourceOf(this.anchor.cell);
    if (!this.selection) return { source, from: 0, to: source.length };
    return { source, ...followRange(this.selection, this.selection.source, source) };
  }

  private request({ target: { source, from, to }, instructions }: Proposal): EditRequest {
    // A model that revised a proposal for an older text would undo what the user has typed since.
    const canRevise =
      this.proposal?.target.source === source &&
      this.proposal.instructions.length === instructions.length - 1;
    return {
      ...surroundings(this.app, this.panel, this.anchor.cell),
      before: source.slice(0, from),
      selected: source.slice(from, to),
      after: source.slice(to),
      instructions: instructions.slice(-INSTRUCTIONS_KEPT),
      proposal: canRevise ? this.proposal?.text : null,
    };
  }

  /** What Accept would make of the cell as it is now. Null if there is nothing to accept. */
  private outcome(): string | null {
    if (!this.proposal || this.writing) return null;
    const { target, text } = this.proposal;
    return mergeTexts(target.source, sourceOf(this.anchor.cell), spliced(target, text));
  }

  private draw(): void {
    const { box, problem, proposal, writing } = this;
    const { cell } = this.anchor;
    const outcome = this.outcome();
    if (writing) {
      const { target, text } = writing;
      const shown = withUnreachedLines(target.source.slice(target.from, target.to), text);
      if (text) box.diff.show(cell, target.source, spliced(target, shown));
      box.setStatus({ stage: "writing", message: "Writing…" });
    } else if (!proposal || outcome === sourceOf(cell)) {
      box.diff.hide();
      const note = proposal ? "The model proposed no change." : "Nothing changes until you accept.";
      const message = problem ? `${problem} The cell is unchanged.` : note;
      box.setStatus({ stage: "asking", message, isProblem: problem !== null });
    } else if (outcome === null) {
      box.diff.show(cell, proposal.target.source, spliced(proposal.target, proposal.text));
      box.setStatus({ stage: "conflict", message: problem ?? CONFLICT, isProblem: true });
    } else {
      box.diff.show(cell, sourceOf(cell), outcome);
      const isMerged = proposal.target.source !== sourceOf(cell);
      const note = isMerged ? "Your own changes are kept." : "The proposal is ready.";
      const message = problem ? `${problem} This is the earlier proposal.` : note;
      box.setStatus({ stage: "proposed", message, isProblem: problem !== null });
    }
  }

  private accept(): void {
    const { cell } = this.anchor;
    const outcome = this.outcome();
    if (outcome === null || outcome === sourceOf(cell)) return;
    this.leave("edit");
    replaceInOneStep(cell, outcome);
  }

  /** Closes the prompt, and gives the focus back to the cell. */
  private leave(mode: NotebookMode): void {
    this.close();
    returnToCell(this.panel, this.anchor.cell, mode);
  }

  private onCellLost(): void {
    if (!this.panel.isDisposed && (this.writing || this.proposal)) {
      const message =
        "Edit here has ended, because its cell was deleted, merged or given another type.";
      Notification.info(message, { autoClose: 5000 });
    }
    this.close();
  }

  private close(): void {
    this.writing?.abort.abort();
    // A late reply to the warm-up must not draw.
    this.hasAsked = true;
    this.anchor.dispose();
    this.box.dispose();
    this.onClosed();
  }
}

function spliced({ source, from, to }: Target, text: string): string {
  return source.slice(0, from) + text + source.slice(to);
}
