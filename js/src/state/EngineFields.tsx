import { useEffect } from "react";
import type { ChangeChat } from "../protocol/generated";
import { Columns, Select } from "../ui/Form";
import { checkEngine, ENGINE_NAMES, useEngineStatus } from "./engines";
import { useServer } from "./hooks";
import { offeredModels } from "./newChatSettings";

const ACCESS = { plan: "Plan", guided: "Guided", edit: "Edit" };

/** A null field means the server's default. */
type Value = Pick<ChangeChat, "engine" | "model" | "access">;

/** The form fields for the engine, model and access of an agent's or a routine's chats. */
export function EngineFields(props: { value: Value; change(part: Value): void }) {
  const { value, change } = props;
  const options = useServer((state) => state.options);
  const engine = value.engine ?? options?.engines[0] ?? "claude";
  const models = offeredModels(engine, useEngineStatus(engine)?.models ?? [], options);
  useEffect(() => void checkEngine(engine), [engine]);
  if (!options) return null;
  return (
    <Columns>
      <Select
        label="Engine"
        value={engine}
        options={Object.fromEntries(options.engines.map((id) => [id, ENGINE_NAMES[id]]))}
        change={(engine) => change({ engine, model: null })}
      />
      <Select
        label="Model"
        value={value.model ?? "default"}
        options={{ default: "Default", ...Object.fromEntries(models.map((m) => [m.id, m.name])) }}
        change={(model) => change({ engine, model: model === "default" ? null : model })}
      />
      <Select
        label="Access"
        value={value.access ?? options.access[0] ?? "edit"}
        options={Object.fromEntries(options.access.map((id) => [id, ACCESS[id]]))}
        change={(access) => change({ access })}
      />
    </Columns>
  );
}
