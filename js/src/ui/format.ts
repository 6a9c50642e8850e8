const compact = new Intl.NumberFormat("en", { notation: "compact", maximumFractionDigits: 1 });

export function shortCount(count: number): string {
  return compact.format(count);
}

export function counted(count: number, noun: string): string {
  return `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
}

/** Such as "2 files and 1 variable". It is empty if there are none of either. */
export function filesAndVariables(files: number, variables: number): string {
  const parts = [files && counted(files, "file"), variables && counted(variables, "variable")];
  return parts.filter(Boolean).join(" and ");
}

export function dollars(amount: number): string {
  return amount > 0 && amount < 0.005 ? "<$0.01" : `$${amount.toFixed(2)}`;
}

/** M:SS */
export function stopwatch(ms: number): string {
  const seconds = Math.max(0, Math.floor(ms / 1000));
  return `${Math.floor(seconds / 60)}:${String(seconds % 60).padStart(2, "0")}`;
}

export function duration(ms: number): string {
  const seconds = Math.max(1, Math.round(ms / 1000));
  return seconds < 60 ? `${seconds}s` : `${Math.floor(seconds / 60)}m ${seconds % 60}s`;
}

export function age(ms: number): string {
  const minutes = Math.floor(ms / 60_000);
  if (minutes < 1) return "now";
  if (minutes < 60) return `${minutes}m`;
  return minutes < 24 * 60 ? `${Math.floor(minutes / 60)}h` : `${Math.floor(minutes / 1440)}d`;
}

/** Such as "Mon, Jan 4, 09:00". */
export function formatDateTime(at: number, timeZone?: string): string {
  const parts = { weekday: "short", month: "short", day: "numeric" } as const;
  const time = { hour: "2-digit", minute: "2-digit", hourCycle: "h23" } as const;
  return new Date(at).toLocaleString("en", { ...parts, ...time, timeZone });
}

export function fileSize(bytes: number): string {
  if (bytes < 1024) return counted(bytes, "byte");
  return bytes < 2 ** 20 ? `${Math.round(bytes / 1024)} KB` : `${(bytes / 2 ** 20).toFixed(1)} MB`;
}

export function tailSize(tail: { messages: number; tool_calls: number }): string {
  return `${counted(tail.messages, "message")} and ${counted(tail.tool_calls, "tool call")}`;
}

/** Describes the side effects of a change of history. Each sentence begins with a space. */
export function sideEffects(backgroundTasks = 0, undoesClear = false): string {
  const tasks =
    backgroundTasks > 0 ? ` It ends ${counted(backgroundTasks, "background task")}.` : "";
  return (
    tasks +
    (undoesClear ? " It undoes a later Clear, so the agent knows the earlier part again." : "")
  );
}
