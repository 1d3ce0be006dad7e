import {
  type OptionInput,
  type OptionName,
  type OptionSpec,
  type Options,
  optionsWhere,
  type Purpose,
  specOf,
} from "./table.js";

/** Fills in the defaults. Past this function no option needs a fallback, and none is checked again. */
export function resolveOptions(input: OptionInput, purpose: Purpose = {}): Options {
  const entries = optionsWhere(() => true).map((name) => [name, input[name] ?? defaultOf(name, purpose, input)]);
  return Object.freeze(Object.fromEntries(entries));
}

function defaultOf(name: OptionName, purpose: Purpose, input: OptionInput): unknown {
  const spec = specOf(name);
  const value = spec.defaultFor?.(purpose, input) ?? spec.default;
  return value === undefined ? undefined : spec.parse(value);
}

/** The values of the options that pass `test`. */
export function pickOptions(values: OptionInput, test: (spec: OptionSpec) => unknown): OptionInput {
  const names = optionsWhere(test).filter((name) => values[name] !== undefined);
  return Object.fromEntries(names.map((name) => [name, values[name]]));
}
