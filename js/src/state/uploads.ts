// The uploads in progress. Each file is added to its draft when its upload finishes.
import { createStore } from "zustand";
import type { IncomingFile } from "../client/host";
import { messageOf } from "../client/http";
import { newId } from "../client/ids";
import { upload } from "../client/upload";
import { changeDraft, draftOf } from "./drafts";
import { server } from "./server";
import type { View } from "./view";

export interface Upload {
  id: string;
  draftKey: string;
  name: string;
  /** From 0 to 1. */
  progress: number;
  cancel(): void;
}

export const uploads = createStore<{ all: Upload[] }>(() => ({ all: [] }));

// The order in which attachments were picked, since a small file can finish before a large one.
const pickOrder = new Map<string, number>();
let pickCount = 0;

export function toIncomingFiles(files: Iterable<File>): IncomingFile[] {
  return [...files].map((file) => ({ name: file.name, size: file.size, read: async () => file }));
}

/** Uploads the files that are within the limits, and shows in the view why any others were not. */
export function attach(view: View, draftKey: string, files: IncomingFile[]): void {
  view.setState({ error: null });
  const refused = new Map<string, string[]>();
  const refuse = (name: string, cause: string) => {
    refused.set(cause, [...(refused.get(cause) ?? []), `“${name}”`]);
    const sentences = [...refused].map(
      ([why, names]) =>
        `${names.join(", ")} ${names.length > 1 ? "were" : "was"} not attached. ${why}`,
    );
    view.setState({ error: sentences.join(" ") });
  };
  for (const file of files)
    send(draftKey, file).catch((error) => refuse(file.name, messageOf(error)));
}

function checkLimits(draftKey: string, file: IncomingFile): void {
  const { options } = server.getState();
  if (!options) throw new Error("The server is not connected yet.");
  if (file.size > options.max_attachment_bytes) {
    const megabytes = options.max_attachment_bytes / 2 ** 20;
    throw new Error(
      `An attachment can have at most ${megabytes} MB. Put it in the project's folder, and name it.`,
    );
  }
  const uploading = uploads.getState().all.filter((other) => other.draftKey === draftKey);
  if (draftOf(draftKey).files.length + uploading.length >= options.max_attachments) {
    throw new Error(`A message can have at most ${options.max_attachments} attachments.`);
  }
}

async function send(draftKey: string, file: IncomingFile): Promise<void> {
  checkLimits(draftKey, file);
  const id = newId();
  const position = ++pickCount;
  const cancelled = new AbortController();
  const update = (change: (all: Upload[]) => Upload[]) =>
    uploads.setState(({ all }) => ({ all: change(all) }));
  const report = (progress: number) =>
    update((all) => all.map((other) => (other.id === id ? { ...other, progress } : other)));
  const cancel = () => cancelled.abort();

  update((all) => [...all, { id, draftKey, name: file.name, progress: 0, cancel }]);
  try {
    const stored = await upload(file.name, await file.read(), report, cancelled.signal);
    pickOrder.set(stored.id, position);
    const files = [...draftOf(draftKey).files, stored];
    files.sort((one, other) => (pickOrder.get(one.id) ?? 0) - (pickOrder.get(other.id) ?? 0));
    changeDraft(draftKey, { files });
  } catch (error) {
    if (!cancelled.signal.aborted) throw error;
  } finally {
    update((all) => all.filter((other) => other.id !== id));
  }
}
