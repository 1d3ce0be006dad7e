import { readMarkdown } from "../api/read.js";
import { type Call, hooksOf } from "./call.js";
import { print } from "./terminal.js";

export async function readCommand(call: Call): Promise<number> {
  const { args, input, signal } = call;
  await print([await readMarkdown(args[0], { input, hooks: hooksOf(call) })], signal);
  return 0;
}
