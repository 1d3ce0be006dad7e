import type { ChildProcess } from "node:child_process";
import { fileURLToPath } from "node:url";
import { assetUrl } from "../../assets.js";
import { ignore } from "../../util/errors.js";
import type { LookupResult } from "./system-lookup.js";

/** The crawl's handle on one process that runs lookup-helper.ts. */
export class LookupProcess {
  /** The lookups that have been assigned to the process and have not returned. */
  load = 0;
  /** Resolves when the process can take lookups, or has failed to start. */
  readonly ready: Promise<void>;
  readonly #pending = new Map<number, (result: LookupResult | undefined) => void>();
  #child: ChildProcess | undefined;
  #nextId = 0;
  #onReady = ignore;

  constructor(capacity: number) {
    this.ready = new Promise((resolve) => (this.#onReady = resolve));
    // libuv lets lookups use half of its threads.
    const env = { ...process.env, UV_THREADPOOL_SIZE: `${2 * capacity}`, NODE_OPTIONS: "", ELECTRON_RUN_AS_NODE: "1" };
    try {
      const { spawn } = process.getBuiltinModule("node:child_process");
      this.#child = spawn(process.execPath, [fileURLToPath(assetUrl("fetch/http/lookup-helper.js"))], {
        env,
        // In its own process group, the helper is not killed by a Ctrl-C that the host program handles.
        detached: true,
        windowsHide: true,
        stdio: ["ignore", "ignore", "ignore", "ipc"],
      });
    } catch {
      this.close();
    }
    this.#child?.on("error", () => this.close()).on("exit", () => this.close());
    this.#child?.on("message", (message: "ready" | [number, LookupResult]) => {
      if (message === "ready") return this.#onReady();
      this.#pending.get(message[0])?.(message[1]);
      this.#pending.delete(message[0]);
    });
  }

  get alive(): boolean {
    return this.#child !== undefined;
  }

  /** Resolves to undefined if the process ends first. */
  async lookup(host: string): Promise<LookupResult | undefined> {
    if (!this.#child) return undefined;
    const id = this.#nextId++;
    this.#child.send([id, host], ignore);
    return new Promise((resolve) => this.#pending.set(id, resolve));
  }

  close(): void {
    // A child that failed to spawn has no process id, and killing it would signal our own process group.
    if (this.#child?.pid) this.#child.kill("SIGKILL");
    this.#child = undefined;
    this.#onReady();
    for (const resolve of this.#pending.values()) resolve(undefined);
    this.#pending.clear();
  }
}
