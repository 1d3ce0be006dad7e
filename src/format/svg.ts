import { once } from "node:events";
import { assetUrl } from "../assets.js";
import { codeOf, messageOf, SitetrieError } from "../core/errors.js";
import type { Graph } from "../core/graph.js";
import { digits } from "../core/text.js";
import { chunks } from "./chunks.js";
import { dotLines } from "./dot.js";
import type { FormatOptions } from "./options.js";
import { type Picture, pictureOf } from "./picture.js";

const MOST_BOXES = 20_000;
const MOST_LINES = 100_000;
const TIME_LIMIT_MS = 60_000;

function tooLarge(cause: string): SitetrieError {
  const help = "Lower --max-nodes, draw one part with --focus, or write graphml and open it in Gephi.";
  return new SitetrieError("BAD_OPTION", `Cannot draw the picture: ${cause}. ${help}`);
}

async function layOut(dot: string): Promise<string> {
  const { Worker } = await import("node:worker_threads");
  // The caller's own flags, such as --input-type, may not apply to a file.
  const worker = new Worker(assetUrl("format/svg-worker.js"), { workerData: dot, execArgv: [] });
  try {
    const [text] = await once(worker, "message", { signal: AbortSignal.timeout(TIME_LIMIT_MS) });
    return text;
  } catch (error) {
    const late = codeOf(error) === "ABORT_ERR";
    throw tooLarge(
      late ? `Graphviz did not finish in ${TIME_LIMIT_MS / 1000} s` : `Graphviz failed (${messageOf(error)})`,
    );
  } finally {
    await worker.terminate();
  }
}

/** Graphviz bends the branches of a wide fan around each other. The lane is clear, so one even curve will do. */
function evenBranches(text: string): string {
  const branch =
    /(class="edge branch">\s*<title>[^<]*<\/title>\s*<path [^>]*? d=")M([^,]+),([^C]+)C[^"]* ([^,]+),([^"]+)/g;
  return text.replace(branch, (_, start, x1, y1, x2, y2) => {
    const middle = ((Number(x1) + Number(x2)) / 2).toFixed(1);
    return `${start}M${x1},${y1}C${middle},${y1} ${middle},${y2} ${x2},${y2}`;
  });
}

async function* draw(picture: Picture): AsyncGenerator<string> {
  const text = evenBranches(await layOut([...dotLines(picture)].join("\n")));
  // The DOCTYPE would send a validating reader to the network, and the comments only repeat the ids.
  const lines = text.replace(/<!DOCTYPE[^>]*>|<!--.*?-->/gs, "").split("\n");
  yield* chunks(lines.filter(Boolean));
}

export function svg(graph: Graph, options: FormatOptions): AsyncIterable<string> {
  const picture = pictureOf(graph, options);
  if (picture.size > MOST_BOXES) throw tooLarge(`it has more than ${digits(MOST_BOXES)} boxes`);
  let lines = picture.size;
  for (const _ of picture.otherLinks()) {
    if (++lines > MOST_LINES) throw tooLarge(`it has more than ${digits(MOST_LINES)} lines`);
  }
  return draw(picture);
}
