import { useState } from "react";
import { useStore } from "zustand";
import { agentsApi } from "../../client/http";
import type { Agent } from "../../protocol/generated";
import { agents, loadAgents } from "../../state/agents";
import { settingsFor } from "../../state/choices";
import { useFolder, usePanel } from "../../state/hooks";
import { useUnsaved } from "../../state/useUnsaved";
import { useWork } from "../../state/useWork";
import { closeSheet, startChat } from "../../state/view";
import { Button } from "../../ui/Button";
import { Actions, Card, Detail, Failure } from "../../ui/Card";
import { Dialog } from "../../ui/Dialog";
import { download } from "../../ui/download";
import { ActionMenu } from "../../ui/Menu";
import { SheetFrame } from "../../ui/SheetFrame";
import { useLoaded } from "../../ui/useLoaded";
import { AgentFields } from "./AgentFields";
import { type AgentForm, definitionOf, formOf, withoutSecrets } from "./form";

export function AgentEditor({ agentId }: { agentId: string }) {
  const { view } = usePanel();
  const loading = useLoaded(agentId, () => loadAgents().then(() => true));
  const agent = useStore(agents, ({ all }) => all?.find(({ id }) => id === agentId));
  const [edits, setEdits] = useUnsaved<AgentForm>(
    `agent:${agent ? agentId : "new"}`,
    withoutSecrets,
  );
  const [isDoomed, setIsDoomed] = useState(false);
  const { isBusy, error, attempt } = useWork();
  const form = edits ?? formOf(agent?.draft);

  const save = async () => {
    await agentsApi.save(agentId, definitionOf(form));
    await loadAgents();
    setEdits(null);
  };
  const publish = attempt(async () => {
    await save();
    await agentsApi.publish(agentId);
    await loadAgents();
  });
  const saveToFile = attempt(async () => {
    await save();
    download(`${form.name}.agent.json`, await agentsApi.exported(agentId));
  });
  const remove = async () => {
    await agentsApi.remove(agentId);
    await loadAgents();
    setEdits(null);
    if (view.getState().settings.agent_id === agentId) view.setState({ settings: settingsFor() });
    closeSheet(view);
  };
  const hasChanges = edits !== null || Boolean(agent?.has_changes);
  const canPublish = hasChanges && form.name.trim() !== "" && !isBusy && !agent?.is_building;
  const actions = (
    <>
      <Button look="primary" disabled={!canPublish} onClick={publish}>
        Publish
      </Button>
      <ActionMenu
        name="Agent menu"
        options={[
          { id: "save", label: "Save as a draft", disabled: !edits, choose: attempt(save) },
          { id: "undo", label: "Discard my edits", disabled: !edits, choose: () => setEdits(null) },
          {
            id: "export",
            label: "Export to a file",
            detail: "Without its secrets",
            choose: saveToFile,
          },
          { id: "delete", label: "Delete…", disabled: !agent, choose: () => setIsDoomed(true) },
        ]}
      />
    </>
  );
  return (
    <SheetFrame title="Agent" action={actions} close={() => closeSheet(view)}>
      <Failure message={error || loading.error?.message} />
      {agent && <Standing agent={agent} hasChanges={hasChanges} />}
      {(agent || loading.value) && <AgentFields form={form} change={setEdits} />}
      {isDoomed && (
        <Dialog
          title={`Delete “${form.name}”?`}
          action="Delete"
          final
          act={remove}
          closed={() => setIsDoomed(false)}
        >
          <p>It takes no new chats. Those that it has go on with their versions.</p>
        </Dialog>
      )}
    </SheetFrame>
  );
}

function Standing({ agent, hasChanges }: { agent: Agent; hasChanges: boolean }) {
  const { view } = usePanel();
  const folder = useFolder();
  const { published, failure } = agent;
  const start = () => {
    startChat(view, folder);
    view.setState({ settings: settingsFor(agent) });
  };
  if (agent.is_building)
    return <Card role="status">Building… Its connections are being tried.</Card>;
  return (
    <Card role="status" tone={failure ? "failure" : "neutral"}>
      {failure && (
        <div>
          <strong>Build failed.</strong> {failure}
        </div>
      )}
      <Detail>
        {published
          ? `Version ${published.version} is published${hasChanges ? ", without these changes" : ""}. A chat keeps the version that it began with.`
          : "A draft takes no chats until it is published."}
      </Detail>
      {published && (
        <Actions>
          <Button onClick={start}>Start a chat</Button>
        </Actions>
      )}
    </Card>
  );
}
