// Small builders for the comparison's elements. Text is always set as text, never as HTML.

export function element<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  className: string,
  ...children: (Node | string)[]
): HTMLElementTagNameMap[Tag] {
  const made = document.createElement(tag);
  made.className = className;
  made.append(...children);
  return made;
}

/** `name` is the accessible name, which tells apart the same button in several columns. */
export function button(label: string, name: string, press: () => void): HTMLButtonElement {
  const made = element("button", "paddock-compare-button", label);
  made.ariaLabel = name;
  made.addEventListener("click", press);
  return made;
}

export function counted(count: number, noun: string): string {
  return `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
}
