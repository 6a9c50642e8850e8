import { button, element } from "../notebooks/bars";
import { DiffView } from "./DiffView";
import { addStyles } from "./styles";

export interface EditActions {
  send(instruction: string): void;
  askAgain(): void;
  accept(): void;
  reject(): void;
  /** The focus has come into the box from elsewhere. */
  entered(): void;
}

export interface EditStatus {
  stage: "asking" | "writing" | "proposed" | "conflict";
  message: string;
  isProblem?: boolean;
}

const INSTRUCTION_CHARACTERS = 2000;
const ACCEPT_KEYS = navigator.platform.startsWith("Mac") ? "⌘ Enter" : "Ctrl+Enter";

/** The controls of Edit here: the diff, the prompt, the buttons and a line of status. */
export class EditBox {
  readonly node = element("div", "paddock-edit");
  readonly diff = new DiffView();
  readonly input = document.createElement("input");
  private readonly status = element("span", "paddock-edit-status");
  private readonly cost = element("span", "paddock-edit-cost");
  private readonly accept: HTMLElement;
  private readonly askAgain: HTMLElement;
  private readonly reject: HTMLElement;

  constructor(
    private readonly placeholder: string,
    private readonly actions: EditActions,
  ) {
    addStyles();
    Object.assign(this.node, { role: "group", ariaLabel: "Edit here" });
    this.node.dataset.lmSuppressShortcuts = "true";
    this.node.addEventListener("keydown", (event) => this.onKey(event));
    this.node.addEventListener("focusin", ({ relatedTarget }) => {
      if (!this.node.contains(relatedTarget as Node | null)) actions.entered();
    });
    // Lab would open a Markdown cell for editing, and move the focus there.
    this.node.addEventListener("dblclick", (event) => event.stopPropagation());
    Object.assign(this.input, { ariaLabel: "What to change", maxLength: INSTRUCTION_CHARACTERS });
    this.status.role = "status";
    this.accept = button("Accept", actions.accept);
    this.accept.title = `Accept (${ACCEPT_KEYS})`;
    this.accept.className = "paddock-edit-accept";
    this.askAgain = button("Ask again", actions.askAgain);
    this.reject = button("", actions.reject);
    const send = button("Send", () => this.send());
    const controls = element("div", "paddock-edit-row");
    controls.append(this.input, send, this.askAgain, this.accept, this.reject);
    const footer = element("div", "paddock-edit-row");
    footer.append(this.status, this.cost);
    this.node.append(controls, footer, this.diff.node);
  }

  setStatus({ stage, message, isProblem }: EditStatus): void {
    const focused = document.activeElement;
    this.accept.hidden = stage !== "proposed";
    this.askAgain.hidden = stage !== "conflict";
    if (focused instanceof HTMLElement && focused.hidden) this.input.focus();
    this.reject.textContent = stage === "asking" ? "Close" : "Reject";
    this.reject.title = `${this.reject.textContent} (Esc)`;
    this.input.placeholder = stage === "asking" ? this.placeholder : "Ask for a further change";
    this.node.dataset.stage = stage;
    const hint = stage === "proposed" && !isProblem ? ` ${ACCEPT_KEYS} accepts, Esc rejects.` : "";
    // Setting the same text again would make a screen reader repeat it.
    if (this.status.textContent !== message + hint) this.status.textContent = message + hint;
    this.status.toggleAttribute("data-problem", isProblem === true);
  }

  /** Scrolls the diff into view, unless the user has moved or scrolled away from the prompt. */
  reveal(): void {
    const observer = new IntersectionObserver(([prompt]) => {
      observer.disconnect();
      if (prompt?.isIntersecting && this.node.contains(document.activeElement)) {
        this.node.scrollIntoView({ block: "nearest" });
      }
    });
    observer.observe(this.input);
  }

  setCost(text: string): void {
    this.cost.textContent = text;
  }

  dispose(): void {
    this.diff.dispose();
    this.node.remove();
  }

  private send(): void {
    const instruction = this.input.value.trim();
    this.input.focus();
    if (!instruction) return;
    this.input.value = "";
    this.actions.send(instruction);
  }

  private onKey(event: KeyboardEvent): void {
    if (event.isComposing) return;
    if (event.key === "Escape") {
      this.actions.reject();
    } else if (event.key === "Enter" && (event.ctrlKey || event.metaKey) && !this.accept.hidden) {
      // If the key were held down, it would go on to run the cell.
      if (!event.repeat) this.actions.accept();
    } else if (event.key === "Enter" && event.target === this.input) {
      this.send();
    } else {
      return;
    }
    event.preventDefault();
    event.stopPropagation();
  }
}
