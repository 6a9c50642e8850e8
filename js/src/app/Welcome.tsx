import { AgentPicker } from "../features/agents/AgentPicker";
import { ProjectPicker } from "../features/project/ProjectPicker";
import { WorktreeChoice } from "../features/project/WorktreeChoice";
import { openProject } from "../state/commands";
import { useFolder, usePanel, useServer, useView } from "../state/hooks";
import { Button } from "../ui/Button";
import { Card, Detail } from "../ui/Card";
import { Icon } from "../ui/Icon";
import css from "./paddockApp.module.css";

/** Shown in place of the transcript until the first message is sent. */
export function Welcome() {
  const linked = useView((state) => state.source === "linked");
  const { view } = usePanel();
  const folder = useFolder();
  const isScratch = folder === null;
  const hasGit = useServer((state) => state.options?.has_git);
  if (useServer((state) => state.options === null)) return <div className={css.welcome} />;
  return (
    <div className={css.welcome} role="log" aria-label="Transcript">
      {linked && (
        <Card>That chat is not on this server. Pick one from the list, or start one.</Card>
      )}
      <h3>What shall we work on?</h3>
      <ProjectPicker />
      <AgentPicker />
      <WorktreeChoice />
      <Button look="quiet" onClick={() => openProject(view, folder)}>
        <Icon name="notebook" />
        {isScratch ? "Routines" : "Notes and routines"}
      </Button>
      <Detail>
        {isScratch
          ? "The agent works in an empty folder of its own."
          : "The agent works on this folder's files."}{" "}
        It keeps working if you close this page.{" "}
        {hasGit
          ? "You can rewind what it changes."
          : "Nothing can be rewound, since git is not installed, so edits ask first."}
      </Detail>
    </div>
  );
}
