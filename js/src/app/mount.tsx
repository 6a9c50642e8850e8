// The one module that every host loads.
import { createRoot } from "react-dom/client";
import type { Mount } from "../client/host";
import { notifyThrough } from "../state/attention";
import { PanelContext } from "../state/hooks";
import { resumeSending } from "../state/outbox";
import { connect } from "../state/server";
import { createView, openChat, requestFocus, startChat } from "../state/view";
import { isolateFromNotebook } from "./isolate";
import { Panel } from "./Panel";
import css from "./paddockApp.module.css";

export const mount: Mount = (element, options) => {
  const life = new AbortController();
  const box = element.appendChild(document.createElement("section"));
  box.className = css.panel ?? "";
  box.ariaLabel = "Paddock";
  if (options.inline) isolateFromNotebook(box, life.signal);

  connect(life.signal);
  resumeSending();
  notifyThrough(options.host, life.signal);
  const view = createView(options, life.signal);
  const root = createRoot(box);
  root.render(
    <PanelContext value={{ ...options, view }}>
      <Panel />
    </PanelContext>,
  );
  return {
    openChat(chatId, at) {
      openChat(view, chatId, "linked");
      if (at) view.setState({ target: at });
    },
    askAboutFocus(text) {
      const focus = options.host.focus?.() ?? null;
      const errand = text && focus ? { text, focus } : null;
      view.setState({ focus, errand, isFocusDismissed: false, drawerOpen: false, sheet: null });
      requestFocus(view);
    },
    startChat: () => startChat(view),
    focus: () => requestFocus(view),
    unmount() {
      root.unmount();
      life.abort();
      box.remove();
    },
  };
};
