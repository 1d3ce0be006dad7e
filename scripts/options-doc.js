// Rewrites the tables of docs/options.md, and sitetrie.schema.json, from the option table. Run it after a build.
import { readFileSync, writeFileSync } from "node:fs";
import { HEADINGS, helpOf, SUBCOMMANDS } from "../dist/cli/usage.js";
import { OPTIONS } from "../dist/options/table.js";
import { configSchema } from "./config-schema.js";

const file = new URL("../docs/options.md", import.meta.url);

function rowOf([name, spec]) {
  const commands = Object.keys(SUBCOMMANDS).filter(
    (command) => spec.commands.includes(command) && SUBCOMMANDS[command].help?.[name] !== null,
  );
  const help = helpOf(spec) + (spec.repeatable ? "; repeatable" : "");
  return `| \`${spec.flag.replaceAll("|", "\\|")}\` | ${commands.join(", ")} | ${help} |`;
}

const tables = Object.entries(HEADINGS).map(([section, heading]) => {
  const rows = Object.entries(OPTIONS).filter(([, spec]) => spec.flag && spec.section === section);
  return [`## ${heading}\n`, "| Option | Commands | Meaning |", "| --- | --- | --- |", ...rows.map(rowOf)].join("\n");
});
const [introduction] = readFileSync(file, "utf8").split(`## ${HEADINGS.output}\n`);
writeFileSync(file, `${introduction}${tables.join("\n\n")}\n`);
writeFileSync(new URL("../sitetrie.schema.json", import.meta.url), `${JSON.stringify(configSchema(), null, 2)}\n`);
