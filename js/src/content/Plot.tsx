import type { Attachment } from "../protocol/generated";
import { Detail } from "../ui/Card";
import css from "./paddockContent.module.css";
import { usePicture } from "./usePicture";

export function Plot({ image }: { image: Attachment }) {
  const address = usePicture(image);
  if (address === null) return <Detail>A plot could not be loaded. Reload the page.</Detail>;
  return (
    address && (
      <a
        className={css.plot}
        href={address}
        target="_blank"
        title="Open at full size"
        rel="noopener"
      >
        <img src={address} alt="Plot" />
      </a>
    )
  );
}
