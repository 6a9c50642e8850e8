// The one module that every host loads.

import { QueryClientProvider } from "@tanstack/react-query";
import { createRoot } from "react-dom/client";
import type { Mount } from "../client/host";
import { queryClient } from "../client/queries";
import { PanelContext } from "../state/hooks";
import { resumeSending } from "../state/outbox";
import { connect } from "../state/server";
import { registerNotifier } from "../state/unread";
import { createView, openChat, requestFocus, startChat } from "../state/view";
import { ChangesPage } from "./ChangesPage";
import { isolateFromNotebook } from "./isolate";
import { Panel } from "./Panel";
import css from "./paddockApp.module.css";

export const mount: Mount = (element, options) => {
  const mounted = new AbortController();
  const box = element.appendChild(document.createElement("section"));
  box.className = css.panel ?? "";
  box.ariaLabel = options.changes ? "Paddock's changes" : "Paddock";
  if (options.inline) isolateFromNotebook(box, mounted.signal);

  connect(mounted.signal);
  resumeSending();
  registerNotifier(options.host, mounted.signal);
  const view = createView(options, mounted.signal);
  const root = createRoot(box);
  root.render(
    <QueryClientProvider client={queryClient}>
      <PanelContext value={{ ...options, view, element: box }}>
        {options.changes ? <ChangesPage target={options.changes} /> : <Panel />}
      </PanelContext>
    </QueryClientProvider>,
  );
  return {
    openChat(chatId, at) {
      openChat(view, chatId, "linked");
      if (at) view.setState({ target: at });
    },
    askAboutFocus(text) {
      const focus = options.host.focus?.() ?? null;
      const pendingPrompt = text && focus ? { text, focus } : null;
      view.setState({
        focus,
        pendingPrompt,
        isFocusDismissed: false,
        drawerOpen: false,
        sheet: null,
      });
      requestFocus(view);
    },
    tryVariant: (path) => view.setState({ dialog: { kind: "variant", path }, drawerOpen: false }),
    startChat: () => startChat(view),
    focus: () => requestFocus(view),
    unmount() {
      root.unmount();
      mounted.abort();
      box.remove();
    },
  };
};
