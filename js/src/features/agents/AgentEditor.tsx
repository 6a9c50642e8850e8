import { useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { agentsApi, keeperApi } from "../../client/http";
import type { Agent } from "../../protocol/generated";
import { agentsQuery, loadAgents } from "../../state/agents";
import { useFolder, usePanel } from "../../state/hooks";
import { settingsFor } from "../../state/newChatSettings";
import { useAction } from "../../state/useAction";
import { useUnsavedEdits } from "../../state/useUnsavedEdits";
import { closeSheet, startChat } from "../../state/view";
import { Button } from "../../ui/Button";
import { Actions, Card, Detail, Failure } from "../../ui/Card";
import { Dialog } from "../../ui/Dialog";
import { download } from "../../ui/download";
import { ActionMenu } from "../../ui/Menu";
import { SheetFrame } from "../../ui/SheetFrame";
import { AgentFields } from "./AgentFields";
import { type AgentForm, definitionOf, formOf, withoutSecrets } from "./form";

export function AgentEditor({ agentId }: { agentId: string }) {
  const { view } = usePanel();
  const agents = useQuery(agentsQuery);
  const agent = agents.data?.find(({ id }) => id === agentId);
  const [edits, setEdits] = useUnsavedEdits<AgentForm>(
    `agent:${agent ? agentId : "new"}`,
    withoutSecrets,
  );
  const [isConfirmingDelete, setIsConfirmingDelete] = useState(false);
  const { isBusy, error, attempt } = useAction();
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
          {
            id: "delete",
            label: "Delete…",
            disabled: !agent,
            choose: () => setIsConfirmingDelete(true),
          },
        ]}
      />
    </>
  );
  const notices = (
    <>
      <Failure message={error || agents.error?.message} />
      {agent && !error && <BuildNotice agent={agent} />}
    </>
  );
  return (
    <SheetFrame
      title="Agent"
      isUnsaved={edits !== null}
      action={actions}
      notices={notices}
      close={() => closeSheet(view)}
    >
      {agent && !agent.is_building && <AgentStatus agent={agent} hasChanges={hasChanges} />}
      {agents.data && <AgentFields form={form} change={setEdits} />}
      {isConfirmingDelete && (
        <Dialog
          title={`Delete “${form.name}”?`}
          action="Delete"
          final
          act={remove}
          closed={() => setIsConfirmingDelete(false)}
        >
          <p>It takes no new chats. Those that it has go on with their versions.</p>
          <RoutinesWarning agentId={agentId} />
        </Dialog>
      )}
    </SheetFrame>
  );
}

function BuildNotice({ agent: { is_building, failure } }: { agent: Agent }) {
  if (is_building) return <Card role="status">Building… Its connections are being tried.</Card>;
  return <Failure message={failure && `Build failed. ${failure}`} />;
}

function RoutinesWarning({ agentId }: { agentId: string }) {
  const { data, error } = useQuery({ queryKey: ["routines"], queryFn: keeperApi.routines });
  if (error)
    return (
      <Failure message={`The routines that use this agent could not be listed. ${error.message}`} />
    );
  const users = data?.routines.filter((routine) => routine.agent_id === agentId) ?? [];
  if (users.length === 0) return null;
  return (
    <Card tone="attention" role="alert">
      These routines use this agent, and cannot run until you give them another:{" "}
      {users.map(({ name }) => `“${name}”`).join(", ")}.
    </Card>
  );
}

function AgentStatus({ agent, hasChanges }: { agent: Agent; hasChanges: boolean }) {
  const { view } = usePanel();
  const folder = useFolder();
  const { published } = agent;
  const start = () => {
    startChat(view, folder);
    view.setState({ settings: settingsFor(agent) });
  };
  return (
    <Card role="status">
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
