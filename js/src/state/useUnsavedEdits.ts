import { useState } from "react";
import { tabStorage } from "../client/storage";

/** Holds a form's unsaved edits across reloads and chat switches. Setting null discards them. */
export function useUnsavedEdits<Value>(name: string, storable = (value: Value) => value) {
  const [edits, setEdits] = useState(() => tabStorage.get<Value>(`unsaved:${name}`));
  const change = (value: Value | null) => {
    setEdits(value);
    tabStorage.set(`unsaved:${name}`, value === null ? null : storable(value));
  };
  return [edits, change] as const;
}
