import { type ReactNode, useState } from "react";
import { WrittenAtContext } from "../../content/links";
import type { ContextMeasured, SteeringMessage, UserMessage } from "../../protocol/generated";
import { fork } from "../../state/commands";
import { beginEdit } from "../../state/drafts";
import {
  useCanChangeChat,
  useChatField,
  useChatId,
  usePanel,
  useServerTime,
  useTranscript,
} from "../../state/hooks";
import { requestFocus } from "../../state/view";
import { IconButton } from "../../ui/Button";
import { contextUsage } from "../../ui/contextUsage";
import { age, counted, shortCount } from "../../ui/format";
import css from "./paddockThread.module.css";

interface MessageInfo {
  id: string;
  at: number;
  context: ContextMeasured | null;
  /** The message itself, if it is the user's. */
  userMessage?: UserMessage | SteeringMessage;
  /** True if nothing follows this message, so that there is nothing to revert. */
  isLast?: boolean;
}

/** A finished message has a toolbar, which is rendered only while it is hovered or focused. */
export function Message({
  live,
  children,
  ...info
}: MessageInfo & { live?: boolean; children: ReactNode }) {
  const [isHovered, setIsHovered] = useState(false);
  const [hasFocus, setHasFocus] = useState(false);
  return (
    // biome-ignore lint/a11y/useSemanticElements: a fieldset is for forms
    <div
      className={css.message}
      role="group"
      aria-label={authorOf(info)}
      data-id={info.id}
      // biome-ignore lint/a11y/noNoninteractiveTabindex: a keyboard must be able to reach the rail
      tabIndex={0}
      onPointerEnter={() => setIsHovered(true)}
      onPointerLeave={() => setIsHovered(false)}
      onFocus={() => setHasFocus(true)}
      onBlur={(event) => setHasFocus(event.currentTarget.contains(event.relatedTarget))}
    >
      <WrittenAtContext value={info.at}>{children}</WrittenAtContext>
      {!live && (isHovered || hasFocus) && <MessageToolbar {...info} />}
    </div>
  );
}

function authorOf({ userMessage }: MessageInfo): string {
  if (!userMessage) return "Agent";
  if (userMessage.type === "steering_message") return "You, during the turn";
  return userMessage.sender || "You";
}

function MessageToolbar({ id, at, context, userMessage, isLast }: MessageInfo) {
  const { view } = usePanel();
  const chatId = useChatId();
  const now = useServerTime(30_000);
  const isRetired = useChatField("retired");
  const isInProject = Boolean(useChatField("project_id"));
  const disabled = !useCanChangeChat();
  const edit = (message: UserMessage | SteeringMessage) => {
    beginEdit(chatId, message);
    requestFocus(view);
  };
  const tryVariant = () => view.setState({ dialog: { kind: "variant", messageId: id } });
  const revert = () =>
    view.setState({ dialog: { kind: "revert", messageId: id, isOwn: !!userMessage } });
  return (
    <div className={css.railHolder}>
      <div className={css.rail}>
        <time dateTime={new Date(at).toISOString()} title={new Date(at).toLocaleString()}>
          {age(now - at)}
        </time>
        {context && <ContextSize context={context} />}
        {userMessage && !isRetired && (
          <IconButton
            icon="pencil"
            label="Edit"
            disabled={disabled}
            onClick={() => edit(userMessage)}
          />
        )}
        <IconButton icon="fork" label="Fork" onClick={() => fork(view, chatId, id)} />
        {isInProject && <IconButton icon="variant" label="Try a variant" onClick={tryVariant} />}
        {!isLast && !isRetired && (
          <IconButton icon="undo" label="Revert" disabled={disabled} onClick={revert} />
        )}
      </div>
    </div>
  );
}

function ContextSize({
  context: { tokens, model, window: reported },
}: {
  context: ContextMeasured;
}) {
  const ofModel = useTranscript((transcript) => transcript.windows[model]);
  const ofChat = useChatField("context")?.window;
  const window = reported ?? ofModel ?? ofChat;
  const full = window ? contextUsage({ tokens, window }) : null;
  return (
    <span title={full?.exact ?? `Context: ${counted(tokens, "token")}`}>
      {shortCount(tokens)}
      {full && ` · ${full.percent}`}
    </span>
  );
}
