import { useState } from "react";
import { useServer } from "../../state/hooks";
import type { Work } from "../../state/transcript";
import { counted, duration, stopwatch } from "../../ui/format";
import { Icon } from "../../ui/Icon";
import { useNow } from "../../ui/useNow";
import { useStickToBottom } from "../../ui/useStickToBottom";
import css from "./paddockWork.module.css";
import { Steps } from "./Steps";

export function WorkBox({ work }: { work: Work }) {
  const [toggled, setToggled] = useState<boolean>();
  const open = toggled ?? work.live;
  const { scroller, content } = useStickToBottom(open && work.live);
  return (
    <div className={css.box}>
      <button
        type="button"
        className={css.header}
        aria-expanded={open}
        onClick={() => setToggled(!open)}
      >
        <Icon name={open ? "expand" : "right"} />
        <Heading work={work} />
      </button>
      {open && (
        <div ref={scroller} className={css.body} data-live={work.live || undefined}>
          <div ref={content}>
            <Steps steps={work.steps} />
          </div>
        </div>
      )}
    </div>
  );
}

function Heading({ work }: { work: Work }) {
  if (!work.live) {
    return `Worked for ${duration(work.workedMs)} · ${counted(work.steps.length, "step")}`;
  }
  if (work.runningSince === null) return <span className={css.waiting}>Waiting on you</span>;
  return <Working since={work.runningSince - work.workedMs} />;
}

function Working({ since }: { since: number }) {
  const now = useNow(250) + useServer((state) => state.clockOffset);
  return (
    <span>
      Working <span className={css.stopwatch}>{stopwatch(now - since)}</span>
    </span>
  );
}
