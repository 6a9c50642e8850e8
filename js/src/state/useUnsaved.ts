import { useState } from "react";
import { inTab } from "../client/saved";

/** A form's edits, which last through a reload and a visit to another chat. Null drops them. */
export function useUnsaved<Value>(name: string, storable = (value: Value) => value) {
  const [edits, setEdits] = useState(() => inTab.get<Value>(`unsaved:${name}`));
  const change = (value: Value | null) => {
    setEdits(value);
    inTab.set(`unsaved:${name}`, value === null ? null : storable(value));
  };
  return [edits, change] as const;
}
