import { type RefObject, useEffect, useState } from "react";
import type { DropListener } from "../../client/host";
import { withErrorNotice } from "../../state/commands";
import { useDraftKey, usePanel } from "../../state/hooks";
import { attach, toIncomingFiles } from "../../state/uploads";
import css from "./paddockComposer.module.css";

/** Attaches the files that are dropped on `target`, and covers it while some are held over it. */
export function DropZone({ target }: { target: RefObject<HTMLElement | null> }) {
  const { view, host } = usePanel();
  const draftKey = useDraftKey();
  const [isOver, setIsOver] = useState(false);

  useEffect(() => {
    if (!target.current) return;
    const watch = new AbortController();
    const listener: DropListener = {
      hover: setIsOver,
      drop: (files) =>
        withErrorNotice(
          view,
          files.then((found) => attach(view, draftKey, found)),
        ),
    };
    watchDesktopDrops(target.current, listener, watch.signal);
    host.watchDrops?.(target.current, listener, watch.signal);
    return () => watch.abort();
  }, [target, view, host, draftKey]);

  return isOver && <div className={css.dropZone}>Drop to attach</div>;
}

function watchDesktopDrops(target: HTMLElement, listener: DropListener, signal: AbortSignal): void {
  const onDrag = (event: DragEvent) => {
    if (!event.dataTransfer?.types.includes("Files")) return;
    event.preventDefault();
    event.stopPropagation();
    const staysInside = target.contains(event.relatedTarget as Node | null);
    listener.hover(event.type === "dragover" || (event.type === "dragleave" && staysInside));
    if (event.type === "drop")
      listener.drop(Promise.resolve(toIncomingFiles(event.dataTransfer.files)));
  };
  for (const type of ["dragover", "dragleave", "drop"] as const) {
    target.addEventListener(type, onDrag, { signal });
  }
}
