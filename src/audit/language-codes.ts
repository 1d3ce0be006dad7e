const CODE = /^([a-z]{2,3})(?:-([a-z]{4}))?(?:-([a-z]{2}|\d{3}))?$/i;
/** Unicode has names for these, but ISO 3166-1 assigns them to no country, and search engines ignore them. */
const NO_COUNTRIES = ["UK", "EU", "UN", "EZ", "QO", "ZZ"];

type Part = "language" | "script" | "region";
const names: Partial<Record<Part, Intl.DisplayNames>> = {};

/** The names are loaded on demand, because the first use of Intl is slow. */
function isKnown(type: Part, code: string): boolean {
  names[type] ??= new Intl.DisplayNames("en", { type, fallback: "none" });
  return names[type].of(code) !== undefined;
}

/** Says what is wrong with the value of `hreflang`, which is a language with an optional script and region. */
export function languageCodeProblem(code: string): string | undefined {
  if (code.toLowerCase() === "x-default") return undefined;
  const [, language, script, region] = CODE.exec(code) ?? [];
  if (language === undefined) return "is not a code such as en or en-GB";
  if (!isKnown("language", language)) return `has the unknown language ${language}`;
  const short = new Intl.Locale(language).language;
  if (language.length > short.length) return `must spell its language as ${short}`;
  if (language.length > 2) return `has the language ${language}, which is not in ISO 639-1`;
  if (script !== undefined && !isKnown("script", script)) return `has the unknown script ${script}`;
  if (region?.length === 3) return `has the region ${region}, which is no ISO 3166-1 country`;
  const country = region?.toUpperCase();
  const exists = country === undefined || (isKnown("region", country) && !NO_COUNTRIES.includes(country));
  return exists ? undefined : `has the unknown region ${region}`;
}
