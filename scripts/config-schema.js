// The JSON schema of a repository's sitetrie.json, from the option table. scripts/options-doc.js writes it.
import { helpOf } from "../dist/cli/usage.js";
import { OPTIONS } from "../dist/options/table.js";
import * as is from "../dist/options/values.js";

const oneOrMore = (item) => ({ anyOf: [item, { type: "array", items: item }] });
const NUMBER_OR_TEXT = { anyOf: [{ type: "number", minimum: 0 }, { type: "string" }] };

function typeOf({ parse, repeatable, local }) {
  if (parse.choices) return { enum: parse.choices };
  if (parse.range) {
    const [minimum, maximum] = [parse.range[0], local.max ?? parse.range[1]];
    return { type: "integer", minimum, ...(maximum < Infinity && { maximum }) };
  }
  if (parse === is.boolean) return { type: "boolean" };
  if (parse === is.statusesOrReasons) return oneOrMore(NUMBER_OR_TEXT);
  if ([is.duration, is.durationOrZero, is.size, is.rate].includes(parse)) return NUMBER_OR_TEXT;
  return repeatable ? oneOrMore({ type: "string" }) : { type: "string" };
}

export function configSchema() {
  const properties = Object.entries(OPTIONS)
    .filter(([, spec]) => spec.local)
    .map(([name, spec]) => [
      name === "sourceDir" ? "source" : name,
      { description: helpOf(spec) + (spec.local.max ? `; at most ${spec.local.max}` : ""), ...typeOf(spec) },
    ]);
  return {
    $schema: "http://json-schema.org/draft-07/schema#",
    title: "sitetrie.json",
    description: "The options that sitetrie reads from the root of a repository. Any other option needs --config.",
    type: "object",
    properties: { $schema: { type: "string" }, ...Object.fromEntries(properties) },
    additionalProperties: false,
    allowComments: true,
    allowTrailingCommas: true,
  };
}
