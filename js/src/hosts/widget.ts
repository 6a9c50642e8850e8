// The anywidget module of `ChatPanel`. It only loads the panel.
import { loadPanel, shared } from "./load";

interface Options {
  panel_id: string;
  notebook?: string;
  chat_id: string | null;
  height: number;
}

async function render({ model, el }: { model: { get(name: string): Options }; el: HTMLElement }) {
  const { panel_id, notebook = panel_id, chat_id, height } = model.get("_options");
  const frame = el.appendChild(document.createElement("div"));
  frame.style.cssText = `height: ${height}px; border: 1px solid var(--jp-border-color2)`;
  const host = shared.paddockHostFor?.(el) ?? { folders: () => [], watchFolders: () => () => {} };
  const options = { name: panel_id, notebook, inline: true, host, chatId: chat_id ?? undefined };
  const panel = await loadPanel(frame, options);
  return () => panel?.unmount();
}

export default { render };
