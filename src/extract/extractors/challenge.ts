import type { HeaderList } from "../../core/response.js";
import type { Extractor } from "../types.js";

/**
 * The header with which each service marks a challenge. The status does not show one: AWS WAF and SiteGround send 202,
 * an AWS CAPTCHA has 405, Cloudflare sends 403 or 503, and Vercel 403 or 429.
 */
const MARKERS = new Map([
  ["cf-mitigated", { service: "Cloudflare", value: /^challenge$/i }],
  ["x-amzn-waf-action", { service: "AWS WAF", value: /^(?:challenge|captcha)$/i }],
  ["x-vercel-mitigated", { service: "Vercel", value: /^challenge$/i }],
  ["sg-captcha", { service: "SiteGround", value: /^challenge$/i }],
  ["cdn-challenge", { service: "Bunny", value: /^true$/i }],
]);

/** The service that sent a bot challenge in place of the page. */
export function challengeOf(headers: HeaderList): string | undefined {
  for (let at = 0; at < headers.length; at += 2) {
    const marker = MARKERS.get(headers[at]);
    if (marker?.value.test(headers[at + 1])) return marker.service;
  }
  return undefined;
}

export const challenge: Extractor<string> = { extract: ({ response }) => challengeOf(response.headers) };
