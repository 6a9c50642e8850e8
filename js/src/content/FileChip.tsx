import type { ReactNode } from "react";
import type { Attachment, Focus } from "../protocol/generated";
import { counted, fileSize } from "../ui/format";
import { Icon } from "../ui/Icon";
import css from "./paddockChips.module.css";
import { usePicture } from "./usePicture";

const SELECTION_IN_TITLE = 500;

export function Chips({ children }: { children: ReactNode }) {
  return (
    <ul className={css.chips} aria-label="Attachments">
      {children}
    </ul>
  );
}

export function Chip({ children }: { children: ReactNode }) {
  return <li className={css.chip}>{children}</li>;
}

export function ChipName({ name, title = name }: { name: string; title?: string }) {
  return (
    <span className={css.name} title={title}>
      {name}
    </span>
  );
}

/** Shows a thumbnail only if the server identified an image, which rules out HTML and SVG. */
export function FileLabel({ file }: { file: Attachment }) {
  const picture = usePicture(file);
  return (
    <>
      <span className={css.preview}>
        {picture ? <img src={picture} alt="" /> : <Icon name="file" />}
      </span>
      <ChipName name={file.name} title={`${file.name}, ${fileSize(file.size)}`} />
    </>
  );
}

export function FocusLabel({ focus: { path, cell_number, selection } }: { focus: Focus }) {
  const lines = selection && counted(selection.trimEnd().split("\n").length, "line");
  const place = [cell_number && `cell ${cell_number}`, lines].filter(Boolean).join(", ");
  return (
    <>
      <span className={css.preview}>
        <Icon name="notebook" />
      </span>
      <ChipName name={path.split("/").at(-1) ?? ""} title={`In view: ${path}`} />
      <span className={css.place} title={selection?.slice(0, SELECTION_IN_TITLE)}>
        {place}
      </span>
    </>
  );
}
