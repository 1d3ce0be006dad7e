import type { ClientHttp2Session } from "node:http2";
import type { Socket } from "node:net";

const INTERVAL_MS = 250;
const EMPTY_FRAME_BYTES = 9;

/**
 * Calls `onTerminated` if nghttp2 has terminated the session. Its newer versions do that after a malformed response,
 * and Node 24 then emits no event. Such a session sends nothing more, so a frame that is not even written reveals it,
 * however slow the server is. One probe is sent each time a `busy` connection falls silent. It is an empty SETTINGS
 * frame, because Node sends no PING after a GOAWAY.
 */
export function watchSession(
  session: ClientHttp2Session,
  socket: Socket,
  busy: () => boolean,
  onTerminated: () => void,
): void {
  let written = 0;
  let state: "unknown" | "probed" | "alive" = "unknown";
  const timer = setInterval(() => {
    if (session.destroyed) return;
    const growth = socket.bytesWritten - written;
    written += growth;
    if (growth > 0) state = state === "probed" && growth === EMPTY_FRAME_BYTES ? "alive" : "unknown";
    else if (state === "probed") onTerminated();
    else if (state === "unknown" && busy()) {
      state = "probed";
      session.settings({});
    }
  }, INTERVAL_MS).unref();
  session.once("close", () => clearInterval(timer));
}
