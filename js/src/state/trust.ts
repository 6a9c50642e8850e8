import { api, messageOf } from "../client/http";
import { storeProject } from "./server";
import type { View } from "./view";

export function setTrust(view: View, path: string, trusted: boolean): void {
  api
    .openProject({ path, trusted })
    .then(storeProject, (error) => view.setState({ error: messageOf(error) }));
}
