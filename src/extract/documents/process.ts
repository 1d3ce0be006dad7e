// This is the entry point of a converter process. A thread converts, so that the main one is free to watch the memory.
import { Worker } from "node:worker_threads";
import { assetUrl } from "../../assets.js";
import { MAX_MEMORY_MB } from "../../core/documents.js";
import { codeOf, messageOf } from "../../util/errors.js";
import type { Reply } from "./types.js";

const WATCH_INTERVAL_MS = 20;

const send = (reply: Reply): unknown => process.send?.(reply);
// `process.exit` would wait for a thread that is inside native code.
const end = (): unknown => process.kill(process.pid, "SIGKILL");

const thread = new Worker(assetUrl("extract/documents/thread.js")).on("message", send).on("error", (error) => {
  if (codeOf(error) === "ERR_WORKER_OUT_OF_MEMORY") end();
  else send({ error: `Cannot read documents: ${messageOf(error)}` });
});
process.on("message", (source) => thread.postMessage(source)).on("disconnect", end);
setInterval(() => process.memoryUsage.rss() > MAX_MEMORY_MB * 2 ** 20 && end(), WATCH_INTERVAL_MS);
send({});
