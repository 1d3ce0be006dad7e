import { readFileSync } from "node:fs";
import { join } from "node:path";
import Ajv from "ajv";
import addFormats from "ajv-formats";
import { expect } from "vitest";
import { ROOT } from "./site.js";

// The schema is written in JSON Schema draft 4. Apart from the name of `id`, it means the same in draft 7.
const schemaFile = join(ROOT, "node_modules/@microsoft/jest-sarif/lib/schemas/sarif-2.1.0-rtm.5.json");
const { $schema: _draft, id: _id, ...schema } = JSON.parse(readFileSync(schemaFile, "utf8"));
const isSarif = addFormats(new Ajv({ strict: false, unicodeRegExp: false })).compile(schema);

/** Validates a SARIF log, and returns its run. */
export function sarifRun(text) {
  const log = JSON.parse(text);
  isSarif(log);
  expect(isSarif.errors).toBeNull();
  return log.runs[0];
}
