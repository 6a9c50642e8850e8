import { type ReactNode, useId } from "react";
import { api } from "../../client/http";
import { useChatField, useChatId, useCommand, useIsRunning } from "../../state/hooks";
import { skipEngineWait } from "../../state/outbox";
import { Button, IconButton } from "../../ui/Button";
import { counted } from "../../ui/format";
import { AttachButton, DraftFiles } from "./Attachments";
import {
  AccessPicker,
  DontAskSwitch,
  EffortPicker,
  EnginePicker,
  ModelPicker,
} from "./ChatSettings";
import { DictationBar, MicrophoneButton } from "./Dictation";
import { EditBar } from "./EditBar";
import { EnhanceButton, EnhancedBar } from "./Enhance";
import { MessageBox } from "./MessageBox";
import css from "./paddockComposer.module.css";
import { QueueStrip } from "./QueueStrip";
import { BackgroundStrip, ChildrenStrip } from "./Strips";
import { useDictation } from "./useDictation";
import { useDraft } from "./useDraft";
import { useSending } from "./useSending";

const CHARACTERS_PER_TOKEN = 3;

/** `status` goes in the row below the box. */
export function Composer({ status }: { status: ReactNode }) {
  const chatId = useChatId();
  const running = useIsRunning();
  const command = useCommand();
  const { blocker, canSend, submit } = useSending();
  const dictation = useDictation();
  const hintId = useId();

  const stop = () => {
    skipEngineWait();
    void command(api.stop);
  };
  return (
    <div className={css.composer}>
      <BackgroundStrip />
      <ChildrenStrip />
      <QueueStrip key={chatId} />
      <EditBar />
      <EnhancedBar />
      <DictationBar {...dictation} />
      <div className={css.box}>
        <DraftFiles />
        <MessageBox hintId={hintId} submit={submit} />
        <div className={css.controls}>
          <AttachButton />
          <EnhanceButton />
          <MicrophoneButton {...dictation} />
          <EnginePicker />
          <ModelPicker />
          <EffortPicker />
          <AccessPicker />
          <DontAskSwitch />
          <div className={css.send}>
            {running && canSend ? <Button onClick={submit}>Queue</Button> : <Estimate />}
            {running ? (
              <IconButton icon="stop" label="Stop" look="plain" onClick={stop} />
            ) : (
              <IconButton
                icon="up"
                label="Send"
                look="primary"
                disabled={!canSend}
                onClick={submit}
              />
            )}
          </div>
        </div>
      </div>
      <div className={css.status}>
        <span id={hintId}>
          {blocker ?? `Enter to ${running ? "queue" : "send"}, Shift+Enter for a line`}
        </span>
        {status}
      </div>
    </div>
  );
}

function Estimate() {
  const characters = useDraft((draft) => draft.text.length);
  const measured = useChatField("context")?.tokens ?? 0;
  if (characters === 0) return null;
  return (
    <span className={css.estimate} title="The next prompt: the context so far, and this draft">
      ≈ {counted(measured + Math.ceil(characters / CHARACTERS_PER_TOKEN), "token")}
    </span>
  );
}
