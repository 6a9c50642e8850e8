import { type CSSProperties, type ReactNode, useRef, useState } from "react";
import { browserStorage } from "../client/storage";
import css from "./paddockApp.module.css";

const DEFAULT_PX = 240;
const MIN_PX = 180;
const MAX_PX = 480;
const STEPS_PX: Record<string, number> = { ArrowLeft: -16, ArrowRight: 16 };

/** Holds the chat list: as a drawer in a narrow panel, or as a resizable column in a wide one. */
export function ListColumn({ children }: { children: ReactNode }) {
  const column = useRef<HTMLDivElement>(null);
  const [width, setWidth] = useState(() => browserStorage.get<number>("list-width") ?? DEFAULT_PX);

  const resize = (wanted: number) => {
    const half = (column.current?.parentElement?.clientWidth ?? 0) / 2;
    const clamped = Math.round(Math.max(MIN_PX, Math.min(wanted, MAX_PX, half)));
    setWidth(clamped);
    browserStorage.set("list-width", clamped);
  };
  return (
    <div ref={column} className={css.chats} style={{ "--width": `${width}px` } as CSSProperties}>
      {children}
      <hr
        className={css.handle}
        aria-label="List width"
        aria-orientation="vertical"
        aria-valuenow={width}
        aria-valuemin={MIN_PX}
        aria-valuemax={MAX_PX}
        tabIndex={0}
        onPointerDown={(event) => event.currentTarget.setPointerCapture(event.pointerId)}
        onPointerMove={({ currentTarget, pointerId, clientX }) => {
          if (!currentTarget.hasPointerCapture(pointerId) || !column.current) return;
          resize(clientX - column.current.getBoundingClientRect().left);
        }}
        onDoubleClick={() => resize(DEFAULT_PX)}
        onKeyDown={({ key }) => {
          const step = STEPS_PX[key];
          if (step && column.current) resize(column.current.offsetWidth + step);
          if (key === "Enter") resize(DEFAULT_PX);
        }}
      />
    </div>
  );
}
