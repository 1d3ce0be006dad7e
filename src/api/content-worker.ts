// This is the entry point of a thread that works on content. An error ends it, and the main thread repeats its batches.
import { type MessagePort, parentPort, workerData } from "node:worker_threads";
import type { Job, WorkerData } from "../content/threads/job.js";

const JOBS: Record<string, () => Promise<Job<never, never, unknown>>> = {
  markdown: async () => (await import("../format/content/markdown-page.js")).markdownJob,
  pages: async () => (await import("../format/content/pages.js")).pagesJob,
  chunks: async () => (await import("../format/content/chunk-lines.js")).chunksJob,
  llms: async () => (await import("../format/content/llms.js")).llmsJob,
  index: async () => (await import("../search/passages.js")).indexJob,
  parts: async () => (await import("../crawl/read-ahead.js")).partsJob,
};

const { name, setup } = workerData as WorkerData;
const port = parentPort as MessagePort;
void JOBS[name]().then((job) => {
  const run = job.start(setup as never);
  port.on("message", (batch) => port.postMessage(run(batch)));
});
