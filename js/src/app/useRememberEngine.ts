import { useCallback, useEffect } from "react";
import { rememberChatsEngine } from "../client/assist";
import { useChatField, useEngineName, useServer, useView } from "../state/hooks";

/**
 * Tells Edit here and completion the engine and model of the chat that this panel shows. Call the
 * returned function when the panel gets the focus, since a page may have several panels.
 */
export function useRememberEngine(): () => void {
  const isLoaded = useServer((state) => state.options !== null);
  const engine = useEngineName();
  const planned = useView((view) => view.settings.model);
  const ofChat = useChatField("model");
  const model = ofChat === undefined ? planned : ofChat;
  const remember = useCallback(() => {
    if (isLoaded) rememberChatsEngine({ engine, model });
  }, [isLoaded, engine, model]);
  useEffect(remember, [remember]);
  return remember;
}
