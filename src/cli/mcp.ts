import { setFlagsFromString } from "node:v8";
import { serve } from "../mcp/index.js";
import type { Call } from "./call.js";

export async function mcpCommand({ args, status, signal }: Call): Promise<number> {
  if (process.stdin.isTTY) status.note("Waiting for an MCP client on stdin. Put this command in its configuration.");
  // V8 lets the heap grow to four times what is in use, and a server stays open all day beside an editor.
  setFlagsFromString("--heap-growing-percent=30");
  await serve(args, signal, status.note);
  return 0;
}
