import { api } from "../../client/http";
import { Chip, Chips, FileLabel, FocusLabel } from "../../content/FileChip";
import { Link } from "../../content/links";
import type { Attachment, Focus } from "../../protocol/generated";
import { withErrorNotice } from "../../state/commands";
import { usePanel } from "../../state/hooks";
import { type MessagePart, partsOf } from "../../state/mentions";
import { download } from "../../ui/download";
import css from "./paddockThread.module.css";

export function Bubble(props: { text: string; files: Attachment[]; focus: Focus[] }) {
  const { text, files, focus } = props;
  const { view } = usePanel();
  const save = async ({ id, name }: Attachment) => {
    const content = await withErrorNotice(view, api.attachment(id));
    if (content) download(name, content);
  };
  return (
    <div className={css.bubble}>
      {text && (
        <div>
          {partsOf(text).map((part, index) => (
            // biome-ignore lint/suspicious/noArrayIndexKey: a sent message never changes
            <Part key={index} part={part} />
          ))}
        </div>
      )}
      {files.length + focus.length > 0 && (
        <Chips>
          {focus.map((place) => (
            <Chip key={JSON.stringify(place)}>
              <FocusLabel focus={place} />
            </Chip>
          ))}
          {files.map((file) => (
            <Chip key={file.id}>
              <button type="button" aria-label={`Download ${file.name}`} onClick={() => save(file)}>
                <FileLabel file={file} />
              </button>
            </Chip>
          ))}
        </Chips>
      )}
    </div>
  );
}

function Part({ part }: { part: MessagePart }) {
  if (typeof part === "string") return part;
  return part.isCell ? <Link href={part.href}>{part.label}</Link> : <code>{part.label}</code>;
}
