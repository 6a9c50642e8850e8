import { useEffect, useState } from "react";
import { api } from "../client/http";
import type { Attachment } from "../protocol/generated";

/** Fetched like any other request, since an `img` cannot send Jupyter's token. Null if it failed. */
export function usePicture({ id, image_type }: Attachment): string | null | undefined {
  const [address, setAddress] = useState<string | null>();
  useEffect(() => {
    if (!image_type) return;
    const loading = api.attachment(id).then(URL.createObjectURL, () => null);
    void loading.then(setAddress);
    return () => void loading.then((loaded) => loaded && URL.revokeObjectURL(loaded));
  }, [id, image_type]);
  return address;
}
