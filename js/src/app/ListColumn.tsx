import { type CSSProperties, type ReactNode, useRef, useState } from "react";
import { inBrowser } from "../client/saved";
import css from "./paddockApp.module.css";

const USUAL_PX = 240;
const LEAST_PX = 180;
const MOST_PX = 480;
const STEPS_PX: Record<string, number> = { ArrowLeft: -16, ArrowRight: 16 };

/** A drawer in a narrow panel. In a wide one, a column whose width the browser remembers. */
export function ListColumn({ children }: { children: ReactNode }) {
  const column = useRef<HTMLDivElement>(null);
  const [width, setWidth] = useState(() => inBrowser.get<number>("list-width") ?? USUAL_PX);

  const resize = (wanted: number) => {
    const half = (column.current?.parentElement?.clientWidth ?? 0) / 2;
    const clamped = Math.round(Math.max(LEAST_PX, Math.min(wanted, MOST_PX, half)));
    setWidth(clamped);
    inBrowser.set("list-width", clamped);
  };
  return (
    <div ref={column} className={css.chats} style={{ "--width": `${width}px` } as CSSProperties}>
      {children}
      <hr
        className={css.handle}
        aria-label="List width"
        aria-orientation="vertical"
        aria-valuenow={width}
        aria-valuemin={LEAST_PX}
        aria-valuemax={MOST_PX}
        tabIndex={0}
        onPointerDown={(event) => event.currentTarget.setPointerCapture(event.pointerId)}
        onPointerMove={({ currentTarget, pointerId, clientX }) => {
          if (!currentTarget.hasPointerCapture(pointerId) || !column.current) return;
          resize(clientX - column.current.getBoundingClientRect().left);
        }}
        onDoubleClick={() => resize(USUAL_PX)}
        onKeyDown={({ key }) => {
          const step = STEPS_PX[key];
          if (step && column.current) resize(column.current.offsetWidth + step);
          if (key === "Enter") resize(USUAL_PX);
        }}
      />
    </div>
  );
}
