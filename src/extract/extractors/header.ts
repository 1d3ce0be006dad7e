import { FACTS, type FactSpec } from "../../core/facts.js";
import { firstHeader } from "../../core/response.js";
import type { Extractor } from "../types.js";

/** A fact that is the first value of a response header. */
export function header(name: string): Extractor<string> {
  return {
    extract({ response }) {
      const value = firstHeader(response.headers, name);
      // The value is a slice of the whole response head, which it would keep in memory. Concatenating makes a copy.
      return value ? ` ${value}`.slice(1) : undefined;
    },
  };
}

export const restated: Extractor<string> = {
  extract({ response: { status, headers } }) {
    if (status !== 304) return undefined;
    const facts = Object.entries<FactSpec>(FACTS).filter(
      ([, { header }]) => header && firstHeader(headers, header) !== undefined,
    );
    return facts.map(([name]) => name).join(" ") || undefined;
  },
};
