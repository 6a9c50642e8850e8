import { EngineFields } from "../../state/EngineFields";
import { useServer } from "../../state/hooks";
import { Button } from "../../ui/Button";
import { Actions, Checkbox } from "../../ui/Card";
import { Group, TextArea, TextInput } from "../../ui/Form";
import { ConnectionFields } from "./ConnectionFields";
import { type AgentForm, NO_CONNECTION } from "./form";

const TOOLS: Array<[AgentForm["tools"][number], string]> = [
  ["files", "Change files"],
  ["commands", "Run commands"],
  ["notebooks", "Work in notebooks"],
  ["web", "Search and read the web"],
  ["chats", "Manage chats and routines"],
];

export function AgentFields({ form, change }: { form: AgentForm; change(form: AgentForm): void }) {
  const { tools, connections } = form;
  const mayManage = useServer((state) => state.options?.self_management);
  const set = (part: Partial<AgentForm>) => change({ ...form, ...part });
  return (
    <>
      <TextInput label="Name" value={form.name} change={(name) => set({ name })} />
      <TextArea
        label="Instructions"
        placeholder="What it is for, and how it should work"
        rows={6}
        value={form.instructions}
        change={(instructions) => set({ instructions })}
      />
      <EngineFields value={form} change={set} />
      <Group label="Besides reading, it can">
        {TOOLS.filter(([tool]) => mayManage || tool !== "chats").map(([tool, words]) => (
          <Checkbox
            key={tool}
            checked={tools.includes(tool)}
            change={(on) => set({ tools: on ? [...tools, tool] : tools.filter((t) => t !== tool) })}
          >
            {words}
          </Checkbox>
        ))}
      </Group>
      {connections.map((connection, index) => (
        <ConnectionFields
          // biome-ignore lint/suspicious/noArrayIndexKey: the fields hold no state of their own
          key={index}
          label={`Connection ${index + 1}`}
          connection={connection}
          change={(changed) => set({ connections: connections.with(index, changed) })}
          remove={() => set({ connections: connections.toSpliced(index, 1) })}
        />
      ))}
      <Actions>
        <Button onClick={() => set({ connections: [...connections, NO_CONNECTION] })}>
          Add an MCP connection
        </Button>
      </Actions>
    </>
  );
}
