import { openProject } from "../../state/commands";
import { usePanel } from "../../state/hooks";
import { startChat } from "../../state/view";
import { IconButton } from "../../ui/Button";
import { fold } from "./folds";
import { Count, Item, type RowPosition } from "./Item";
import css from "./paddockList.module.css";
import type { GroupRow } from "./rows";

export function GroupItem({ row, position }: { row: GroupRow; position: RowPosition }) {
  const { view } = usePanel();
  const { name, folder } = row;
  const toggle = () => {
    if (position.canFold) fold(row.key, !row.isFolded);
  };
  const start = () => startChat(view, folder);
  return (
    <Item
      row={row}
      position={position}
      aria-label={name}
      data-group
      onClick={toggle}
      onKeyDown={(event) => {
        if (event.target === event.currentTarget && event.key === "Enter") toggle();
      }}
      actions={
        folder !== undefined && (
          <>
            <IconButton
              icon="notebook"
              label={folder === null ? "Routines" : "Notes and routines"}
              onClick={() => openProject(view, folder)}
            />
            <IconButton icon="plus" label={`Start a chat in ${name}`} onClick={start} />
          </>
        )
      }
    >
      <span className={css.title} title={typeof folder === "string" ? `/${folder}` : undefined}>
        {name}
      </span>
      <Count row={row} />
    </Item>
  );
}
