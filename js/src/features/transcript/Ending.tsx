import type { TurnEnded } from "../../protocol/generated";
import { useChatId, useEngine, useIsRunning, usePanel } from "../../state/hooks";
import { send } from "../../state/outbox";
import { Button } from "../../ui/Button";
import { Actions, Card, Detail } from "../../ui/Card";
import { dollars } from "../../ui/format";

const PAID_BY = { subscription: "subscription", api_key: "API key", cloud: "cloud provider" };

/** How a turn ended and, for the latest one, the way on from there. */
export function Ending(props: { ending: TurnEnded; costUsd: number; isLatest: boolean }) {
  const { outcome, failure, model, billing } = props.ending;
  const cost = billing !== "subscription" && props.costUsd > 0 && dollars(props.costUsd);
  return (
    <>
      {outcome === "failed" && (
        <Card tone="failure">
          <strong>Failed</strong>
          <div>{failure?.message}</div>
          <Detail>{failure?.remedy}</Detail>
          {props.isLatest && (
            <Actions>
              <GoOn words="Try again" />
              {failure?.cause === "sign_in" && <SignIn />}
            </Actions>
          )}
        </Card>
      )}
      {(outcome === "stopped" || outcome === "interrupted") && (
        <Actions>
          <Detail>
            <strong>{outcome === "stopped" ? "Stopped" : "Interrupted"}</strong>
            {outcome === "interrupted" && " when the server stopped"}
            {failure && `. ${failure.message}`}
          </Detail>
          {props.isLatest && <GoOn words="Continue" />}
        </Actions>
      )}
      {model && (
        <Detail>{[model, billing && PAID_BY[billing], cost].filter(Boolean).join(" · ")}</Detail>
      )}
    </>
  );
}

/** Sends its words as a message. The agent still has the request, so it is not sent again. */
function GoOn({ words }: { words: string }) {
  const chatId = useChatId();
  if (useIsRunning()) return null;
  const goOn = () => send({ chatId, text: `${words}.`, files: [], beginning: null, typed: false });
  return <Button onClick={goOn}>{words}</Button>;
}

function SignIn() {
  const { openTerminal } = usePanel().host;
  const command = useEngine()?.login_command;
  if (!openTerminal || !command) return null;
  return <Button onClick={() => openTerminal(command)}>Sign in</Button>;
}
