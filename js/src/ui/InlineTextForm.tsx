import { useState } from "react";
import { Button } from "./Button";
import { Actions } from "./Card";
import { isSubmitKey } from "./keys";
import css from "./paddockUi.module.css";

interface Props {
  label: string;
  action: string;
  busy?: boolean;
  submit(words: string): void;
  cancel(): void;
}

/** A small inline text form. Enter submits it, and Escape cancels it. */
export function InlineTextForm({ label, action, busy, submit, cancel }: Props) {
  const [words, setWords] = useState("");
  const isReady = words.trim() !== "" && !busy;
  return (
    <div className={css.words}>
      <textarea
        className={css.field}
        aria-label={label}
        placeholder={label}
        rows={3}
        value={words}
        // biome-ignore lint/a11y/noAutofocus: it takes the place of the button that opened it
        autoFocus
        onChange={(event) => setWords(event.target.value)}
        onKeyDown={(event) => {
          if (event.key !== "Escape" && !isSubmitKey(event)) return;
          event.preventDefault();
          event.stopPropagation();
          if (event.key === "Escape") cancel();
          else if (isReady) submit(words);
        }}
      />
      <Actions>
        <Button look="primary" disabled={!isReady} onClick={() => submit(words)}>
          {action}
        </Button>
        <Button onClick={cancel}>Cancel</Button>
      </Actions>
    </div>
  );
}
