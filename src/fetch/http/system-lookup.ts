import { codeOf } from "../../util/errors.js";
import { lowestFreeDescriptor } from "./descriptors.js";

/** The addresses of a hostname in the order in which to try them, or an error code. It crosses processes as JSON. */
export type LookupResult = readonly string[] | string;

/** Calls getaddrinfo in this process, which obeys /etc/hosts, the search domains and nsswitch.conf. */
export async function systemLookup(host: string): Promise<LookupResult> {
  try {
    const found = await process.getBuiltinModule("node:dns").promises.lookup(host, { all: true });
    // The address families are interleaved (RFC 8305), so that an unreachable family costs only one attempt.
    const first = found.filter(({ family }) => family === found[0].family);
    const second = found.filter(({ family }) => family !== found[0].family);
    return found.flatMap((_, at) => [first[at], second[at]]).flatMap((entry) => (entry ? [entry.address] : []));
  } catch (error) {
    // A resolver that cannot open its files or its socket may report that the name does not exist.
    return lowestFreeDescriptor() === Infinity ? "EMFILE" : codeOf(error);
  }
}
