import { useHasStarted, useIsRunning, usePanel, useSend, useServer } from "../../state/hooks";
import { Button } from "../../ui/Button";
import css from "./paddockNotices.module.css";

/** Says that the demo is scripted, and offers the prompts that its script knows. */
export function DemoGuide() {
  const hasStarted = useHasStarted();
  if (!useServer((state) => state.options?.demo)) return null;
  return (
    <div className={css.banner} role="note">
      <strong>Demo: the replies are scripted.</strong> No model reads what you write, but the cells
      really run.
      <details open>
        <summary>Things to try</summary>
        <ol>
          <li>
            <Prompt text="How many flights are late, and where?" /> Then click a figure in the
            reply.
          </li>
          <li>
            Change <code>late_minutes</code> to 60 and run that cell. See what is out of date, and
            run the stale cells.
          </li>
          <li>
            <Prompt text="Keep only the late flights" disabled={!hasStarted} /> Then rewind that
            turn.
          </li>
          <li>
            <Prompt text="Try it by season, in a variant" disabled={!hasStarted} /> Then compare the
            two.
          </li>
        </ol>
      </details>
    </div>
  );
}

function Prompt({ text, disabled }: { text: string; disabled?: boolean }) {
  const send = useSend();
  const isRunning = useIsRunning();
  const { view } = usePanel();
  const sendPrompt = () => {
    // The script's cells are harmless, and a variant would otherwise wait for its own approval.
    view.setState(({ settings }) => ({ settings: { ...settings, dont_ask: true } }));
    void send({ text, files: [], typed: false });
  };
  return (
    <div>
      <Button look="link" disabled={disabled || isRunning} onClick={sendPrompt}>
        {text}
      </Button>
    </div>
  );
}
