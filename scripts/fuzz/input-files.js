// Fuzzes the readers of --urls and --config: any file is either read or refused as BAD_FILE.
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { readConfigFile } from "../../dist/options/files/config.js";
import { readUrlFile } from "../../dist/options/files/urls.js";
import { fuzz } from "./harness.js";

const folder = mkdtempSync(join(tmpdir(), "sitetrie-fuzz-"));
const file = join(folder, "input");

await fuzz({
  name: "input-files",
  bytes: 128 << 10,
  pieces: [
    ...[
      "url,n\n",
      "http://h/",
      '{"a":',
      "\nhttp://h/{n}",
      "\nhttp://h/,{n}",
      "a.b/",
      "sep=;\n",
      '"k{n}":1,',
      "//",
      "/*",
    ],
    ...[",", ";", "|", '"', "'", "#", "@", ":", "\\", "[", "]", "{", "}", "a", "1", " ", "\t", "\n", "\0", "\xff\xfe"],
  ],
  async read(input) {
    writeFileSync(file, input);
    for (const read of [readUrlFile, readConfigFile]) {
      await read(file).catch((error) => {
        if (error.code !== "BAD_FILE") throw error;
      });
    }
  },
});
rmSync(folder, { recursive: true });
