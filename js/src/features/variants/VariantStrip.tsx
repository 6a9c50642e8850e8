import { fileName } from "../../client/variants";
import type { Variant } from "../../protocol/generated";
import { withErrorNotice } from "../../state/commands";
import { useChatId, usePanel } from "../../state/hooks";
import { Button } from "../../ui/Button";
import { counted } from "../../ui/format";
import { Icon } from "../../ui/Icon";
import css from "./paddockVariants.module.css";
import { useVariants } from "./useVariants";

/** One line for each notebook whose variants belong with this chat, with the way to compare them. */
export function VariantStrip() {
  const { host, view } = usePanel();
  const chatId = useChatId();
  const groups = Map.groupBy(useVariants(), (variant) => variant.group_id);
  const compare = (groupId: string) => {
    if (host.compareVariants) void withErrorNotice(view, host.compareVariants(groupId));
  };
  return [...groups].map(([groupId, variants]) => (
    <div key={groupId} className={css.strip} role="note" aria-label="Variants">
      <Icon name="variant" />
      <span>{describe(variants, chatId)}</span>
      {host.compareVariants && (
        <Button look="link" onClick={() => compare(groupId)}>
          Compare
        </Button>
      )}
    </div>
  ));
}

function describe(variants: Variant[], chatId: string): string {
  const own = variants.find((variant) => variant.id === chatId);
  if (own) return fileName(own.path);
  return `${counted(variants.length, "variant")} of ${fileName(variants[0]?.original_path ?? "")}`;
}
