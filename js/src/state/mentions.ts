// How the user's mentions of cells and variables are written. The composer shows a short label,
// such as `@cell-3`, and the agent gets a Markdown link, which holds the notebook and the cell's id.

/** By label, the link that is sent in its place. */
export type Mentions = Record<string, string>;

const LABEL = /(?<![^\s(])@(?:cell-\d+|[\p{L}\p{N}\p{M}_]+)(?![\p{L}\p{N}\p{M}_])/gu;
const LINK = /\[([^[\]\n]+)\]\(([^()\n#:]+\.ipynb)#(cell-id|variable)=[^()\s]+\)/g;

export function cellLink(notebook: string, id: string, number: number): string {
  return `[cell ${number}](${escaped(notebook)}#cell-id=${escaped(id)})`;
}

export function variableLink(notebook: string, name: string): string {
  return `[${name}](${escaped(notebook)}#variable=${name})`;
}

export function withLinks(text: string, mentions: Mentions = {}): string {
  return text.replace(LABEL, (label) => mentions[label] ?? label);
}

/** The reverse of `withLinks`, for a message that goes back into a box to be edited. */
export function withLabels(sent: string): { text: string; mentions: Mentions } {
  const mentions: Mentions = {};
  const text = sent.replace(LINK, (link, name: string) => {
    const label = `@${name.replace(" ", "-")}`;
    mentions[label] ??= link;
    return mentions[label] === link ? label : link;
  });
  // A link that was written by hand may have no label that leads back to it.
  return withLinks(text, mentions) === sent ? { text, mentions } : { text: sent, mentions: {} };
}

export type MessagePart = string | { label: string; href: string; isCell: boolean };

/** Cuts a sent message into its mentions and the plain text between them. */
export function partsOf(text: string): MessagePart[] {
  const parts: MessagePart[] = [];
  let done = 0;
  for (const found of text.matchAll(LINK)) {
    const [whole, label = "", , kind] = found;
    const href = whole.slice(label.length + "[](".length, -1);
    parts.push(text.slice(done, found.index), { label, href, isCell: kind === "cell-id" });
    done = found.index + whole.length;
  }
  return [...parts, text.slice(done)];
}

/** Only what would end a link is escaped, so that the agent can use the path as it stands. */
function escaped(part: string): string {
  return part.replace(
    /[()#%:\n]/g,
    (sign) => `%${sign.charCodeAt(0).toString(16).padStart(2, "0")}`,
  );
}
