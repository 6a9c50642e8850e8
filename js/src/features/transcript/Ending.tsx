import type { ReactNode } from "react";
import type { TurnEnded } from "../../protocol/generated";
import { useChatId, useEngine, useIsRunning, usePanel } from "../../state/hooks";
import { send } from "../../state/outbox";
import { Button } from "../../ui/Button";
import { Actions, Card, Detail } from "../../ui/Card";
import { dollars } from "../../ui/format";
import css from "./paddockThread.module.css";

const PAID_BY = {
  subscription: "subscription",
  api_key: "API key",
  cloud: "cloud provider",
  self_hosted: "own server",
};

/** Shows how a turn ended. The latest turn also offers to continue or try again. */
export function Ending(props: {
  ending: TurnEnded;
  costUsd: number;
  isLatest: boolean;
  /** Shown before the model and the cost, because a reply's toolbar covers the end of that line. */
  children?: ReactNode;
}) {
  const { outcome, failure, model, billing, is_cut } = props.ending;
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
              <ContinueButton label="Try again" />
              {failure?.cause === "sign_in" && <SignIn />}
            </Actions>
          )}
        </Card>
      )}
      {(outcome === "stopped" || outcome === "interrupted") && (
        <Actions>
          {!is_cut && (
            <Detail>
              <strong>{outcome === "stopped" ? "Stopped" : "Interrupted"}</strong>
              {outcome === "interrupted" && " when the server stopped"}
              {failure && `. ${failure.message}`}
            </Detail>
          )}
          {props.isLatest && <ContinueButton label="Continue" />}
        </Actions>
      )}
      {(model || props.children) && (
        <div className={css.turnFacts}>
          {props.children}
          {model && (
            <Detail>
              {[model, billing && PAID_BY[billing], cost].filter(Boolean).join(" · ")}
            </Detail>
          )}
        </div>
      )}
    </>
  );
}

/** Sends its label as a message. The original request is not resent: the agent still has it. */
function ContinueButton({ label }: { label: string }) {
  const chatId = useChatId();
  if (useIsRunning()) return null;
  const sendLabel = () =>
    send({ chatId, text: `${label}.`, files: [], beginning: null, typed: false });
  return <Button onClick={sendLabel}>{label}</Button>;
}

function SignIn() {
  const { openTerminal } = usePanel().host;
  const command = useEngine()?.login_command;
  if (!openTerminal || !command) return null;
  return <Button onClick={() => openTerminal(command)}>Sign in</Button>;
}
