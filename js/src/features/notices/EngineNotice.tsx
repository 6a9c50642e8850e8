import { useEffect, useState } from "react";
import { messageOf } from "../../client/http";
import type { Failure } from "../../protocol/generated";
import { checkEngine, checkEngineAgain } from "../../state/engines";
import { useEngine, useEngineName, useHasStarted, usePanel, useServer } from "../../state/hooks";
import { Button } from "../../ui/Button";
import { Actions, Card, Detail, Verbatim } from "../../ui/Card";

/** Shows why the engine cannot work, before the user tries to send a message. */
export function EngineNotice() {
  const problem = useEngine()?.problem;
  const name = useEngineName();
  const isConnected = useServer((state) => state.connection === "open");
  const hasStarted = useHasStarted();

  // Reading an old chat must not start a process, so there the check waits for the composer's
  // focus.
  useEffect(() => {
    if (isConnected && !hasStarted) void checkEngine(name);
  }, [name, isConnected, hasStarted]);

  return problem ? <Problem problem={problem} /> : null;
}

function Problem({ problem }: { problem: Failure }) {
  const { host, view } = usePanel();
  const command = useEngine()?.login_command;
  const name = useEngineName();
  const [checking, setChecking] = useState(false);
  const check = () => {
    setChecking(true);
    void checkEngineAgain(name).then(() => setChecking(false));
  };
  const signIn = (login: string) =>
    host.openTerminal?.(login).catch((error) => view.setState({ error: messageOf(error) }));
  return (
    <Card tone={problem.cause === "sign_in" ? "attention" : "failure"} role="status">
      <strong>{problem.message}</strong>
      <Detail>{problem.remedy}</Detail>
      {command && !host.openTerminal && <Verbatim label="Command">{command}</Verbatim>}
      <Actions>
        {command && host.openTerminal && (
          <Button look="primary" onClick={() => signIn(command)}>
            Sign in
          </Button>
        )}
        <Button onClick={check}>{checking ? "Checking…" : "Check again"}</Button>
      </Actions>
    </Card>
  );
}
