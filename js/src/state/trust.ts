import { api, messageOf } from "../client/http";
import { noteProject } from "./server";
import type { View } from "./view";

export function setTrust(view: View, path: string, trusted: boolean): void {
  api
    .openProject({ path, trusted })
    .then(noteProject, (error) => view.setState({ error: messageOf(error) }));
}
