// The strips above the composer for background tasks and child chats.
import { useMemo } from "react";
import { api } from "../../client/http";
import { runCommand, withErrorNotice } from "../../state/commands";
import {
  useChat,
  useChatId,
  useCommand,
  useIsRunning,
  usePanel,
  useServer,
} from "../../state/hooks";
import { Button } from "../../ui/Button";
import { counted } from "../../ui/format";
import css from "./paddockComposer.module.css";

export function BackgroundStrip() {
  const tasks = useChat()?.background.length ?? 0;
  const command = useCommand();
  if (useIsRunning() || tasks === 0) return null;
  return (
    <div className={css.strip}>
      <div className={css.row}>
        <span className={css.heading}>{counted(tasks, "background task")}</span>
        <Button look="quiet" onClick={() => command(api.stop)}>
          End now
        </Button>
      </div>
    </div>
  );
}

/** Stopping a chat does not stop its child chats, so this strip offers to stop them. */
export function ChildrenStrip() {
  const { view } = usePanel();
  const chatId = useChatId();
  const chats = useServer((state) => state.chats);
  const working = useMemo(
    () =>
      Object.values(chats).filter(
        ({ origin, status }) => status !== "idle" && origin?.spawners.includes(chatId),
      ),
    [chats, chatId],
  );
  const running = useIsRunning();
  const waiting = working.filter(({ status }) => status === "waiting").length;
  if (working.length === 0) return null;
  const stop = () =>
    withErrorNotice(view, Promise.all(working.map(({ id }) => runCommand(id, api.stop))));
  return (
    <div className={css.strip}>
      <div className={css.row}>
        <span className={css.heading}>
          {counted(working.length, "child chat")} at work
          {waiting > 0 && `, ${waiting} waiting for you`}
        </span>
        {!running && (
          <Button look="quiet" onClick={stop}>
            Stop them
          </Button>
        )}
      </div>
    </div>
  );
}
