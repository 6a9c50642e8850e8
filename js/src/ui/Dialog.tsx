import { type FormEvent, type ReactNode, useEffect, useId, useRef, useState } from "react";
import { Button } from "./Button";
import { Actions, Failure } from "./Card";
import css from "./paddockDialog.module.css";

interface Props {
  title: string;
  /** The label of the confirm button. */
  action: string;
  /** Set this if the action cannot be undone. The focus then starts on Cancel. */
  final?: boolean;
  ready?: boolean;
  /** The dialog closes when this is done, and shows its error if it fails. */
  act(): Promise<unknown>;
  closed(): void;
  children: ReactNode;
}

export function Dialog({ title, action, final, ready = true, act, closed, children }: Props) {
  const dialog = useRef<HTMLDialogElement>(null);
  const titleId = useId();
  const [isBusy, setIsBusy] = useState(false);
  const [error, setError] = useState<Error | null>(null);

  useEffect(() => {
    dialog.current?.showModal();
    dialog.current?.querySelector<HTMLElement>("input[type=text], [data-first=true]")?.focus();
  }, []);

  const close = () => dialog.current?.close();
  const submit = (event: FormEvent) => {
    event.preventDefault();
    if (isBusy || !ready) return;
    setIsBusy(true);
    act()
      .then(close, setError)
      .finally(() => setIsBusy(false));
  };
  return (
    <dialog
      ref={dialog}
      className={css.dialog}
      aria-labelledby={titleId}
      onClose={closed}
      onKeyDown={(event) => event.stopPropagation()}
    >
      <form onSubmit={submit}>
        <h2 id={titleId}>{title}</h2>
        {children}
        <Failure message={error?.message} />
        <Actions>
          <Button data-first={final} onClick={close}>
            Cancel
          </Button>
          <Button
            type="submit"
            look={final ? "danger" : "primary"}
            data-first={!final}
            aria-disabled={isBusy || !ready}
          >
            {action}
          </Button>
        </Actions>
      </form>
    </dialog>
  );
}
