import { type ChildProcess, fork } from "node:child_process";
import { assetUrl } from "../../assets.js";
import { MAX_MINUTES } from "../../core/documents.js";
import { SitetrieError } from "../../core/errors.js";
import { messageOf } from "../../util/errors.js";
import { Semaphore } from "../../util/semaphore.js";
import type { Reply, Source } from "./types.js";

const MAX_PROCESSES = 2;
const OVERSIZED: Reply = { obstacle: "oversized" };

/**
 * Converts documents in helper processes. A thread would not do: its memory limit leaves out buffers, which is where a
 * compressed stream grows, and a crash of the native Markdown parser would end the crawl.
 */
export class Converters {
  readonly #turns = new Semaphore(MAX_PROCESSES);
  readonly #all = new Set<ChildProcess>();
  readonly #idle: ChildProcess[] = [];
  #isClosed = false;

  convert(source: Source): Promise<Reply> {
    return this.#turns.run(async () => {
      this.#assertOpen();
      const idle = this.#idle.pop();
      const child = idle?.connected ? idle : await this.#start();
      child.send(source);
      const reply = (await nextReply(child)) ?? OVERSIZED;
      this.#assertOpen();
      if (reply.obstacle === "oversized") child.kill("SIGKILL");
      else this.#idle.push(child);
      if (reply.error) throw new SitetrieError("LOCAL_ERROR", reply.error);
      return reply;
    });
  }

  close(): void {
    this.#isClosed = true;
    for (const child of this.#all) child.kill("SIGKILL");
  }

  #assertOpen(): void {
    if (this.#isClosed) throw new DOMException("The crawl has stopped.", "AbortError");
  }

  async #start(): Promise<ChildProcess> {
    // In a process group of its own it does not get the user's Ctrl-C, which would pass for a fault of the document.
    const child = fork(assetUrl("extract/documents/process.js"), {
      execArgv: ["--disallow-code-generation-from-strings"],
      env: { ...process.env, NODE_OPTIONS: "" },
      serialization: "advanced",
      stdio: ["ignore", "ignore", "ignore", "ipc"],
      detached: process.platform !== "win32",
    });
    let cause = "it ended at once";
    child.on("error", (error) => {
      cause = messageOf(error);
    });
    this.#all.add(child.on("exit", () => this.#all.delete(child)));
    if (await nextReply(child)) return child;
    this.#assertOpen();
    const remedy = "Check that this machine may start another process, or install sitetrie again.";
    throw new SitetrieError("LOCAL_ERROR", `Cannot start the process that reads documents: ${cause}. ${remedy}`);
  }
}

/** Resolves to undefined if the process ends, or runs out of time. */
function nextReply(child: ChildProcess): Promise<Reply | undefined> {
  return new Promise((resolve) => {
    const settle = (reply?: Reply): void => {
      clearTimeout(timer);
      child.off("message", settle).off("exit", giveUp).off("error", giveUp);
      resolve(reply);
    };
    const giveUp = (): void => settle();
    const timer = setTimeout(giveUp, MAX_MINUTES * 60_000);
    child.on("message", settle).on("exit", giveUp).on("error", giveUp);
  });
}
