import { ProjectPicker } from "../features/project/ProjectPicker";
import { useFolder, useServer, useView } from "../state/hooks";
import { Card, Detail } from "../ui/Card";
import css from "./paddockApp.module.css";

/** What stands in the transcript's place until the first message. */
export function Welcome() {
  const linked = useView((view) => view.source === "linked");
  const isScratch = useFolder() === null;
  if (useServer((state) => state.options === null)) return <div className={css.welcome} />;
  return (
    <div className={css.welcome} role="log" aria-label="Transcript">
      {linked && (
        <Card>That chat is not on this server. Pick one from the list, or start one.</Card>
      )}
      <h3>What shall we work on?</h3>
      <ProjectPicker />
      <Detail>
        {isScratch
          ? "Claude works in an empty folder of its own, and asks before it runs a command."
          : "Claude reads and edits this folder's files, and asks before it runs a command."}{" "}
        It keeps working if you close this page.
      </Detail>
    </div>
  );
}
