/** Makes a switch exhaustive at compile time. At run time, a newer server's word is passed over. */
export function passOver(unknown: never): void {
  console.warn("Paddock passed over something that it does not know:", unknown);
}
