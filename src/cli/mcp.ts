import { serve } from "../mcp/index.js";
import type { Call } from "./call.js";
import { restrainHeap } from "./compiler.js";
import { stdout } from "./stdio.js";

export async function mcpCommand({ args, status, signal }: Call): Promise<number> {
  if (process.stdin.isTTY) status.note("Waiting for an MCP client on stdin. Put this command in its configuration.");
  // A server stays open all day beside an editor.
  await restrainHeap();
  stdout.open();
  await serve(args, signal, status.note);
  return 0;
}
