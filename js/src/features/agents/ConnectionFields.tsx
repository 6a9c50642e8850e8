import { Button } from "../../ui/Button";
import { Actions, Detail } from "../../ui/Card";
import { Columns, Group, Select, TextArea, TextInput } from "../../ui/Form";
import type { ConnectionForm } from "./form";

const KINDS = { command: "A program", url: "An address" };

interface Props {
  label: string;
  connection: ConnectionForm;
  change(connection: ConnectionForm): void;
  remove(): void;
}

export function ConnectionFields({ label, connection, change, remove }: Props) {
  const { name, kind, target, args, secrets } = connection;
  const set = (part: Partial<ConnectionForm>) => change({ ...connection, ...part });
  const isProgram = kind === "command";
  return (
    <Group label={label}>
      <Columns>
        <TextInput label="Server name" value={name} change={(name) => set({ name })} />
        <Select label="Reached by" value={kind} options={KINDS} change={(kind) => set({ kind })} />
      </Columns>
      <TextInput
        label={isProgram ? "Program" : "Address"}
        placeholder={isProgram ? "npx" : "https://…"}
        value={target}
        change={(target) => set({ target })}
      />
      {isProgram && (
        <TextArea
          label="Arguments"
          placeholder="One to a line"
          value={args}
          change={(args) => set({ args })}
        />
      )}
      {secrets.map(([key, value], index) => (
        // biome-ignore lint/suspicious/noArrayIndexKey: rows are only added at the end
        <Columns key={index}>
          <TextInput
            label={isProgram ? "Variable" : "Header"}
            value={key}
            change={(typed) => set({ secrets: secrets.with(index, [typed, value]) })}
          />
          <TextInput
            label="Secret"
            type="password"
            autoComplete="new-password"
            value={value ?? ""}
            hint={
              value === null && "Type it again. A new secret is not kept when you leave this page."
            }
            change={(typed) => set({ secrets: secrets.with(index, [key, typed]) })}
          />
        </Columns>
      ))}
      {secrets.length > 0 && (
        <Detail>A saved secret is never shown. Leave it blank to keep it.</Detail>
      )}
      <Actions>
        <Button onClick={() => set({ secrets: [...secrets, ["", ""]] })}>Add a secret</Button>
        <Button onClick={remove}>Remove</Button>
      </Actions>
    </Group>
  );
}
