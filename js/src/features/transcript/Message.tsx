import { type ReactNode, useState } from "react";
import type { ContextMeasured, UserMessage } from "../../protocol/generated";
import { fork } from "../../state/commands";
import { beginEdit } from "../../state/drafts";
import {
  useChatField,
  useChatId,
  useIsSettled,
  usePanel,
  useServerTime,
  useTranscript,
} from "../../state/hooks";
import { requestFocus } from "../../state/view";
import { IconButton } from "../../ui/Button";
import { age, counted, shortCount } from "../../ui/format";
import { fullness } from "../../ui/fullness";
import css from "./paddockThread.module.css";

interface Facts {
  id: string;
  at: number;
  context: ContextMeasured | null;
  /** The message itself, if it is the user's. */
  own?: UserMessage;
  /** Nothing follows it, so there is nothing to revert. */
  isLast?: boolean;
}

/** One that is not `live` has a rail, which exists only under the pointer or with the focus. */
export function Message({
  live,
  children,
  ...facts
}: Facts & { live?: boolean; children: ReactNode }) {
  const [isHovered, setIsHovered] = useState(false);
  const [hasFocus, setHasFocus] = useState(false);
  return (
    // biome-ignore lint/a11y/useSemanticElements: a fieldset is for forms
    <div
      className={css.message}
      role="group"
      aria-label={facts.own ? facts.own.sender || "You" : "Agent"}
      data-id={facts.id}
      // biome-ignore lint/a11y/noNoninteractiveTabindex: a keyboard must be able to reach the rail
      tabIndex={0}
      onPointerEnter={() => setIsHovered(true)}
      onPointerLeave={() => setIsHovered(false)}
      onFocus={() => setHasFocus(true)}
      onBlur={(event) => setHasFocus(event.currentTarget.contains(event.relatedTarget))}
    >
      {children}
      {!live && (isHovered || hasFocus) && <Rail {...facts} />}
    </div>
  );
}

function Rail({ id, at, context, own, isLast }: Facts) {
  const { view } = usePanel();
  const chatId = useChatId();
  const now = useServerTime(30_000);
  const isRetired = useChatField("retired");
  const disabled = !useIsSettled();
  const edit = (message: UserMessage) => {
    beginEdit(chatId, message);
    requestFocus(view);
  };
  const revert = () => view.setState({ question: { kind: "revert", messageId: id, isOwn: !!own } });
  return (
    <div className={css.railHolder}>
      <div className={css.rail}>
        <time dateTime={new Date(at).toISOString()} title={new Date(at).toLocaleString()}>
          {age(now - at)}
        </time>
        {context && <ContextThen context={context} />}
        {own && !isRetired && (
          <IconButton icon="pencil" label="Edit" disabled={disabled} onClick={() => edit(own)} />
        )}
        <IconButton icon="fork" label="Fork" onClick={() => fork(view, chatId, id)} />
        {!isLast && !isRetired && (
          <IconButton icon="undo" label="Revert" disabled={disabled} onClick={revert} />
        )}
      </div>
    </div>
  );
}

function ContextThen({
  context: { tokens, model, window: reported },
}: {
  context: ContextMeasured;
}) {
  const ofModel = useTranscript((transcript) => transcript.windows[model]);
  const ofChat = useChatField("context")?.window;
  const window = reported ?? ofModel ?? ofChat;
  const full = window ? fullness({ tokens, window }) : null;
  return (
    <span title={full?.exact ?? `Context: ${counted(tokens, "token")}`}>
      {shortCount(tokens)}
      {full && ` · ${full.percent}`}
    </span>
  );
}
