/** Makes a switch exhaustive at compile time. At run time, logs an unknown value and ignores it. */
export function warnUnknown(unknown: never): void {
  console.warn("Paddock passed over something that it does not know:", unknown);
}
