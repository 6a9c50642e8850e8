import { type KeyboardEvent, useEffect, useRef } from "react";
import { TextField } from "../../ui/Card";
import { isComposing, isSubmitKey } from "../../ui/keys";

const MAX_TITLE_CHARACTERS = 200;

/** The title is saved on blur. Enter and Escape cause a blur by focusing the row. */
export function Rename(props: { title: string; save(title: string): void; ended(): void }) {
  const field = useRef<HTMLInputElement>(null);
  useEffect(() => {
    field.current?.focus();
    field.current?.select();
  }, []);

  const onKeyDown = (event: KeyboardEvent<HTMLInputElement>) => {
    const cancels = event.key === "Escape" && !isComposing(event);
    if (!cancels && !isSubmitKey(event)) return;
    event.stopPropagation();
    if (cancels) event.currentTarget.value = props.title;
    event.currentTarget.parentElement?.focus();
  };
  return (
    <TextField
      ref={field}
      aria-label="Title"
      maxLength={MAX_TITLE_CHARACTERS}
      defaultValue={props.title}
      onKeyDown={onKeyDown}
      onBlur={(event) => {
        const title = event.target.value.trim();
        if (title && title !== props.title) props.save(title);
        props.ended();
      }}
    />
  );
}
