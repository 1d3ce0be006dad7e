import { FACTS, type FactSpec } from "../../core/facts.js";
import { firstHeader } from "../../core/response.js";
import { detached } from "../../util/text.js";
import type { Extractor } from "../types.js";

/** A fact that is the first value of a response header. */
export function header(name: string): Extractor<string> {
  return {
    extract({ response }) {
      const value = firstHeader(response.headers, name);
      return value ? detached(value) : undefined;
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
