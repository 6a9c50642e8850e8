import { pageConfig, serverUrl } from "./page";

const FIRST_RETRY_MS = 250;
const MAX_RETRY_MS = 3000;
// Retry slowly until the first `hello`: an unauthorised user's attempts fill the server's log.
const MAX_RETRY_BEFORE_HELLO_MS = 20_000;
// The server sends a heartbeat every 15 seconds.
const SILENCE_MS = 40_000;

export interface SocketListener<Frame> {
  frame(frame: Frame): void;
  lost(): void;
  /** Whether the socket may disconnect while the page is hidden. It reconnects when shown. */
  canDisconnectWhenHidden?(): boolean;
}

/** A WebSocket that reconnects automatically. Each connection begins with a `hello` frame. */
export class Socket<Frame extends { type: string }, Outgoing> {
  private socket: WebSocket | null = null;
  private timer = 0;
  private isSuspended = false;
  private retryMs = FIRST_RETRY_MS;
  private maxRetryMs = MAX_RETRY_BEFORE_HELLO_MS;
  private readonly closed = new AbortController();

  constructor(
    private readonly route: string,
    private readonly listener: SocketListener<Frame>,
  ) {
    // After a network outage, the old connection can look open for minutes, so replace it.
    addEventListener("online", () => this.connect(), { signal: this.closed.signal });
    const wake = () => {
      if (this.isSuspended && !document.hidden) this.connect();
    };
    document.addEventListener("visibilitychange", wake, { signal: this.closed.signal });
    this.connect();
  }

  /** Messages are dropped while disconnected, so resend any needed state after each `hello`. */
  send(message: Outgoing): void {
    if (this.socket?.readyState === WebSocket.OPEN)
      this.socket.send(JSON.stringify(message, wellFormed));
  }

  close(): void {
    this.closed.abort();
    this.disconnect();
  }

  private connect(): void {
    this.disconnect();
    this.isSuspended = false;
    this.socket = new WebSocket(socketUrl(`paddock/api/${this.route}`));
    this.socket.onmessage = ({ data }) => this.receive(JSON.parse(data));
    this.socket.onclose = () => this.retry();
    this.setTimer(SILENCE_MS, () => this.retry());
  }

  private receive(frame: Frame): void {
    if (frame.type === "hello") {
      this.retryMs = FIRST_RETRY_MS;
      this.maxRetryMs = MAX_RETRY_MS;
    }
    this.setTimer(SILENCE_MS, () => this.retry());
    this.listener.frame(frame);
    // JupyterHub's proxy counts heartbeats as activity, and would never cull the server.
    if (
      frame.type === "heartbeat" &&
      document.hidden &&
      this.listener.canDisconnectWhenHidden?.()
    ) {
      this.disconnect();
      this.isSuspended = true;
    }
  }

  private retry(): void {
    this.disconnect();
    this.listener.lost();
    this.setTimer(this.retryMs, () => this.connect());
    this.retryMs = Math.min(this.retryMs * 2, this.maxRetryMs);
  }

  private disconnect(): void {
    clearTimeout(this.timer);
    if (!this.socket) return;
    this.socket.onmessage = null;
    this.socket.onclose = null;
    this.socket.close();
    this.socket = null;
  }

  private setTimer(ms: number, then: () => void): void {
    clearTimeout(this.timer);
    this.timer = window.setTimeout(then, ms);
  }
}

/** The socket authenticates by cookie, which keeps the token out of URLs and logs. */
function socketUrl(path: string): string {
  const { wsUrl } = pageConfig();
  return wsUrl ? `${wsUrl.replace(/\/$/, "")}/${path}` : serverUrl(path).replace(/^http/, "ws");
}

/** Replaces lone surrogates, which a kernel may print and the server rejects. */
function wellFormed(_key: string, value: unknown): unknown {
  return typeof value === "string" ? value.toWellFormed() : value;
}
