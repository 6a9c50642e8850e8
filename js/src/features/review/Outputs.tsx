import { useState } from "react";
import type { Shown } from "../../protocol/generated";
import { Button } from "../../ui/Button";
import css from "./paddockReview.module.css";

/** Both versions of a cell's outputs, or of a picture file, with what differs marked. */
export function Outputs({ before, after }: { before: Shown | null; after: Shown | null }) {
  const [showsOverlay, setShowsOverlay] = useState(false);
  const redrawn = (after?.pictures ?? []).flatMap((picture, index) => {
    const earlier = before?.pictures[index];
    const isRedrawn = earlier && !before?.pictures.includes(picture);
    return isRedrawn ? [{ index, earlier, picture }] : [];
  });
  return (
    <>
      <div className={css.sides}>
        {before && <Side name="Before" shown={before} />}
        <Side name="After" shown={after} />
      </div>
      {redrawn.length > 0 && (
        <div className={css.note}>
          <Button
            look="link"
            aria-expanded={showsOverlay}
            onClick={() => setShowsOverlay(!showsOverlay)}
          >
            Where the pictures differ
          </Button>
          {showsOverlay &&
            redrawn.map(({ index, earlier, picture }) => (
              <div key={index} className={css.overlay} role="img" aria-label="Only what differs">
                <img src={earlier} alt="" />
                <img src={picture} alt="" />
              </div>
            ))}
        </div>
      )}
    </>
  );
}

function Side({ name, shown }: { name: "Before" | "After"; shown: Shown | null }) {
  const Mark = name === "Before" ? "del" : "ins";
  return (
    <figure data-side={name}>
      <figcaption>{shown ? name : `${name}: nothing`}</figcaption>
      {shown?.text && (
        // biome-ignore lint/a11y/noNoninteractiveTabindex: a keyboard must be able to scroll it
        <pre tabIndex={0}>
          {shown.parts.map(({ text, differs }, index) =>
            // biome-ignore lint/suspicious/noArrayIndexKey: the parts have no state
            differs ? <Mark key={index}>{text}</Mark> : text,
          )}
        </pre>
      )}
      {shown?.pictures.map((address, index) => (
        <img
          // biome-ignore lint/suspicious/noArrayIndexKey: two pictures may be the same
          key={index}
          src={address}
          alt={name}
          data-differs={shown.differing_pictures.includes(index) || undefined}
        />
      ))}
    </figure>
  );
}
