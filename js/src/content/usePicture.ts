import { useQuery } from "@tanstack/react-query";
import { useEffect, useState } from "react";
import { api } from "../client/http";
import type { Attachment } from "../protocol/generated";

/**
 * Returns an object URL for the image: undefined while it loads, and null if loading failed. The
 * image is fetched by script, because an `img` element cannot send Jupyter's token.
 */
export function usePicture({ id, image_type }: Attachment): string | null | undefined {
  const { data: blob, isError } = useQuery({
    queryKey: ["attachment", id],
    queryFn: () => api.attachment(id),
    enabled: Boolean(image_type),
    staleTime: Number.POSITIVE_INFINITY,
  });
  const [address, setAddress] = useState<string>();
  useEffect(() => {
    if (!blob) return;
    const url = URL.createObjectURL(blob);
    setAddress(url);
    return () => URL.revokeObjectURL(url);
  }, [blob]);
  return isError ? null : address;
}
