import { type KeyboardEvent, type RefObject, useId, useState } from "react";
import { changeDraft, draftOf } from "../../state/drafts";
import { useDraftKey } from "../../state/hooks";
import { withLinks } from "../../state/mentions";
import { isSubmitKey } from "../../ui/keys";
import type { ListProps } from "./SuggestionList";
import { tokenAt } from "./tokens";
import type { CompletionSources } from "./usePrewarm";
import { type Suggestion, useSuggestions } from "./useSuggestions";

/** Completes `@` and `/` in the box, which keeps the focus throughout. */
export function useCompletion(
  box: RefObject<HTMLTextAreaElement | null>,
  text: string,
  sources: CompletionSources,
) {
  const id = useId();
  const draftKey = useDraftKey();
  const [caret, setCaret] = useState<number | null>(null);
  const [dismissed, setDismissed] = useState<{ start: number; sign: string } | null>(null);
  const [moved, setMoved] = useState({ text, index: 0 });

  const atCaret = caret === null || caret > text.length ? null : tokenAt(text, caret);
  if (!atCaret && dismissed) setDismissed(null);
  const isDismissed = atCaret?.start === dismissed?.start && atCaret?.sign === dismissed?.sign;
  const token = isDismissed ? null : atCaret;
  const { options, note, isStale } = useSuggestions(token, sources);
  const index = moved.text === text && moved.index < options.length ? moved.index : 0;
  const chosen = options[index];

  const pick = (suggestion: Suggestion) => {
    if (!token || caret === null) return;
    const rest = text.slice(caret).match(/^[^\s)]* ?/)?.[0] ?? "";
    box.current?.setSelectionRange(token.start, caret + rest.length);
    // `execCommand` is deprecated, but no other way of inserting text keeps the undo history.
    document.execCommand("insertText", false, `${textFor(suggestion, draftKey)} `);
  };
  const step = (by: number) => () =>
    setMoved({ text, index: (index + by + options.length) % options.length });

  const actionFor = (event: KeyboardEvent): (() => void) | undefined => {
    if (!token || !(chosen || note)) return;
    if (event.key === "Escape") return () => setDismissed(token);
    const picks = isSubmitKey(event) || (event.key === "Tab" && !event.shiftKey);
    // Swallow the key, or it would pick an option that belongs to the previous keystroke.
    if (picks && isStale) return () => {};
    // A command that is typed in full is sent by the first Enter.
    if (!chosen || (isSubmitKey(event) && chosen.text === text)) return;
    if (picks) return () => pick(chosen);
    if (event.key === "ArrowDown") return step(+1);
    if (event.key === "ArrowUp") return step(-1);
  };

  const updateCaret = () => setCaret(box.current?.selectionEnd ?? null);
  const name = token?.sign === "@" ? "Mentions" : "Commands";
  const list: ListProps | null = chosen || note ? { id, name, options, index, note, pick } : null;
  const boxProps = {
    "aria-autocomplete": "list" as const,
    "aria-controls": chosen && id,
    "aria-activedescendant": chosen && `${id}-${index}`,
    onInput: updateCaret,
    onSelect: updateCaret,
    onBlur: () => setCaret(null),
  };
  return { list, boxProps, actionFor };
}

/** A mention is kept in the draft under its label, unless that already stands for something else. */
function textFor({ text: label, link }: Suggestion, draftKey: string): string {
  if (!link) return label;
  const { text, mentions = {} } = draftOf(draftKey);
  const earlier = mentions[label];
  if (earlier && earlier !== link && withLinks(text, mentions).includes(earlier)) return link;
  changeDraft(draftKey, { mentions: { ...mentions, [label]: link } });
  return label;
}
