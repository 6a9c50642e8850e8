import { type ComponentProps, type ReactNode, useState } from "react";
import { Icon } from "../../ui/Icon";
import { fold } from "./folds";
import css from "./paddockList.module.css";
import type { ChatRow, GroupRow } from "./rows";

export const ROW_PX = 28;
const INDENT_PX = 10;
const MAX_INDENTS = 4;

export interface RowPosition {
  index: number;
  isActive: boolean;
  canFold: boolean;
  activate(): void;
}

type Props = ComponentProps<"div"> & {
  row: ChatRow | GroupRow;
  position: RowPosition;
  actions: ReactNode;
};

/** The layout of a row. Its actions are rendered only while it is active or hovered. */
export function Item({ row, position, actions, children, ...props }: Props) {
  const [isHovered, setIsHovered] = useState(false);
  const indent = Math.min(Math.max(row.depth - 1, 0), MAX_INDENTS) * INDENT_PX;
  return (
    <div
      className={css.row}
      role="treeitem"
      aria-level={row.depth + 1}
      aria-expanded={row.count > 0 ? !row.isFolded : undefined}
      tabIndex={position.isActive ? 0 : -1}
      style={{ top: position.index * ROW_PX, height: ROW_PX, paddingLeft: indent }}
      onFocus={position.activate}
      onPointerEnter={() => setIsHovered(true)}
      onPointerLeave={() => setIsHovered(false)}
      {...props}
    >
      <FoldToggle row={row} canFold={position.canFold} />
      {children}
      {actions && (isHovered || position.isActive) && (
        // biome-ignore lint/a11y: it only stops its buttons' clicks from reaching the row
        <span className={css.actions} onClick={stopPropagation} onDoubleClick={stopPropagation}>
          {actions}
        </span>
      )}
    </div>
  );
}

function stopPropagation(event: { stopPropagation(): void }): void {
  event.stopPropagation();
}

function FoldToggle({ row, canFold }: { row: ChatRow | GroupRow; canFold: boolean }) {
  if (row.count === 0 || !canFold) return <span className={css.twisty} />;
  return (
    <span
      className={css.twisty}
      aria-hidden="true"
      title={row.isFolded ? "Unfold" : "Fold"}
      onDoubleClick={stopPropagation}
      onClick={(event) => {
        stopPropagation(event);
        fold(row.key, !row.isFolded);
      }}
    >
      <Icon name={row.isFolded ? "right" : "expand"} />
    </span>
  );
}

export function Count({ row }: { row: ChatRow | GroupRow }) {
  return row.isFolded && <span className={css.count}>{row.count}</span>;
}
