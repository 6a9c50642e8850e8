import { useEffect, useRef } from "react";
import { ChatList } from "../features/chat-list/ChatList";
import { Composer } from "../features/composer/Composer";
import { DropZone } from "../features/composer/DropZone";
import { HistoryDialog } from "../features/history/Dialogs";
import { Meter } from "../features/meter/Meter";
import { EngineNotice } from "../features/notices/EngineNotice";
import {
  ConnectionNotice,
  DemoBanner,
  ErrorNotice,
  WaitingNotice,
} from "../features/notices/Notices";
import { TrustNotice } from "../features/project/TrustNotice";
import { Thread } from "../features/transcript/Thread";
import { settingsFor } from "../state/choices";
import { sendErrand } from "../state/errands";
import { useChatId, useHasBegun, usePanel, useServer, useView } from "../state/hooks";
import { watchChat } from "../state/server";
import { freeChatId, leaveChat, rememberChat } from "../state/view";
import { Header } from "./Header";
import { ListColumn } from "./ListColumn";
import css from "./paddockApp.module.css";
import { Sheet } from "./Sheet";
import { useLooking } from "./useLooking";
import { Welcome } from "./Welcome";

export function Panel() {
  const { name, view } = usePanel();
  const chatId = useChatId();
  const hasBegun = useHasBegun();
  const isLoaded = useServer((state) => state.options !== null);
  const drawerOpen = useView((state) => state.drawerOpen);
  const isDeleted = useServer((state) => chatId in state.deleted);
  const sheet = useView((state) => state.sheet);
  const isAboutOtherThings = sheet !== null && sheet.kind !== "review" && sheet.kind !== "changes";
  const hasErrand = useView((state) => state.errand !== null);
  const conversation = useRef<HTMLDivElement>(null);

  useLooking(conversation);
  useEffect(() => watchChat(chatId), [chatId]);
  useEffect(() => {
    if (isDeleted) leaveChat(view);
  }, [view, isDeleted]);
  useEffect(() => {
    if (!isLoaded) return;
    rememberChat(name, hasBegun ? chatId : null);
    if (!hasBegun && view.getState().source === "remembered") freeChatId(view);
  }, [name, view, chatId, hasBegun, isLoaded]);
  useEffect(() => {
    // Only now are the server's defaults and locks known.
    if (isLoaded && !view.getState().settings.agent_id) view.setState({ settings: settingsFor() });
  }, [view, isLoaded]);
  useEffect(() => {
    if (isLoaded && hasErrand) sendErrand(view);
  }, [view, isLoaded, hasErrand]);

  return (
    // biome-ignore lint/a11y/noStaticElementInteractions: it only hears Escape from its controls
    <div
      className={css.layout}
      data-drawer-open={drawerOpen || undefined}
      onKeyDown={(event) => event.key === "Escape" && view.setState({ drawerOpen: false })}
    >
      <Header />
      <ListColumn>
        <ChatList />
        <div className={css.drawerNotices}>{drawerOpen && <ErrorNotice />}</div>
      </ListColumn>
      <div ref={conversation} className={css.conversation}>
        <DemoBanner />
        {sheet ? <Sheet sheet={sheet} /> : hasBegun ? <Thread key={chatId} /> : <Welcome />}
        <div className={css.foot}>
          <div className={css.notices}>
            {sheet && <WaitingNotice />}
            <ConnectionNotice />
            <EngineNotice />
            <TrustNotice />
            {!drawerOpen && <ErrorNotice />}
          </div>
          <div hidden={isAboutOtherThings}>
            <Composer status={<Meter />} />
          </div>
        </div>
        <DropZone target={conversation} />
      </div>
      <HistoryDialog />
    </div>
  );
}
