import { type ReactNode, useEffect, useRef } from "react";
import { IconButton } from "./Button";
import css from "./paddockSheet.module.css";

interface Props {
  title: string;
  action?: ReactNode;
  /** What Back leads to. */
  behind?: string;
  /** For a comparison, which can use all the width. */
  wide?: boolean;
  close(): void;
  children: ReactNode;
}

/** What stands in the transcript's place for a while. */
export function SheetFrame({ title, action, behind = "the chat", wide, close, children }: Props) {
  const back = useRef<HTMLButtonElement>(null);
  useEffect(() => back.current?.focus({ preventScroll: true }), []);
  return (
    <section
      className={css.sheet}
      aria-label={title}
      data-wide={wide}
      onKeyDown={(event) => event.key === "Escape" && close()}
    >
      <div className={css.bar}>
        <IconButton ref={back} icon="left" label={`Back to ${behind}`} onClick={close} />
        <h3>{title}</h3>
        {action}
      </div>
      <div className={css.scroller}>{children}</div>
    </section>
  );
}
