import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { expect, onTestFinished } from "vitest";

/** Starts a server under the SDK's own client. `call` gives the text of a reply, and `refuse` that of a tool error. */
export async function connect(command, args, options) {
  const client = new Client({ name: "test", version: "1" });
  onTestFinished(() => client.close());
  await client.connect(new StdioClientTransport({ command, args, ...options }));
  const caller = (fails) => async (name, given) => {
    const { isError = false, content } = await client.callTool({ name, arguments: given });
    expect(isError, content[0].text).toBe(fails);
    return content[0].text;
  };
  return { client, call: caller(false), refuse: caller(true) };
}
