import { opinionsApi } from "../../client/http";
import type { ShownFinding } from "../../protocol/generated";
import { runCommand } from "../../state/commands";
import { useChatField, useChatId, usePanel } from "../../state/hooks";
import { useAction } from "../../state/useAction";
import { Button } from "../../ui/Button";
import { Detail, Failure } from "../../ui/Card";
import css from "./paddockOpinion.module.css";
import { refetchOpinions } from "./useOpinions";

export function FindingItem(props: { opinionId: string; index: number; shown: ShownFinding }) {
  const { opinionId, index, shown } = props;
  const { finding, place, is_gone: isGone, is_sent: isSent } = shown;
  const chatId = useChatId();
  const isRetired = useChatField("retired");
  const { isBusy, error, attempt } = useAction();
  const open = useOpener(shown);
  const send = attempt(async () => {
    await runCommand(chatId, () => opinionsApi.send(chatId, opinionId, { index }));
    await refetchOpinions(chatId);
  });
  return (
    <li className={css.finding}>
      <strong className={css.text}>{finding.title}</strong>
      <div className={css.text}>{finding.detail}</div>
      <div className={css.placeAndSend}>
        {open ? (
          <Button look="link" onClick={attempt(open)}>
            {place}
          </Button>
        ) : (
          <Detail>
            {place}
            {isGone && " (no longer there)"}
          </Detail>
        )}
        {(isSent || !isRetired) && (
          // It stays a button once sent, so that the keyboard's focus is not lost.
          <Button aria-disabled={isSent || isBusy} onClick={isSent ? undefined : send}>
            {isSent ? "Sent" : "Send to agent"}
          </Button>
        )}
      </div>
      <Failure message={error} />
    </li>
  );
}

/** Returns null if the place cannot be opened, as outside Lab or in a scratch chat. */
function useOpener({ finding, lab_path: path }: ShownFinding): (() => Promise<void>) | null {
  const { openPath, showCell } = usePanel().host;
  const { cell_id: id, cell_number: number, line } = finding;
  if (!path || !openPath || !showCell) return null;
  if (id && number) return () => showCell({ path, id, number });
  if (line) return () => showCell({ path, line });
  return () => openPath(path);
}
