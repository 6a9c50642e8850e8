import { useEffect } from "react";
import { useStore } from "zustand";
import type { Chat } from "../protocol/generated";
import { Choice, Columns } from "../ui/Form";
import { checkEngine, ENGINE_NAMES, engines } from "./engines";

const ACCESS = { plan: "Plan", guided: "Guided", edit: "Edit" };

type Value = Pick<Chat, "engine" | "model" | "access">;

/** What the chats of an agent or a routine begin with. */
export function EngineFields(props: { value: Value; change(part: Partial<Value>): void }) {
  const { value, change } = props;
  const models = useStore(engines)[value.engine]?.models ?? [];
  useEffect(() => void checkEngine(value.engine), [value.engine]);
  return (
    <Columns>
      <Choice
        label="Engine"
        value={value.engine}
        options={ENGINE_NAMES}
        change={(engine) => change({ engine, model: null })}
      />
      <Choice
        label="Model"
        value={value.model ?? "default"}
        options={{ default: "Default", ...Object.fromEntries(models.map((m) => [m.id, m.name])) }}
        change={(model) => change({ model: model === "default" ? null : model })}
      />
      <Choice
        label="Access"
        value={value.access}
        options={ACCESS}
        change={(access) => change({ access })}
      />
    </Columns>
  );
}
