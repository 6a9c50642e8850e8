import { useState } from "react";
import { api } from "../../client/http";
import { withErrorNotice } from "../../state/commands";
import { changeDraft, draftOf } from "../../state/drafts";
import { useChatId, useDraftKey, useEngineName, useHasStarted, usePanel } from "../../state/hooks";
import { ensureUnusedChatId, requestFocus } from "../../state/view";
import { Button, IconButton } from "../../ui/Button";
import css from "./paddockComposer.module.css";
import { useDraft } from "./useDraft";

export function EnhanceButton() {
  const { view } = usePanel();
  const chatId = useChatId();
  const hasStarted = useHasStarted();
  const draftKey = useDraftKey();
  const isBlank = useDraft((draft) => !draft.text.trim());
  const engine = useEngineName();
  const [isBusy, setIsBusy] = useState(false);

  const enhance = async () => {
    const from = draftOf(draftKey).text;
    const { text: to } = await api.enhance(hasStarted ? chatId : ensureUnusedChatId(view), {
      text: from,
      engine,
    });
    const { text: current, enhanced: earlier } = draftOf(draftKey);
    if (current === from) changeDraft(draftKey, { text: to, enhanced: { from, to, earlier } });
    else if (current) throw new Error("The draft changed meanwhile, so it was not enhanced.");
  };
  const click = () => {
    setIsBusy(true);
    requestFocus(view);
    void withErrorNotice(view, enhance()).then(() => setIsBusy(false));
  };
  return (
    <IconButton
      icon={isBusy ? "spinner" : "sparkle"}
      label="Enhance"
      title="Enhance: rewrite the draft into goal, scope and expected result"
      disabled={isBlank || isBusy}
      onClick={click}
    />
  );
}

export function undoEnhance(draftKey: string): void {
  const { enhanced } = draftOf(draftKey);
  if (enhanced) changeDraft(draftKey, { text: enhanced.from, enhanced: enhanced.earlier });
}

export function EnhancedBar() {
  const { view } = usePanel();
  const draftKey = useDraftKey();
  // Hide Undo once the user edits the enhanced text, because it would discard their edits.
  if (!useDraft((draft) => draft.enhanced?.to === draft.text)) return null;
  const undo = () => {
    undoEnhance(draftKey);
    requestFocus(view);
  };
  return (
    <div className={css.strip}>
      <div className={css.row}>
        <span className={css.heading} role="status">
          Enhanced. Check it first.
        </span>
        <Button look="link" onClick={undo}>
          Undo
        </Button>
      </div>
    </div>
  );
}
