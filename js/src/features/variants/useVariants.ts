import { useQuery } from "@tanstack/react-query";
import { useEffect, useRef } from "react";
import { variantsApi } from "../../client/http";
import { refetchAfterCurrent, useRefetchOnChange } from "../../client/queries";
import { announceVariantsChanged, VARIANTS_CHANGED } from "../../client/variants";
import type { Variant } from "../../protocol/generated";
import { useChatId, usePanel, useServer } from "../../state/hooks";

/** The variant that this chat is, and the variants that were started from it. */
export function useVariants(): Variant[] {
  const { host } = usePanel();
  const chatId = useChatId();
  // Starting, discarding or deleting a variant changes its chat, whichever tab or agent did it.
  const relatives = useServer(({ chats }) =>
    Object.values(chats)
      .filter((chat) => chat.parent_id === chatId || (chat.id === chatId && chat.parent_id))
      .map((chat) => `${chat.id} ${chat.archived}`)
      .join(),
  );
  const isEnabled = relatives !== "";
  const { data } = useQuery({
    queryKey: ["variants"],
    queryFn: variantsApi.list,
    enabled: isEnabled,
  });
  useRefetchOnChange(["variants"], relatives);
  const variants = (isEnabled && data ? data.variants : []).filter((variant) =>
    [variant.id, variant.original_chat_id].includes(chatId),
  );

  // Toolbars and comparisons learn in this way that an agent has started or changed a variant.
  const statuses = useServer(({ chats }) =>
    variants.map(({ id }) => `${id} ${chats[id]?.status}`).join(),
  );
  const announced = useRef("");
  useEffect(() => {
    if (statuses !== announced.current) announceVariantsChanged();
    announced.current = statuses;
  }, [statuses]);

  const hasVariants = variants.length > 0;
  useEffect(() => {
    if (!hasVariants) return;
    const watching = new AbortController();
    const refetch = () => void refetchAfterCurrent(["variants"]);
    host.watchFiles?.(refetch, watching.signal);
    addEventListener(VARIANTS_CHANGED, refetch, { signal: watching.signal });
    return () => watching.abort();
  }, [host, hasVariants]);
  return variants;
}
