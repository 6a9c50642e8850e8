import { useEffect, useRef } from "react";
import { ChatList } from "../features/chat-list/ChatList";
import { Composer } from "../features/composer/Composer";
import { DropZone } from "../features/composer/DropZone";
import { FollowNotice } from "../features/follow/FollowNotice";
import { HistoryDialog } from "../features/history/Dialogs";
import { Meter } from "../features/meter/Meter";
import { DemoGuide } from "../features/notices/DemoGuide";
import { EngineNotice } from "../features/notices/EngineNotice";
import {
  ArchivedNotice,
  ConnectionNotice,
  ErrorNotice,
  WaitingNotice,
} from "../features/notices/Notices";
import { MovedNotice } from "../features/project/MovedNotice";
import { TrustNotice } from "../features/project/TrustNotice";
import { Thread } from "../features/transcript/Thread";
import { VariantDialog } from "../features/variants/VariantDialog";
import { VariantStrip } from "../features/variants/VariantStrip";
import { useChatId, useHasStarted, usePanel, useServer, useView } from "../state/hooks";
import { settingsFor } from "../state/newChatSettings";
import { sendPendingPrompt } from "../state/pendingPrompt";
import { watchChat } from "../state/server";
import { ensureUnusedChatId, leaveChat, rememberChat } from "../state/view";
import { Header } from "./Header";
import { ListColumn } from "./ListColumn";
import css from "./paddockApp.module.css";
import { Sheet } from "./Sheet";
import { useFollowPublishedAgent } from "./useFollowPublishedAgent";
import { useMarkReadWhileVisible } from "./useMarkReadWhileVisible";
import { useRememberEngine } from "./useRememberEngine";
import { Welcome } from "./Welcome";

export function Panel() {
  const { name, notebook, view } = usePanel();
  const chatId = useChatId();
  const hasStarted = useHasStarted();
  const isLoaded = useServer((state) => state.options !== null);
  const drawerOpen = useView((state) => state.drawerOpen);
  const isDeleted = useServer((state) => chatId in state.deleted);
  const sheet = useView((state) => state.sheet);
  const hidesComposer = sheet !== null && sheet.kind !== "review" && sheet.kind !== "changes";
  const hasPendingPrompt = useView((state) => state.pendingPrompt !== null);
  const conversation = useRef<HTMLDivElement>(null);
  const rememberEngine = useRememberEngine();

  useMarkReadWhileVisible(conversation);
  useFollowPublishedAgent();
  useEffect(() => watchChat(chatId), [chatId]);
  useEffect(() => {
    if (isDeleted) leaveChat(view);
  }, [view, isDeleted]);
  useEffect(() => {
    if (!isLoaded) return;
    rememberChat(name, notebook, hasStarted ? chatId : null);
    if (!hasStarted && view.getState().source === "remembered") ensureUnusedChatId(view);
  }, [name, notebook, view, chatId, hasStarted, isLoaded]);
  useEffect(() => {
    // The server's defaults and allowed settings are not known until it has connected.
    if (isLoaded && !view.getState().settings.agent_id) view.setState({ settings: settingsFor() });
  }, [view, isLoaded]);
  useEffect(() => {
    if (isLoaded && hasPendingPrompt) sendPendingPrompt(view);
  }, [view, isLoaded, hasPendingPrompt]);

  return (
    // biome-ignore lint/a11y/noStaticElementInteractions: it only handles Escape from its controls
    <div
      className={css.layout}
      data-drawer-open={drawerOpen || undefined}
      onFocus={rememberEngine}
      onKeyDown={(event) => event.key === "Escape" && view.setState({ drawerOpen: false })}
    >
      <Header />
      <ListColumn>
        <ChatList />
        <div className={css.drawerNotices}>{drawerOpen && <ErrorNotice />}</div>
      </ListColumn>
      <div ref={conversation} className={css.conversation}>
        <DemoGuide />
        <VariantStrip />
        <MainContent />
        <div className={css.foot}>
          <div className={css.notices}>
            {sheet && <WaitingNotice />}
            <ConnectionNotice />
            {!sheet && <ArchivedNotice />}
            <EngineNotice />
            <MovedNotice />
            <TrustNotice />
            {!drawerOpen && <ErrorNotice />}
            <FollowNotice conversation={conversation} />
          </div>
          <div hidden={hidesComposer}>
            <Composer status={<Meter />} />
          </div>
        </div>
        <DropZone target={conversation} />
      </div>
      <HistoryDialog />
      <VariantDialog />
    </div>
  );
}

function MainContent() {
  const chatId = useChatId();
  const hasStarted = useHasStarted();
  const sheet = useView((state) => state.sheet);
  if (sheet) return <Sheet sheet={sheet} />;
  return hasStarted ? <Thread key={chatId} /> : <Welcome />;
}
