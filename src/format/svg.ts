import { once } from "node:events";
import { assetUrl } from "../assets.js";
import { SitetrieError } from "../core/errors.js";
import type { Graph } from "../core/graph.js";
import { codeOf, messageOf } from "../util/errors.js";
import { digits } from "../util/text.js";
import { chunks } from "./chunks.js";
import { dotLines } from "./dot.js";
import type { FormatOptions } from "./options.js";
import { type Picture, pictureOf } from "./picture.js";

const MAX_BOXES = 20_000;
const MAX_LINES = 100_000;
const TIME_LIMIT_MS = 60_000;

function tooLarge(cause: string): SitetrieError {
  const remedy = "Lower --max-nodes, draw one part with --focus, or write graphml and open it in Gephi.";
  return new SitetrieError("BAD_OPTION", `Cannot draw the picture: ${cause}. ${remedy}`);
}

async function layOut(dot: string): Promise<string> {
  const { Worker } = await import("node:worker_threads");
  // The process's own Node flags are not passed on, because some, such as --input-type, are invalid for a file.
  const worker = new Worker(assetUrl("format/svg-worker.js"), { workerData: dot, execArgv: [] });
  try {
    const [text] = await once(worker, "message", { signal: AbortSignal.timeout(TIME_LIMIT_MS) });
    return text;
  } catch (error) {
    const timedOut = codeOf(error) === "ABORT_ERR";
    throw tooLarge(
      timedOut ? `Graphviz did not finish in ${TIME_LIMIT_MS / 1000} s` : `Graphviz failed (${messageOf(error)})`,
    );
  } finally {
    await worker.terminate();
  }
}

const LINE = /(class="edge (\w+)">\s*<title>[^<]*<\/title>\s*<path [^>]*? d=")M([^,]+),([^C]+)C[^"]* ([^,]+),([^"]+)/g;

/** Graphviz bends many branches around each other. The gap between columns is clear, so a plain curve is enough. */
function withCurves(text: string): string {
  return text.replace(LINE, (_, start, kind, x1, y1, x2, y2) => {
    const bulge = kind === "branch" ? 0 : Math.min(66, 12 + Math.abs(y2 - y1) / 4) * (kind === "w" ? -1 : 1);
    const middle = ((Number(x1) + Number(x2)) / 2 + bulge).toFixed(1);
    return `${start}M${x1},${y1}C${middle},${y1} ${middle},${y2} ${x2},${y2}`;
  });
}

async function* draw(picture: Picture): AsyncGenerator<string> {
  const text = withCurves(await layOut([...dotLines(picture, picture.folded)].join("\n")));
  // The DOCTYPE would make a validating parser fetch the DTD, and the comments only repeat the ids.
  const lines = text.replace(/<!DOCTYPE[^>]*>|<!--.*?-->/gs, "").split("\n");
  yield* chunks(lines.filter(Boolean));
}

export function svg(graph: Graph, options: FormatOptions): AsyncIterable<string> {
  const picture = pictureOf(graph, options);
  if (picture.size > MAX_BOXES) throw tooLarge(`it has more than ${digits(MAX_BOXES)} boxes`);
  let lines = picture.size;
  for (const _ of picture.otherLinks()) {
    if (++lines > MAX_LINES) throw tooLarge(`it has more than ${digits(MAX_LINES)} lines`);
  }
  return draw(picture);
}
