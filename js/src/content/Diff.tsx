import { Verbatim } from "../ui/Card";
import css from "./paddockContent.module.css";

/** Each line starts with "+", "-", " " or, for a heading, "@". */
export function Diff({ lines }: { lines: string[] }) {
  return (
    <Verbatim label="Changes">
      <div className={css.diff}>
        {lines.map((line, index) => (
          // biome-ignore lint/suspicious/noArrayIndexKey: a diff never changes
          <div key={index} className={css.diffLine} data-mark={line[0]}>
            {line.startsWith("@") ? line.slice(2) : line}
          </div>
        ))}
      </div>
    </Verbatim>
  );
}
