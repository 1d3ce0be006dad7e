import type { Socket } from "node:net";
import { isOutOfDescriptors } from "../../util/errors.js";
import { connectFailure } from "./failure.js";
import type { SocketLimiter } from "./socket-limiter.js";
import type { Attempt } from "./types.js";

const ATTEMPT_DELAY_MS = 250;

/** Creates a socket, and starts to connect it. */
export type SocketFactory<Type extends Socket = Socket> = (address: string, port: number) => Type;

/**
 * Connects to whichever address accepts first. The attempts are staggered, and earlier ones keep running. Node's own
 * `autoSelectFamily` drops an attempt after 250 ms, which fails for a distant host whose other address is unreachable.
 */
export function connectAny<Type extends Socket>(
  addresses: readonly string[],
  port: number,
  attempt: Attempt,
  limiter: SocketLimiter,
  create: SocketFactory<Type>,
): Promise<{ socket: Type; address: string }> {
  return new Promise((resolve, reject) => {
    const racing = new Set<Socket>();
    let started = 0;
    let timer: NodeJS.Timeout | undefined;
    let firstFailure: Error | undefined;
    const stop = () => {
      clearTimeout(timer);
      for (const socket of racing) socket.destroy();
      racing.clear();
    };
    const startNext = () => {
      clearTimeout(timer);
      // The limiter leaves room for two sockets for each connection.
      if (racing.size >= 2 && !limiter.hasRoom) {
        timer = setTimeout(startNext, ATTEMPT_DELAY_MS);
        return;
      }
      const address = addresses[started++];
      const socket = create(address, port).setNoDelay();
      racing.add(socket);
      limiter.track(socket);
      socket.on("error", (error) => {
        if (!racing.delete(socket)) return;
        if (isOutOfDescriptors(error)) {
          stop();
          reject(error);
          return;
        }
        firstFailure ??= connectFailure(error, `${address.includes(":") ? `[${address}]` : address}:${port}`);
        if (started < addresses.length) startNext();
        else if (racing.size === 0) reject(firstFailure);
      });
      socket.once("connect", () => {
        racing.delete(socket);
        stop();
        attempt.cancel = () => socket.destroy();
        resolve({ socket, address });
      });
      if (started < addresses.length) timer = setTimeout(startNext, ATTEMPT_DELAY_MS);
    };
    attempt.cancel = () => {
      stop();
      reject(new Error("the connection attempt was cancelled"));
    };
    if (attempt.cancelled) attempt.cancel();
    else startNext();
  });
}
