import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { type Duplex, pipeline } from "node:stream";
import { type Dialer, endpointOf } from "../fetch/http/dial.js";
import { type Attempt, cancelAttempt } from "../fetch/http/types.js";
import { ignore } from "../util/errors.js";

export interface Tunnel {
  readonly port: number;
  close(): void;
}

/** Starts a loopback proxy that connects the browser's WebSockets through the crawl's dialer. It adds no headers. */
export async function openTunnel(dialer: Dialer, publicOnly: () => boolean): Promise<Tunnel> {
  const clients = new Set<Duplex>();
  const server = createServer((_request, response) => response.destroy());
  server.on("connect", async ({ url }, client: Duplex) => {
    const attempt: Attempt = { cancelled: false };
    clients.add(client);
    client.on("error", ignore).once("close", () => {
      clients.delete(client);
      cancelAttempt(attempt);
    });
    try {
      // CONNECT does not distinguish ws from wss. Treating both as https tunnels them through the user's proxy too.
      const { socket } = await dialer.openSocket(endpointOf(new URL(`https://${url}`)), publicOnly(), attempt);
      client.write("HTTP/1.1 200 OK\r\n\r\n");
      pipeline(client, socket, ignore);
      pipeline(socket, client, ignore);
    } catch {
      client.end("HTTP/1.1 502 Bad Gateway\r\n\r\n");
    }
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  return {
    port: (server.address() as AddressInfo).port,
    close() {
      server.close().closeAllConnections();
      for (const client of clients) client.destroy();
    },
  };
}
