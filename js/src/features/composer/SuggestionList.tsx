import { useLayoutEffect, useRef } from "react";
import css from "./paddockComposer.module.css";
import type { Suggestion } from "./useSuggestions";

export interface ListProps {
  id: string;
  name: string;
  options: Suggestion[];
  index: number;
  note?: string;
  pick(suggestion: Suggestion): void;
}

export function SuggestionList({ id, name, options, index, note, pick }: ListProps) {
  const list = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => {
    list.current?.children[index]?.scrollIntoView({ block: "nearest" });
  }, [index]);

  return (
    // biome-ignore lint/a11y/noStaticElementInteractions: it only leaves the focus in the box
    <div className={css.suggestions} onMouseDown={(event) => event.preventDefault()}>
      {options.length > 0 && (
        <div ref={list} id={id} role="listbox" aria-label={name} tabIndex={-1}>
          {options.map((option, place) => (
            // biome-ignore lint/a11y: the message box keeps the focus and handles the keys
            <div
              key={option.link ?? option.text}
              id={`${id}-${place}`}
              role="option"
              aria-selected={place === index}
              title={option.detail}
              onClick={() => pick(option)}
            >
              {option.label} <span>{option.detail}</span>
            </div>
          ))}
        </div>
      )}
      {note && <p role="status">{note}</p>}
    </div>
  );
}
