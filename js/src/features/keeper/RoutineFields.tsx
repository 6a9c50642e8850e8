import { useQuery } from "@tanstack/react-query";
import { useId, useState } from "react";
import { keeperApi } from "../../client/http";
import type { RoutineDefinition } from "../../protocol/generated";
import { agentsQuery } from "../../state/agents";
import { EngineFields } from "../../state/EngineFields";
import { useServer } from "../../state/hooks";
import { Checkbox, Detail } from "../../ui/Card";
import { Columns, Group, Select, TextArea, TextInput } from "../../ui/Form";
import { formatDateTime } from "../../ui/format";

export const EVENTS = {
  chat_archived: "When a chat is archived",
  turn_failed: "When a turn fails",
};

interface Props {
  form: RoutineDefinition;
  set(part: Partial<RoutineDefinition>): void;
}

export function RoutineFields({ form, set }: Props) {
  const options = useServer((state) => state.options);
  return (
    <>
      <TextInput label="Name" value={form.name} change={(name) => set({ name })} />
      <TextArea
        label="Prompt"
        placeholder="Rerun report.ipynb, and say what changed"
        rows={4}
        value={form.prompt}
        change={(prompt) => set({ prompt })}
      />
      <Group label="When">
        <Checkbox checked={form.enabled ?? false} change={(enabled) => set({ enabled })}>
          Enabled
        </Checkbox>
        <Schedule form={form} set={set} />
        <Select
          label="Event"
          value={form.event ?? "none"}
          options={{ none: "None", ...EVENTS }}
          change={(event) => set({ event: event === "none" ? null : event })}
        />
        <Detail>
          It runs only while this Jupyter server does, and a JupyterHub may stop an idle server. A
          missed time is made up once, at the next start.
        </Detail>
      </Group>
      <Group label="How">
        <AgentChoice form={form} set={set} />
        <EngineFields value={form} change={set} />
        {(options?.allow_dont_ask || form.dont_ask) && (
          <Checkbox checked={form.dont_ask ?? false} change={(dont_ask) => set({ dont_ask })}>
            Don't ask before commands and cells
          </Checkbox>
        )}
        <Columns>
          <Limit
            label="Minutes"
            unit={60}
            defaultValue={options?.unattended.seconds}
            value={form.limit_seconds}
            change={(limit_seconds) => set({ limit_seconds })}
          />
          <Limit
            label="MB of text"
            unit={1_000_000}
            defaultValue={options?.unattended.output_bytes}
            value={form.limit_output_bytes}
            change={(limit_output_bytes) => set({ limit_output_bytes })}
          />
        </Columns>
        <Detail>A run is stopped past either limit. What needs approval waits in the list.</Detail>
      </Group>
    </>
  );
}

function Schedule({ form: { schedule = "", timezone = "UTC" }, set }: Props) {
  const zones = useId();
  const { data: value, error } = useQuery({
    queryKey: ["schedule-preview", schedule, timezone],
    queryFn: () => keeperApi.preview(schedule, timezone),
    enabled: schedule.trim() !== "",
  });
  return (
    <>
      <Columns>
        <TextInput
          label="Schedule"
          placeholder="0 9 * * 1-5"
          value={schedule}
          change={(schedule) => set({ schedule })}
        />
        <TextInput
          label="Time zone"
          list={zones}
          value={timezone}
          change={(timezone) => set({ timezone })}
        />
      </Columns>
      <datalist id={zones}>
        {Intl.supportedValuesOf("timeZone").map((zone) => (
          <option key={zone} value={zone} />
        ))}
      </datalist>
      <div role="status">
        {value?.words}
        {value?.next_runs.map((at) => (
          <Detail key={at}>{inZone(at, timezone)}</Detail>
        ))}
        {!value && (
          <Detail>{error?.message ?? "A cron line: minute, hour, day, month and weekday."}</Detail>
        )}
      </div>
    </>
  );
}

/** The server may know a zone that the browser does not. */
function inZone(at: number, timezone: string): string {
  try {
    return formatDateTime(at, timezone);
  } catch {
    return `${formatDateTime(at)}, your time`;
  }
}

function AgentChoice({ form, set }: Props) {
  const { data: agents } = useQuery(agentsQuery);
  const published = agents?.filter((agent) => agent.published) ?? [];
  if (published.length === 0 && !form.agent_id) return null;
  const names = Object.fromEntries(published.map((agent) => [agent.id, agent.published?.name]));
  const deleted = form.agent_id && agents ? { [form.agent_id]: "A deleted agent" } : {};
  const choose = (id: string) => {
    const definition = published.find((agent) => agent.id === id)?.published;
    set({
      agent_id: id || null,
      engine: definition?.engine ?? null,
      model: definition?.model ?? null,
      access: definition?.access ?? null,
    });
  };
  return (
    <Select
      label="Agent"
      value={form.agent_id ?? ""}
      options={{ "": "Built in", ...deleted, ...names }}
      change={choose}
    />
  );
}

interface LimitProps {
  label: string;
  unit: number;
  defaultValue?: number;
  value?: number | null;
  change(value: number | null): void;
}

function Limit({ label, unit, defaultValue, value, change }: LimitProps) {
  // What was typed stays on show while it means `value`, or "0.0" could never become "0.05".
  const [typed, setTyped] = useState("");
  const stored = typeof value === "number" ? String(Number((value / unit).toPrecision(6))) : "";
  return (
    <TextInput
      label={label}
      type="number"
      min={0}
      step="any"
      title="0 is no limit"
      placeholder={defaultValue ? String(defaultValue / unit) : "No limit"}
      value={limitOf(typed, unit) === (value ?? null) ? typed : stored}
      change={(text) => {
        setTyped(text);
        change(limitOf(text, unit));
      }}
    />
  );
}

/** A tiny limit is never rounded to 0, which means no limit. */
function limitOf(typed: string, unit: number): number | null {
  if (typed === "") return null;
  const exact = Number(typed) * unit;
  return exact > 0 ? Math.max(1, Math.round(exact)) : Math.floor(exact);
}
