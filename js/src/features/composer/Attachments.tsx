import { useRef } from "react";
import { useStore } from "zustand";
import { Chip, ChipName, Chips, FileLabel, FocusLabel } from "../../content/FileChip";
import { changeDraft } from "../../state/drafts";
import { useDraftKey, usePanel, useView } from "../../state/hooks";
import { attach, toIncomingFiles, uploads } from "../../state/uploads";
import { requestFocus } from "../../state/view";
import { IconButton } from "../../ui/Button";
import css from "./paddockComposer.module.css";
import { useDraft } from "./useDraft";

export function AttachButton() {
  const { view } = usePanel();
  const draftKey = useDraftKey();
  const picker = useRef<HTMLInputElement>(null);
  return (
    <>
      <IconButton icon="clip" label="Attach files" onClick={() => picker.current?.click()} />
      <input
        ref={picker}
        type="file"
        multiple
        hidden
        onChange={({ target }) => {
          attach(view, draftKey, toIncomingFiles(target.files ?? []));
          // Reset the input, or picking the same file again would fire no change event.
          target.value = "";
          requestFocus(view);
        }}
      />
    </>
  );
}

export function DraftFiles() {
  const { view } = usePanel();
  const draftKey = useDraftKey();
  const files = useDraft((draft) => draft.files);
  const uploading = useStore(uploads).all.filter((upload) => upload.draftKey === draftKey);
  const focus = useView((state) => (state.isFocusDismissed ? null : state.focus));
  if (files.length + uploading.length === 0 && !focus) return null;

  const removeButton = (name: string, remove: () => void) => (
    <IconButton
      icon="cross"
      label={`Remove ${name}`}
      onClick={() => {
        remove();
        requestFocus(view);
      }}
    />
  );
  const drop = (id: string) =>
    changeDraft(draftKey, { files: files.filter((file) => file.id !== id) });
  return (
    <div className={css.files}>
      <Chips>
        {focus && (
          <Chip>
            <FocusLabel focus={focus} />
            {removeButton("the notebook", () => view.setState({ isFocusDismissed: true }))}
          </Chip>
        )}
        {files.map((file) => (
          <Chip key={file.id}>
            <FileLabel file={file} />
            {removeButton(file.name, () => drop(file.id))}
          </Chip>
        ))}
        {uploading.map(({ id, name, progress, cancel }) => (
          <Chip key={id}>
            <progress value={progress} aria-label={`Uploading ${name}`} />
            <ChipName name={name} />
            {removeButton(name, cancel)}
          </Chip>
        ))}
      </Chips>
    </div>
  );
}
