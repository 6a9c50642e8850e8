import { type ReactNode, useEffect, useRef } from "react";
import { IconButton } from "./Button";
import css from "./paddockSheet.module.css";

interface Props {
  title: string;
  action?: ReactNode;
  /** Says beside the title that the form differs from what is stored. */
  isUnsaved?: boolean;
  /** Stays in view above the content, however far that is scrolled. */
  notices?: ReactNode;
  /** Completes the Back button's label, as in "Back to the chat". */
  backTo?: string;
  /** Lets the content use the panel's full width, as a diff needs. */
  wide?: boolean;
  close(): void;
  children: ReactNode;
}

/** The frame of a sheet: a page with a Back button that is shown in place of the transcript. */
export function SheetFrame(props: Props) {
  const { title, isUnsaved, action, notices, backTo = "the chat", wide, close, children } = props;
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
        <IconButton ref={back} icon="left" label={`Back to ${backTo}`} onClick={close} />
        <h3>
          {title}
          {isUnsaved && <span className={css.unsaved}>Not saved</span>}
        </h3>
        {action}
      </div>
      <div className={css.notices}>{notices}</div>
      <div className={css.scroller}>{children}</div>
    </section>
  );
}
