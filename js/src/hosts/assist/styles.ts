import styles from "./assist.css";

const sheet = Object.assign(document.createElement("style"), { textContent: styles });

export function addStyles(): void {
  if (!sheet.isConnected) document.head.append(sheet);
}
