import { messageOf } from "../client/http";
import { useFolder, useHasStarted, usePanel } from "./hooks";
import { ensureUnusedChatId } from "./view";

// Below this, two versions of an output do not fit side by side.
const WIDE_PIXELS = 700;

/**
 * Returns the function that shows a turn's changes or, with no turn, the review. They open in the
 * panel if it is wide, or if its host has no better place.
 */
export function useOpenChanges(): (turnId?: string) => Promise<void> {
  const { host, view, element } = usePanel();
  const folder = useFolder();
  const hasStarted = useHasStarted();
  return async (turnId) => {
    if (host.openChanges && element.clientWidth < WIDE_PIXELS) {
      const chatId = hasStarted ? view.getState().chatId : ensureUnusedChatId(view);
      try {
        if (await host.openChanges({ chatId, turnId, folder })) return;
      } catch (error) {
        view.setState({ error: messageOf(error) });
      }
    }
    const sheet = turnId ? { kind: "changes" as const, turnId } : { kind: "review" as const };
    view.setState({ sheet, drawerOpen: false });
  };
}
