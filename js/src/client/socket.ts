import { pageConfig, serverUrl } from "./page";

const FIRST_RETRY_MS = 250;
const LAST_RETRY_MS = 3000;
// A user who may not use Paddock is refused each time, which fills the server's log.
const LAST_RETRY_UNGREETED_MS = 20_000;
// The server sends a heartbeat every 15 seconds.
const SILENCE_MS = 40_000;

export interface SocketListener<Frame> {
  frame(frame: Frame): void;
  lost(): void;
  /** Whether a hidden page can do without the link until it shows again. */
  mayRest?(): boolean;
}

/** One WebSocket that comes back by itself. Each connection begins with a `hello` frame. */
export class Socket<Frame extends { type: string }, Outgoing> {
  private socket: WebSocket | null = null;
  private timer = 0;
  private isResting = false;
  private retryMs = FIRST_RETRY_MS;
  private lastRetryMs = LAST_RETRY_UNGREETED_MS;
  private readonly closed = new AbortController();

  constructor(
    private readonly route: string,
    private readonly listener: SocketListener<Frame>,
  ) {
    // A link that died with the network gives no sign of it for minutes.
    addEventListener("online", () => this.connect(), { signal: this.closed.signal });
    const wake = () => this.isResting && !document.hidden && this.connect();
    document.addEventListener("visibilitychange", wake, { signal: this.closed.signal });
    this.connect();
  }

  /** Dropped while there is no connection: say what matters again after each `hello`. */
  send(message: Outgoing): void {
    if (this.socket?.readyState === WebSocket.OPEN)
      this.socket.send(JSON.stringify(message, wellFormed));
  }

  close(): void {
    this.closed.abort();
    this.abandon();
  }

  private connect(): void {
    this.abandon();
    this.isResting = false;
    this.socket = new WebSocket(socketUrl(`paddock/api/${this.route}`));
    this.socket.onmessage = ({ data }) => this.receive(JSON.parse(data));
    this.socket.onclose = () => this.retry();
    this.after(SILENCE_MS, () => this.retry());
  }

  private receive(frame: Frame): void {
    if (frame.type === "hello") {
      this.retryMs = FIRST_RETRY_MS;
      this.lastRetryMs = LAST_RETRY_MS;
    }
    this.after(SILENCE_MS, () => this.retry());
    this.listener.frame(frame);
    // A Hub's proxy takes even a heartbeat for activity, and would never cull the server.
    if (frame.type === "heartbeat" && document.hidden && this.listener.mayRest?.()) {
      this.abandon();
      this.isResting = true;
    }
  }

  private retry(): void {
    this.abandon();
    this.listener.lost();
    this.after(this.retryMs, () => this.connect());
    this.retryMs = Math.min(this.retryMs * 2, this.lastRetryMs);
  }

  private abandon(): void {
    clearTimeout(this.timer);
    if (!this.socket) return;
    this.socket.onmessage = null;
    this.socket.onclose = null;
    this.socket.close();
    this.socket = null;
  }

  private after(ms: number, then: () => void): void {
    clearTimeout(this.timer);
    this.timer = window.setTimeout(then, ms);
  }
}

/** It is authenticated by cookie, which keeps the token out of addresses and logs. */
function socketUrl(path: string): string {
  const { wsUrl } = pageConfig();
  return wsUrl ? `${wsUrl.replace(/\/$/, "")}/${path}` : serverUrl(path).replace(/^http/, "ws");
}

/** The server refuses half an emoji, which a kernel may have printed. */
function wellFormed(_key: string, value: unknown): unknown {
  return typeof value === "string" ? value.toWellFormed() : value;
}
