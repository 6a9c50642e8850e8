import { type ReactNode, useEffect, useState } from "react";
import { api } from "../client/http";
import type { Attachment } from "../protocol/generated";
import { fileSize } from "../ui/format";
import { Icon } from "../ui/Icon";
import css from "./paddockChips.module.css";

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

/** A picture is drawn only if the server judged it to be one, so never HTML or SVG. */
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

/** Fetched like any other request, since an `img` cannot send Jupyter's token. */
function usePicture({ id, image_type }: Attachment): string | undefined {
  const [address, setAddress] = useState<string>();
  useEffect(() => {
    if (!image_type) return;
    const loading = api.attachment(id).then(URL.createObjectURL, () => undefined);
    void loading.then(setAddress);
    return () => void loading.then((loaded) => loaded && URL.revokeObjectURL(loaded));
  }, [id, image_type]);
  return address;
}
