import { audit } from "sitetrie";
import { seeded } from "./site.js";

const texts = new Map();

/** Returns text that is the same for the same seed, and shares no run of words with that of another. */
export function prose(seed, words = 80) {
  const [key, random] = [`${seed} ${words}`, seeded(seed)];
  // A site may build all its pages for each request.
  if (!texts.has(key)) texts.set(key, Array.from({ length: words }, () => `w${random(1e6).toString(36)}`).join(" "));
  return texts.get(key);
}

const seedOf = (name) => [...name].reduce((sum, char) => (sum * 31 + char.charCodeAt(0)) % 1e9, 7);

/** Returns a page on which only `BARE_SITE_RULES` fire, unless `parts` changes it. An empty part is left out. */
export function page(name, parts = {}) {
  const defaults = { lang: "en", title: `Title ${name}`, description: `About ${name}`, h1: name, head: "", body: "" };
  const {
    lang,
    title,
    description,
    h1,
    head,
    body,
    links = [],
    text = prose(seedOf(name)),
  } = { ...defaults, ...parts };
  return [
    `<!doctype html><html${lang && ` lang="${lang}"`}><meta charset="utf-8">${title && `<title>${title}</title>`}`,
    `${description && `<meta name="description" content="${description}">`}${head}`,
    `${h1 && `<h1>${h1}</h1>`}<p>${text}</p>${body}`,
    ...links.map((href) => `<a href="${href}">link</a>`),
  ].join("\n");
}

export const canonical = (href) => `<link rel="canonical" href="${href}">`;
export const alternate = (lang, href) => `<link rel="alternate" hreflang="${lang}" href="${href}">`;
export const NOINDEX = '<meta name="robots" content="noindex">';

/** A route for a sitemap of these paths. */
export const sitemap =
  (...paths) =>
  (_path, request) => ({
    headers: { "content-type": "application/xml" },
    body: `<urlset>${paths.map((path) => `<url><loc>http://${request.headers.host}${path}</loc></url>`).join("")}</urlset>`,
  });

/** These rules fire for every `page` on a bare server, so only their own tests apply them. */
export const BARE_SITE_RULES = [
  "missing-canonical",
  "missing-social-tags",
  "missing-security-header",
  "uncompressed",
  "uncached-asset",
];

export async function audited(start, options) {
  const site = await audit(start, { skipRule: BARE_SITE_RULES, ...options });
  try {
    const found = [...site.audit()];
    const brief = found.map(({ rule, page }) => `${rule} ${page.replace(/^https?:\/\/[^/]+/, "")}`);
    return { found, brief, summary: site.audit().summary() };
  } finally {
    site.close();
  }
}
