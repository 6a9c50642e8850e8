import css from "./paddockUi.module.css";

const STROKES = {
  list: "M2.5 4h11M2.5 8h11M2.5 12h11",
  plus: "M8 3v10M3 8h10",
  more: "M3.2 8h.6M7.7 8h.6M12.2 8h.6",
  up: "M8 13V3.5M3.5 8 8 3.5 12.5 8",
  down: "M8 3v9.5M3.5 8 8 12.5 12.5 8",
  stop: "M5 5h6v6H5z",
  right: "m6 4 4 4-4 4",
  expand: "m4 6 4 4 4-4",
  check: "m3.5 8.5 3 3 6-7",
  cross: "m4 4 8 8M12 4l-8 8",
  dash: "M4 8h8",
  spinner: "M8 3a5 5 0 1 1-5 5",
  circle: "M8 3a5 5 0 1 0 0 10A5 5 0 0 0 8 3",
  barred: "M8 3a5 5 0 1 0 0 10A5 5 0 0 0 8 3M4.5 4.5l7 7",
  magnifier: "M7 2.5a4.5 4.5 0 1 0 0 9 4.5 4.5 0 0 0 0-9M10.3 10.3l3.2 3.2M5.2 7.1l1.3 1.3 2.3-2.6",
  pause: "M6 4v8M10 4v8",
  folder: "M2 4h4l1.5 1.5H14v7H2z",
  pencil: "m3 13 .5-3 7-7L13 5.5l-7 7z",
  clip: "m13 7.5-5 5a3.2 3.2 0 0 1-4.5-4.5L9 2.7a2.1 2.1 0 0 1 3 3l-5.3 5.2a1 1 0 0 1-1.5-1.5L10 4.8",
  file: "M4 2h5l3 3v9H4zM9 2v3h3",
  sparkle: "M7 4.5 8.3 8l3.2 1.2-3.2 1.3L7 14l-1.3-3.5-3.2-1.3L5.7 8zM12.5 1.5v4M10.5 3.5h4",
  fork: "M8 14V9L3.5 3M8 9l4.5-6M3 6.2V2.8h3.2M13 6.2V2.8H9.8",
  variant: "M2 3h4.8v10H2zM9.2 3H14v10H9.2zM10.4 8h2.4M11.6 6.8v2.4",
  undo: "M5.5 3 2.5 6l3 3M3 6h6.5a3.5 3.5 0 0 1 0 7H7",
  star: "m8 2 1.8 3.9 4.2.5-3.1 2.9.8 4.2L8 11.4l-3.7 2.1.8-4.2L2 6.4l4.2-.5z",
  notebook: "M3.5 2h9v12h-9zM6 2v5.5l1.7-1.2 1.8 1.2V2",
  insert: "M2.5 2.5h11v4.5h-11zM8 9.5v5M5.5 12h5",
  left: "m10 4-4 4 4 4",
  comment: "M2.5 3h11v8H7l-3 2.5V11H2.5z",
  branch: "M5 2v12M5 10.5c0-3 6-1.5 6-5M11 2.5a1.5 1.5 0 1 0 0 3 1.5 1.5 0 0 0 0-3",
  microphone: "M6 4a2 2 0 0 1 4 0v3.5a2 2 0 0 1-4 0zM3.5 7.5a4.5 4.5 0 0 0 9 0M8 12v2",
  person: "M8 2.5a2.5 2.5 0 1 0 0 5 2.5 2.5 0 0 0 0-5M3 13.5a5 4 0 0 1 10 0",
  difference: "M8 2.5v7M4.5 6h7M4.5 13h7",
  copy: "M5.5 5.5h8v8h-8zM2.5 10.5v-8h8",
};

export type IconName = keyof typeof STROKES;

/** Icons are hidden from screen readers, so the parent element must have an accessible name. */
export function Icon({ name }: { name: IconName }) {
  return (
    <svg className={css.icon} data-icon={name} viewBox="0 0 16 16" aria-hidden="true">
      <path d={STROKES[name]} />
    </svg>
  );
}
