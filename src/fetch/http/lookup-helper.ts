// This program looks up hostnames for a crawl, in a thread pool of its own. See resolver.ts for the reasons.
import { ignore } from "../../util/errors.js";
import { systemLookup } from "./system-lookup.js";

process.on("message", async ([id, host]: [number, string]) => {
  process.send?.([id, await systemLookup(host)], ignore);
});
// A normal exit would wait for the lookups that are still running.
process.on("disconnect", () => process.kill(process.pid, "SIGKILL"));
process.send?.("ready", ignore);
