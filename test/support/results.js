import { FACTS } from "../../dist/core/facts.js";
import { firstHeader, headerValues } from "../../dist/core/response.js";

const NO_FACTS = Object.fromEntries(Object.keys(FACTS).map((name) => [name, undefined]));

/** A visit result as one flat object, so that a test can match its record, facts and response at once. */
export function flatten({ record: { facts, ...record }, response, ...rest }) {
  const headers = response?.headers ?? [];
  const cookies = headerValues(headers, "set-cookie");
  const transient = { body: response?.body, retryAfter: firstHeader(headers, "retry-after") };
  return {
    ...record,
    ...NO_FACTS,
    ...facts,
    ...transient,
    setCookie: cookies.length > 0 ? cookies : undefined,
    ...rest,
  };
}
