import type { ComponentProps, ReactNode } from "react";
import css from "./paddockUi.module.css";

/** Colour has a meaning: amber needs the user, and red has failed. */
export type Tone = "neutral" | "attention" | "failure";

export function Card({ tone = "neutral", ...props }: ComponentProps<"div"> & { tone?: Tone }) {
  return <div className={css.card} data-tone={tone} {...props} />;
}

export function Actions({ children }: { children: ReactNode }) {
  return <div className={css.actions}>{children}</div>;
}

/** Unlike `Actions`, it stays on one line. */
export function Row({ children }: { children: ReactNode }) {
  return <div className={css.row}>{children}</div>;
}

export function Detail({ children }: { children: ReactNode }) {
  return <div className={css.detail}>{children}</div>;
}

export function TextField(props: ComponentProps<"input">) {
  return <input type="text" className={css.field} {...props} />;
}

export function Checkbox(props: {
  checked: boolean;
  change(checked: boolean): void;
  children: ReactNode;
}) {
  return (
    <label className={css.check}>
      <input
        type="checkbox"
        checked={props.checked}
        onChange={(event) => props.change(event.target.checked)}
      />
      <span>{props.children}</span>
    </label>
  );
}

/** Text exactly as it is, which scrolls when it is long. */
export function Verbatim({ children, label }: { children: ReactNode; label: string }) {
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: a keyboard must be able to scroll it
    <figure className={css.verbatim} aria-label={label} tabIndex={0}>
      {children}
    </figure>
  );
}

/** Scrolls when it is long, so that a card's title and buttons stay in view together. */
export function ScrollingList({ children, label }: { children: ReactNode; label: string }) {
  return (
    <figure className={css.scrollingList} aria-label={label}>
      {children}
    </figure>
  );
}

/** Shows an error message, or nothing if there is none. */
export function Failure({ message }: { message?: string }) {
  if (!message) return null;
  return (
    <Card tone="failure" role="alert">
      {message}
    </Card>
  );
}
