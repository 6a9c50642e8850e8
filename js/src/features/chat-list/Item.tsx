import { type ComponentProps, type ReactNode, useState } from "react";
import { Icon } from "../../ui/Icon";
import { fold } from "./folds";
import css from "./paddockList.module.css";
import type { ChatRow, GroupRow } from "./rows";

export const ROW_PX = 28;
const INDENT_PX = 10;
const MAX_INDENTS = 4;

export interface Place {
  index: number;
  isActive: boolean;
  canFold: boolean;
  activate(): void;
}

type Props = ComponentProps<"div"> & { row: ChatRow | GroupRow; place: Place; actions: ReactNode };

/** What all rows share. The actions exist only on the active row and under the pointer. */
export function Item({ row, place, actions, children, ...props }: Props) {
  const [isHovered, setIsHovered] = useState(false);
  const indent = Math.min(Math.max(row.depth - 1, 0), MAX_INDENTS) * INDENT_PX;
  return (
    <div
      className={css.row}
      role="treeitem"
      aria-level={row.depth + 1}
      aria-expanded={row.count > 0 ? !row.isFolded : undefined}
      tabIndex={place.isActive ? 0 : -1}
      style={{ top: place.index * ROW_PX, height: ROW_PX, paddingLeft: indent }}
      onFocus={place.activate}
      onPointerEnter={() => setIsHovered(true)}
      onPointerLeave={() => setIsHovered(false)}
      {...props}
    >
      <Twisty row={row} canFold={place.canFold} />
      {children}
      {actions && (isHovered || place.isActive) && (
        // biome-ignore lint/a11y: it only keeps its buttons' clicks from the row
        <span className={css.actions} onClick={keep} onDoubleClick={keep}>
          {actions}
        </span>
      )}
    </div>
  );
}

function keep(event: { stopPropagation(): void }): void {
  event.stopPropagation();
}

function Twisty({ row, canFold }: { row: ChatRow | GroupRow; canFold: boolean }) {
  if (row.count === 0 || !canFold) return <span className={css.twisty} />;
  return (
    <span
      className={css.twisty}
      aria-hidden="true"
      title={row.isFolded ? "Unfold" : "Fold"}
      onDoubleClick={keep}
      onClick={(event) => {
        keep(event);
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
