import { type KeyboardEvent, useRef, useState } from "react";
import { flushSync } from "react-dom";
import type { Chat } from "../../protocol/generated";
import { useChatId } from "../../state/hooks";
import { ChatItem } from "./ChatItem";
import { DeleteDialog } from "./DeleteDialog";
import { fold } from "./folds";
import { GroupItem } from "./GroupItem";
import { ROW_PX, type RowPosition } from "./Item";
import css from "./paddockList.module.css";
import type { Row } from "./rows";
import { useFocusAfterArchiving } from "./useFocusAfterArchiving";
import { useRevealOpenChat } from "./useRevealOpenChat";

export interface Viewport {
  top: number;
  height: number;
}

interface Props {
  rows: Row[];
  viewport: Viewport;
  canFold: boolean;
  now: number;
}

const OVERSCAN_ROWS = 4;

/** Renders only the visible rows and the active row, which is where Tab enters the tree. */
export function Tree({ rows, viewport, canFold, now }: Props) {
  const tree = useRef<HTMLDivElement>(null);
  const openId = useChatId();
  const [activeKey, setActiveKey] = useState<string | null>(null);
  const [deleting, setDeleting] = useState<{ chat: Chat; nextFocus: Row | undefined } | null>(null);
  const indexOf = (key: string | null) => rows.findIndex((row) => row.key === key);
  const active = [indexOf(activeKey), indexOf(openId)].find((index) => index >= 0) ?? 0;

  useRevealOpenChat(tree, rows);

  const focus = (row: Row | undefined) => {
    if (row) flushSync(() => setActiveKey(row.key));
    tree.current?.querySelector<HTMLElement>("[role=treeitem][tabindex='0']")?.focus();
  };
  const passFocusOn = useFocusAfterArchiving(rows, focus);
  const move = (event: KeyboardEvent) => {
    const row = rows[active];
    if ((event.target as Element).role !== "treeitem" || !row || row.kind === "period") return;
    const folds = event.key === (row.isFolded ? "ArrowRight" : "ArrowLeft");
    if (folds && canFold && row.count > 0) fold(row.key, !row.isFolded);
    else if (event.key in MOVES) focus(MOVES[event.key]?.(rows, active, row.depth));
    else return;
    event.preventDefault();
  };
  const askToDelete = (chat: Chat) => {
    const index = indexOf(chat.id);
    setDeleting({ chat, nextFocus: below(rows, index) ?? above(rows, index) });
  };

  return (
    <>
      <div
        ref={tree}
        className={css.tree}
        role="tree"
        aria-label="Chat tree"
        style={{ height: rows.length * ROW_PX }}
        onKeyDown={move}
      >
        {drawnIndexes(viewport, active).map((index) => {
          const row = rows[index];
          if (!row) return null;
          const { key } = row;
          const activate = () => setActiveKey(key);
          const position: RowPosition = { index, isActive: index === active, canFold, activate };
          if (row.kind === "period") return <Period key={key} name={key} index={index} />;
          if (row.kind === "group") return <GroupItem key={key} row={row} position={position} />;
          return (
            <ChatItem
              key={key}
              row={row}
              position={position}
              now={now}
              remove={askToDelete}
              passFocusOn={passFocusOn}
            />
          );
        })}
      </div>
      {deleting && (
        <DeleteDialog
          chat={deleting.chat}
          closed={() => {
            setDeleting(null);
            focus(indexOf(deleting.chat.id) < 0 ? deleting.nextFocus : undefined);
          }}
        />
      )}
    </>
  );
}

function Period({ name, index }: { name: string; index: number }) {
  return (
    <div className={css.period} style={{ top: index * ROW_PX, height: ROW_PX }} aria-hidden="true">
      {name}
    </div>
  );
}

function drawnIndexes({ top, height }: Viewport, active: number): number[] {
  const first = Math.floor(top / ROW_PX) - OVERSCAN_ROWS;
  const length = Math.ceil(height / ROW_PX) + 2 * OVERSCAN_ROWS;
  const inView = Array.from({ length }, (_, offset) => first + offset);
  return [...new Set([...inView, active])].sort((one, other) => one - other);
}

function below(rows: Row[], index: number): Row | undefined {
  return rows.slice(index + 1, index + 3).find((row) => row.kind !== "period");
}

function above(rows: Row[], index: number, depthLimit = Number.POSITIVE_INFINITY): Row | undefined {
  return rows.slice(0, index).findLast((row) => row.kind !== "period" && row.depth < depthLimit);
}

const MOVES: Record<string, (rows: Row[], index: number, depth: number) => Row | undefined> = {
  ArrowDown: below,
  ArrowUp: (rows, index) => above(rows, index),
  ArrowLeft: above,
  Home: (rows) => rows[0],
  End: (rows) => rows.at(-1),
};
