// This relays TCP to a port on loopback, and holds the bytes of each direction for half of a round trip.
import { connect, createServer } from "node:net";

const [port, roundTripMs] = process.argv.slice(2).map(Number);

function forward(from, to) {
  from.on("data", (bytes) => setTimeout(() => to.write(bytes), roundTripMs / 2));
  from.on("close", () => setTimeout(() => to.end(), roundTripMs / 2));
  from.on("error", () => {});
}

const server = createServer({ noDelay: true }, (client) => {
  const upstream = connect({ port, host: "127.0.0.1", noDelay: true });
  forward(upstream, client);
  // The TCP handshake would take a round trip too.
  setTimeout(() => forward(client, upstream), roundTripMs);
}).listen(0, "127.0.0.1", () => process.send(server.address().port));

process.on("disconnect", () => process.exit());
