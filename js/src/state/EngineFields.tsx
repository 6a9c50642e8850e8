import { useEffect } from "react";
import { useStore } from "zustand";
import type { ChangeChat } from "../protocol/generated";
import { Choice, Columns } from "../ui/Form";
import { offeredModels } from "./choices";
import { checkEngine, ENGINE_NAMES, engines } from "./engines";
import { useServer } from "./hooks";

const ACCESS = { plan: "Plan", guided: "Guided", edit: "Edit" };

/** What is null is the server's default. */
type Value = Pick<ChangeChat, "engine" | "model" | "access">;

/** What the chats of an agent or a routine begin with. */
export function EngineFields(props: { value: Value; change(part: Value): void }) {
  const { value, change } = props;
  const options = useServer((state) => state.options);
  const engine = value.engine ?? options?.engines[0] ?? "claude";
  const models = offeredModels(engine, useStore(engines)[engine]?.models ?? [], options);
  useEffect(() => void checkEngine(engine), [engine]);
  if (!options) return null;
  return (
    <Columns>
      <Choice
        label="Engine"
        value={engine}
        options={Object.fromEntries(options.engines.map((id) => [id, ENGINE_NAMES[id]]))}
        change={(engine) => change({ engine, model: null })}
      />
      <Choice
        label="Model"
        value={value.model ?? "default"}
        options={{ default: "Default", ...Object.fromEntries(models.map((m) => [m.id, m.name])) }}
        change={(model) => change({ engine, model: model === "default" ? null : model })}
      />
      <Choice
        label="Access"
        value={value.access ?? options.access[0] ?? "edit"}
        options={Object.fromEntries(options.access.map((id) => [id, ACCESS[id]]))}
        change={(access) => change({ access })}
      />
    </Columns>
  );
}
