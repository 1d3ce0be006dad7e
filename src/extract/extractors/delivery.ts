// The facts about how a server sends a file.
import { SECURITY_HEADERS } from "../../core/facts.js";
import { combinedHeader, firstHeader, type HeaderList } from "../../core/response.js";
import { factOnly } from "./facts.js";

export const delivery = factOnly(({ response: { headers }, document }) => {
  if (!document) return undefined;
  const names: string[] = SECURITY_HEADERS.filter(
    (name) =>
      firstHeader(headers, name.toLowerCase()) || (name === "Content-Security-Policy" && document.hasSecurityPolicy),
  );
  if (!/^(identity)?$/i.test(firstHeader(headers, "content-encoding") ?? "")) names.push("compressed");
  if (isCacheable(headers)) names.push("cacheable");
  return names.join(" ");
});

export const contentLength = factOnly(({ response: { headers }, document, size, bytesRead }) => {
  if (!document || size !== undefined) return undefined;
  return Number(firstHeader(headers, "content-length")?.match(/^\d{1,15}$/)?.[0] ?? bytesRead) || undefined;
});

/** Whether a browser may use the response again without asking. `max-age` outranks `Expires` (RFC 9111 section 4.2.1). */
function isCacheable(headers: HeaderList): boolean {
  const control = combinedHeader(headers, "cache-control") ?? "";
  if (/\bno-(?:store|cache(?!=))/i.test(control)) return false;
  const maxAge = /\bmax-age="?(\d+)/i.exec(control);
  if (maxAge) return Number(maxAge[1]) > 0;
  const expires = firstHeader(headers, "expires");
  return expires !== undefined && Date.parse(expires) > (Date.parse(firstHeader(headers, "date") ?? "") || Date.now());
}
