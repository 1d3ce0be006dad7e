// This serves a site of any size. It writes directly to the socket, so that the server is not what gets measured.
import { createServer } from "node:net";

const { pages, delayMs = 0, slowMs, hosts, words = 0, children = 10 } = JSON.parse(process.argv[2]);
/** The first of a page's links are its `children` in a tree, which makes every page reachable. The rest go anywhere. */
const LINKS = 20;
const NOT_FOUND = "HTTP/1.1 404 Not Found\r\nContent-Length: 0\r\n\r\n";
const NOT_MODIFIED = 'HTTP/1.1 304 Not Modified\r\nETag: "1"\r\n\r\n';

let port;

/** One page in a thousand has the text of the page before it. */
function proseOf(page) {
  let state = page % 1000 === 999 ? page : page + 1;
  let text = "";
  for (let word = 0; word < words; word++) {
    state = (Math.imul(state ^ (state >>> 15), 0x2c1b3c6d) + word) >>> 0;
    text += `${(state % 20_000).toString(36)} `;
  }
  return text;
}

function responseFor(page) {
  let body = `<!doctype html><title>Page ${page}</title><h1>Page ${page}</h1>${proseOf(page)}<ul>`;
  let state = page + 1;
  for (let link = 1; link <= LINKS; link++) {
    state = (Math.imul(state ^ (state >>> 15), 0x2c1b3c6d) + link) >>> 0;
    const child = page * children + link;
    const to = link <= children && child < pages ? child : Math.floor((state / 2 ** 32) * pages);
    const origin = hosts ? `http://h${to % hosts}.test:${port}` : "";
    body += `<li><a href="${origin}/section-${to % 100}/page-${to}.html">Page ${to}</a>`;
  }
  return `HTTP/1.1 200 OK\r\nContent-Type: text/html; charset=utf-8\r\nETag: "1"\r\nContent-Length: ${body.length}\r\n\r\n${body}`;
}

const seen = new Uint8Array(pages);
const blank = () => ({ requests: 0, distinct: 0, mostOpen: 0, firstAt: 0, lastAt: 0, openMs: 0, openMsAtLast: 0 });
let tally = blank();
let open = 0;
let changedAt = 0;

/** Keeps the integral of the requests in flight over time. */
function changeOpen(by) {
  const now = performance.timeOrigin + performance.now();
  tally.openMs += open * (now - changedAt);
  changedAt = now;
  open += by;
  if (by < 0) return;
  tally.mostOpen = Math.max(tally.mostOpen, open);
  tally.firstAt ||= now;
  tally.lastAt = now;
  tally.openMsAtLast = tally.openMs;
}

function serve(socket, head) {
  const page = Number(/^GET \/section-\d+\/page-(\d+)\.html /.exec(head)?.[1]);
  if (!(page < pages)) return socket.write(NOT_FOUND);
  tally.requests++;
  if (seen[page] === 0) tally.distinct++;
  seen[page] = 1;
  changeOpen(1);
  const send = () => {
    changeOpen(-1);
    socket.write(head.includes("if-none-match") ? NOT_MODIFIED : responseFor(page), "latin1");
  };
  const wait = slowMs && page % 100 === 37 ? slowMs : delayMs;
  return wait ? setTimeout(send, wait) : send();
}

const server = createServer({ noDelay: true }, (socket) => {
  let head = "";
  socket.on("error", () => {});
  socket.on("data", (chunk) => {
    head += chunk.latin1Slice();
    if (!head.endsWith("\r\n\r\n")) return;
    serve(socket, head);
    head = "";
  });
}).listen(0, "127.0.0.1", () => {
  port = server.address().port;
  process.send(port);
});

process.on("disconnect", () => process.exit());
process.on("message", (command) => {
  process.send(tally);
  if (command !== "tally") return;
  tally = blank();
  seen.fill(0);
});
