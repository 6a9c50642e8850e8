import { useEffect, useState } from "react";
import type { ChangesTarget } from "../client/host";
import { HistoryDialog } from "../features/history/Dialogs";
import { ConnectionNotice, ErrorNotice, WaitingNotice } from "../features/notices/Notices";
import { Changes, Review } from "../features/review/Sheets";
import { useChatId, useHasStarted, usePanel, useServer } from "../state/hooks";
import { server, watchChat } from "../state/server";
import { followNewChat } from "../state/view";
import { Detail } from "../ui/Card";
import css from "./paddockApp.module.css";

/** A turn's changes, or the review, in a tab of its own. */
export function ChangesPage({ target }: { target: ChangesTarget }) {
  const { view } = usePanel();
  const chatId = useChatId();
  const isLoaded = useServer((state) => state.options !== null);
  const [isReady, setIsReady] = useState(false);

  useEffect(() => watchChat(chatId), [chatId]);
  useEffect(() => {
    if (!isLoaded) return;
    const following = new AbortController();
    // A folder can be reviewed before its chat has begun, and a comment then begins it.
    if (!target.turnId && !(target.chatId in server.getState().chats)) {
      followNewChat(view, target.folder, following.signal);
    }
    setIsReady(true);
    return () => following.abort();
  }, [view, target, isLoaded]);

  return (
    <div className={css.page}>
      {isReady ? <Content turnId={target.turnId} /> : <Remark>Connecting to the server…</Remark>}
      <div className={css.foot}>
        <div className={css.notices}>
          <WaitingNotice />
          <ConnectionNotice />
          <ErrorNotice />
        </div>
      </div>
      <HistoryDialog />
    </div>
  );
}

function Content({ turnId }: { turnId?: string }) {
  const chatId = useChatId();
  const hasStarted = useHasStarted();
  const isDeleted = useServer((state) => chatId in state.deleted);
  if (isDeleted || (turnId && !hasStarted)) {
    return <Remark>This chat was deleted. You can close this tab.</Remark>;
  }
  return turnId ? <Changes turnId={turnId} /> : <Review />;
}

function Remark({ children }: { children: string }) {
  return (
    <div className={css.welcome}>
      <Detail>{children}</Detail>
    </div>
  );
}
