import { Command, CommanderError, Option } from "commander";
import { withLocalConfig } from "../api/local-config.js";
import { SitetrieError } from "../core/errors.js";
import { loadOptions } from "../options/parse.js";
import {
  type CommandName,
  flagOf,
  type OptionInput,
  type OptionName,
  optionsWhere,
  type Section,
  specOf,
} from "../options/table.js";
import { messageOf } from "../util/errors.js";
import { printable } from "../util/text.js";
import { VERSION } from "../version.js";
import { resumeHintFor } from "./resume-hint.js";
import { stderr, stdout } from "./stdio.js";
import { closeStandardStreams, StatusReporter } from "./terminal.js";
import { HEADINGS, helpOf, OVERVIEW, SUBCOMMANDS, type Subcommand } from "./usage.js";

const EXIT = { usage: 2, failed: 3, interrupted: 130 } as const;

const HELP_WIDTH = 80;
/** Every command's help explains these sections in full. The other sections are about crawling. */
const OWN_SECTIONS: readonly Section[] = ["output", "findings", "general"];

interface Parsed {
  readonly subcommand: Subcommand;
  readonly args: string[];
  readonly flags: object;
}

export async function main(argv: string[]): Promise<void> {
  // This listener is the last to run. It saves Node from freeing the heap, which takes a few milliseconds.
  process.once("beforeExit", () => process.once("exit", () => process.exit()));
  if (argv.length === 1 && /^(help|--help|-h)$/.test(argv[0])) return stdout.write(OVERVIEW);
  const name = commandOf(argv) ?? "crawl";
  const controller = new AbortController();
  let input: OptionInput = {};
  let status: StatusReporter | undefined;
  let saved: string | undefined;
  let isResumable = false;
  try {
    const { subcommand, args, flags } = parse(argv[0] === "help" ? [argv[1], "--help"] : argv);
    input = await loadOptions(flags, flagOf);
    isResumable = specOf("db").commands?.includes(name) ?? false;
    if (input.output === "-") input = { ...input, output: undefined };
    status = new StatusReporter(input.quiet ?? false);
    input = await withLocalConfig(input, name, args, status.note);
    // A second signal finds no listener, so it kills the process.
    for (const event of ["SIGINT", "SIGTERM"]) process.once(event, () => controller.abort());
    // A terminal that closes may send two, one from the shell and one from the kernel, so this listener stays.
    process.on("SIGHUP", () => controller.abort());
    process.once("SIGHUP", () => process.once("exit", closeStandardStreams));
    const run = await subcommand.load();
    process.exitCode = await run({ args, input, status, signal: controller.signal, onSaved: (file) => (saved = file) });
  } catch (error) {
    status?.clear();
    process.exitCode = reportError(error, controller.signal, isResumable ? resumeHintFor(input.db, saved) : "", name);
    // Pending output that nobody reads would keep the process alive.
    if (controller.signal.aborted) stderr.write("", () => process.exit());
  }
}

function reportError(error: unknown, signal: AbortSignal, resumeHint: string, command: string): number {
  const printError = (text: string): void => stderr.write(`sitetrie: ${printable(text)}\n`);
  if (error instanceof CommanderError) {
    if (error.exitCode === 0) return 0;
    // The value of a mistyped flag may be a password.
    const message = error.message.replace(/^(error: unknown option '--[^=']*)=.*'/, "$1'");
    const cause = message.replace(/^error: /, "").replace(/\.?\s*\n\((.*)\)/, ". $1");
    printError(`${cause.replace(/(?<![?.])$/, ".")} See sitetrie ${command} --help.`);
    return EXIT.usage;
  }
  if (signal.aborted && error === signal.reason) {
    printError(`Interrupted. ${resumeHint}`.trim());
    return EXIT.interrupted;
  }
  if (error instanceof SitetrieError) {
    printError(error.code === "NETWORK_DOWN" ? `${error.message} ${resumeHint}`.trim() : error.message);
    return error.code.startsWith("BAD_") ? EXIT.usage : EXIT.failed;
  }
  if (process.env.SITETRIE_DEBUG) throw error;
  printError(`Internal error: ${messageOf(error)}. Please report it. SITETRIE_DEBUG=1 prints the stack trace.`);
  return EXIT.failed;
}

const commandOf = ([first]: string[]): CommandName | undefined =>
  Object.hasOwn(SUBCOMMANDS, first) ? (first as CommandName) : undefined;

/** Commander takes long to set up an option. Only the help, and the hint for a mistyped flag, need those that are not given. */
function optionsFor(command: CommandName, argv: string[]): OptionName[] {
  const all = optionsWhere((spec) => spec.commands?.includes(command));
  const flags = new Set(argv.filter((arg) => arg.startsWith("-")).map((arg) => arg.split("=")[0]));
  const given = all.filter((name) =>
    specOf(name)
      .flag?.split(/,? /)
      .some((flag) => flags.has(flag)),
  );
  return given.length === flags.size ? given : all;
}

function parse(argv: string[]): Parsed {
  const name = commandOf(argv);
  const subcommand = SUBCOMMANDS[name ?? "crawl"];
  const command = new Command(name === undefined || name === "crawl" ? "sitetrie" : `sitetrie ${name}`)
    .description(subcommand.description)
    .allowUnknownOption(subcommand.takesAnyText ?? false)
    .exitOverride()
    .configureOutput({ writeOut: (text) => stdout.write(text), outputError: () => {} });
  for (const [argument, help] of subcommand.arguments) command.argument(argument, help);
  const optionByKey = new Map<string, OptionName>();
  const borrowed: string[] = [];
  for (const option of optionsFor(name ?? "crawl", argv)) {
    const spec = specOf(option);
    const help = subcommand.help?.[option] ?? helpOf(spec);
    const flag = new Option(spec.flag as string, spec.repeatable ? `${help}; repeatable` : help);
    flag.hideHelp(subcommand.help?.[option] === null);
    // Commander reads every flag that starts with --no- as a switch.
    if (flag.required) flag.negate = false;
    optionByKey.set(flag.attributeName(), option);
    if (spec.repeatable) flag.argParser((value, earlier: string[] = []) => [...earlier, value]);
    const isExplained = OWN_SECTIONS.includes(spec.section) || (subcommand.explains?.includes(option) ?? true);
    if (!isExplained) borrowed.push(flag.hideHelp().long as string);
    command.addOption(flag.helpGroup(`${subcommand.headings?.[spec.section] ?? HEADINGS[spec.section]}:`));
  }
  command.optionsGroup("General:").version(VERSION, "-V, --version", "print the version");
  command.helpOption("-h, --help", "print this help");
  const others = `It also takes these options, which "sitetrie crawl --help" explains: ${borrowed.join(", ")}.`;
  if (borrowed.length > 0) command.addHelpText("after", () => `\n${command.createHelp().boxWrap(others, HELP_WIDTH)}`);
  command.addHelpText("after", subcommand.examples);
  command.parse(argv.slice(name === undefined ? 0 : 1), { from: "user" });
  // Commander's implicit defaults are dropped, because they must not override the config file.
  const flags = Object.entries(command.opts()).filter(([key]) => command.getOptionValueSource(key) === "cli");
  return {
    subcommand,
    args: command.args,
    flags: Object.fromEntries(flags.map(([key, value]) => [optionByKey.get(key), value])),
  };
}
