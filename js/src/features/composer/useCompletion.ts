import { type KeyboardEvent, type RefObject, useId, useState } from "react";
import { isSubmitKey } from "../../ui/keys";
import type { ListProps } from "./SuggestionList";
import { tokenAt } from "./tokens";
import type { Sources } from "./useHeadStart";
import { type Suggestion, useSuggestions } from "./useSuggestions";

/** Completes `@` and `/` in the box, which keeps the focus throughout. */
export function useCompletion(
  box: RefObject<HTMLTextAreaElement | null>,
  text: string,
  sources: Sources,
) {
  const id = useId();
  const [caret, setCaret] = useState<number | null>(null);
  const [dismissedAt, setDismissedAt] = useState<number | null>(null);
  const [moved, setMoved] = useState({ text, index: 0 });

  const atCaret = caret === null || caret > text.length ? null : tokenAt(text, caret);
  if (!atCaret && dismissedAt !== null) setDismissedAt(null);
  const token = atCaret?.start === dismissedAt ? null : atCaret;
  const { options, note, isStale } = useSuggestions(token, sources);
  const index = moved.text === text && moved.index < options.length ? moved.index : 0;
  const chosen = options[index];

  const pick = (suggestion: Suggestion) => {
    if (!token || caret === null) return;
    const rest = text.slice(caret).match(/^[^\s)]* ?/)?.[0] ?? "";
    box.current?.setSelectionRange(token.start, caret + rest.length);
    // Deprecated, but the only way to write into a text box that Undo can take back.
    document.execCommand("insertText", false, `${suggestion.text} `);
  };
  const step = (by: number) => () =>
    setMoved({ text, index: (index + by + options.length) % options.length });

  const actionFor = (event: KeyboardEvent): (() => void) | undefined => {
    if (!token || !(chosen || note)) return;
    if (event.key === "Escape") return () => setDismissedAt(token.start);
    const picks = isSubmitKey(event) || (event.key === "Tab" && !event.shiftKey);
    if (picks && isStale) return () => {};
    // A command that is typed in full is sent by the first Enter.
    if (!chosen || (isSubmitKey(event) && chosen.text === text)) return;
    if (picks) return () => pick(chosen);
    return { ArrowDown: step(+1), ArrowUp: step(-1) }[event.key];
  };

  const noteCaret = () => setCaret(box.current?.selectionEnd ?? null);
  const name = token?.sign === "@" ? "Files" : "Commands";
  const list: ListProps | null = chosen || note ? { id, name, options, index, note, pick } : null;
  const boxProps = {
    "aria-autocomplete": "list" as const,
    "aria-controls": chosen && id,
    "aria-activedescendant": chosen && `${id}-${index}`,
    onInput: noteCaret,
    onSelect: noteCaret,
    onBlur: () => setCaret(null),
  };
  return { list, boxProps, actionFor };
}
