import type { ReactNode } from "react";
import { folderName } from "../../state/folders";
import { useChatField, useChatId, useFolder, usePanel } from "../../state/hooks";
import { closeSheet } from "../../state/view";
import { Button } from "../../ui/Button";
import sheet from "../../ui/paddockSheet.module.css";
import { SheetFrame } from "../../ui/SheetFrame";
import css from "./paddockReview.module.css";

interface Props {
  title: string;
  action: ReactNode;
  children: ReactNode;
}

/** In the panel, a page with a Back button. In its own tab, a page that names its chat. */
export function Frame({ title, action, children }: Props) {
  const { view, host, changes } = usePanel();
  const chatId = useChatId();
  const chatTitle = useChatField("title");
  const folder = folderName(useFolder());
  if (!changes) {
    return (
      <SheetFrame wide close={() => closeSheet(view)} title={title} action={action}>
        {children}
      </SheetFrame>
    );
  }
  return (
    <section className={sheet.sheet} aria-label={title} data-wide>
      <div className={css.tabBar}>
        <h2>
          {title} <small>{[folder, chatTitle].filter(Boolean).join(" · ")}</small>
        </h2>
        {chatTitle && <Button onClick={() => host.openChat?.(chatId)}>Open the chat</Button>}
        {action}
      </div>
      <div className={sheet.scroller}>{children}</div>
    </section>
  );
}
