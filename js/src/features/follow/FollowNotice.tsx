import { type RefObject, useEffect, useRef, useState } from "react";
import type { Follower, FollowOffer } from "../../client/follow";
import { useChatId, usePanel } from "../../state/hooks";
import { requestFocus } from "../../state/view";
import { Button } from "../../ui/Button";
import css from "./paddockFollow.module.css";
import { reportChat } from "./reportChat";

/** Has the host follow the panel's chat, and says where the agent is while the host does not. */
export function FollowNotice({ conversation }: { conversation: RefObject<HTMLElement | null> }) {
  const { host, view } = usePanel();
  const chatId = useChatId();
  const [offer, setOffer] = useState<FollowOffer | null>(null);
  const follower = useRef<Promise<Follower>>(null);

  useEffect(() => {
    const element = conversation.current;
    if (!element || !host.follow) return;
    const shown = new AbortController();
    follower.current = host.follow({ chatId, element, offer: setOffer, signal: shown.signal });
    reportChat(chatId, follower.current, shown.signal);
    return () => {
      shown.abort();
      setOffer(null);
    };
  }, [host, chatId, conversation]);

  if (!offer) return null;
  const { path, number, isRunning, url } = offer;
  const name = path.split("/").at(-1);
  const place = number === null ? name : `${name}, cell ${number}`;
  const resume = () => {
    // The button is about to go, and would take the keyboard's focus with it.
    requestFocus(view);
    void follower.current?.then((loaded) => loaded.resume());
  };
  return (
    <div className={css.notice} role="note" aria-label="Where the agent works">
      <span title={path}>
        {isRunning ? "Working" : "Worked"} in {place}
      </span>
      {url ? (
        <a href={url} target="_blank" rel="noreferrer" aria-label={`Open ${name}`}>
          Open
        </a>
      ) : (
        <Button look="link" onClick={resume}>
          {isRunning ? "Follow" : "Show"}
        </Button>
      )}
    </div>
  );
}
