import { useEffect } from "react";
import { ChatList } from "../features/chat-list/ChatList";
import { Composer } from "../features/composer/Composer";
import { Meter } from "../features/meter/Meter";
import { EngineNotice } from "../features/notices/EngineNotice";
import { ConnectionNotice, DemoBanner, ErrorNotice } from "../features/notices/Notices";
import { TrustNotice } from "../features/project/TrustNotice";
import { Thread } from "../features/transcript/Thread";
import { useChatId, useHasBegun, usePanel, useServer, useView } from "../state/hooks";
import { watchChat } from "../state/server";
import { freeChatId, rememberChat } from "../state/view";
import { Header } from "./Header";
import css from "./paddockApp.module.css";
import { Welcome } from "./Welcome";

export function Panel() {
  const { name, view } = usePanel();
  const chatId = useChatId();
  const hasBegun = useHasBegun();
  const isLoaded = useServer((state) => state.options !== null);
  const drawerOpen = useView((state) => state.drawerOpen);

  useEffect(() => watchChat(chatId), [chatId]);
  useEffect(() => {
    if (!isLoaded) return;
    rememberChat(name, hasBegun ? chatId : null);
    if (!hasBegun && view.getState().source === "remembered") freeChatId(view);
  }, [name, view, chatId, hasBegun, isLoaded]);

  return (
    // biome-ignore lint/a11y/noStaticElementInteractions: it only hears Escape from its controls
    <div
      className={css.layout}
      data-drawer-open={drawerOpen || undefined}
      onKeyDown={(event) => event.key === "Escape" && view.setState({ drawerOpen: false })}
    >
      <Header />
      <div className={css.chats}>
        <ChatList />
      </div>
      <div className={css.conversation}>
        <DemoBanner />
        {hasBegun ? <Thread key={chatId} /> : <Welcome />}
        <div className={css.foot}>
          <div className={css.notices}>
            <ConnectionNotice />
            <EngineNotice />
            <TrustNotice />
            <ErrorNotice />
          </div>
          <Composer status={<Meter />} />
        </div>
      </div>
    </div>
  );
}
