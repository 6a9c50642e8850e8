import type { Attachment } from "../protocol/generated";
import { authHeaders, responseError } from "./http";
import { serverUrl } from "./page";

/** Uses XMLHttpRequest, because `fetch` reports no upload progress. Progress runs from 0 to 1. */
export function upload(
  name: string,
  content: Blob,
  progress: (share: number) => void,
  signal: AbortSignal,
): Promise<Attachment> {
  return new Promise((resolve, reject) => {
    signal.throwIfAborted();
    const request = new XMLHttpRequest();
    request.open("POST", serverUrl(`paddock/api/attachments?${new URLSearchParams({ name })}`));
    request.responseType = "json";
    for (const header of Object.entries(authHeaders())) request.setRequestHeader(...header);
    request.upload.onprogress = ({ loaded, total }) => progress(loaded / total);
    request.onloadend = () => {
      const { status, response } = request;
      if (status === 200 && response) resolve(response);
      else if (status > 0) reject(responseError(status, response));
      else reject(new Error("The upload broke off, or it is not a file that can be read."));
    };
    signal.addEventListener("abort", () => request.abort());
    request.send(content);
  });
}
