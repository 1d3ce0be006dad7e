import { hashOf, type PatternCounter, sample } from "./pattern-counter.js";

export interface Flood {
  /** The start of a sentence that continues with "the crawl". */
  readonly cause: string;
  /** The options that stop the flood, quoted for a shell. */
  readonly remedy: string;
}

type Detector = (url: string, path: string, query: string) => Flood | undefined;

const MAX_PARAMS = 16;
/** The names of parameters that never select the page. */
const TRACKING =
  /^(?:utm_\w+|\w*clid|mc_[ce]id|_g[al]|\w*sess(?:ion)?_?(?:id|key)?|(?:os|zen)c?s?id|cf(?:id|token)|replytocom|(?:return|redirect)_?(?:to|ur[il]))$/i;
const OFTEN_TRACKING = /^(?:s|sid|ref\w*|source|src|via|campaign|tr(?:ac)?k\w*|rand\w*|nonce|ts|_)$/i;
const PAGING = /^(?:p|pg|page\w*|offset|start|skip|from|cursor|after|before|next\w*|continu\w+|limit)$/i;
const PATH_SESSION = /;(\w*sess\w*|sid)=/i;
/** A long value with a digit in it, such as a hash, a random token or a timestamp. */
const TOKEN = /^(?=.*\d)[\w.%-]{8,}$/;

const nameOf = (pair: string) => pair.split("=", 1)[0];

/** The site chose this text, and the user will paste it into a shell. */
function quoted(text: string): string {
  return /^[\w.][\w.-]*$/.test(text) ? text : `'${text.replace(/['{}]|\[(?!\])/g, "*").replace(/^-/, "*")}'`;
}

/** Detects session and tracking ids, which make the same pages reappear under new values of a parameter. */
export function sessionIdDetector(counter: PatternCounter): Detector {
  // This holds the hashes of recent URLs, with and without each parameter. A newer hash overwrites an older one.
  const seen = new Int32Array(1 << 16);
  function repeats(hash: number): boolean {
    const before = seen[hash & 0xffff];
    seen[hash & 0xffff] = hash;
    return before === hash;
  }

  function check(names: readonly string[], value: string, page: number, rest: number): Flood | undefined {
    const key = names.join("&");
    const pattern = counter.count(`id ${key}`);
    if (repeats((rest + hashOf(key)) | 0)) pattern.suspect++;
    const counted = sample(pattern.values, hashOf(value));
    sample(pattern.pages, page);
    if (!counter.isFlood(pattern, pattern.suspect)) return undefined;
    if (!TRACKING.test(names[0])) {
      // Parameters such as ?id=7 and ?v=dQw4w9 select a page. A session id differs in that its pages also exist without
      // it.
      const token = TOKEN.test(value);
      const fresh = !counted || pattern.values.size > pattern.count / (token ? 20 : 2);
      const existsWithout = seen[rest & 0xffff] === rest;
      const evidence = Number(token) + Number(existsWithout) + Number(OFTEN_TRACKING.test(names[0]));
      const widespread = (token || existsWithout) && pattern.pages.size >= 3;
      if (!fresh || evidence + Number(widespread) < 2) return undefined;
    }
    pattern.dismissed = true;
    return {
      cause: `Duplicate pages that differ only in ${names.join(" and ")} are flooding`,
      remedy: names.map((name) => `--ignore-param ${quoted(name)}`).join(" "),
    };
  }

  function checkPath(name: string): Flood | undefined {
    const pattern = counter.count(`path ${name}`);
    if (!counter.isFlood(pattern, pattern.count)) return undefined;
    pattern.dismissed = true;
    return { cause: "Session ids in the path are flooding", remedy: `--exclude ${quoted(`**;${name}=**`)}` };
  }

  return (url, path, query) => {
    const page = hashOf(url, query === "" ? url.length : url.length - query.length - 1);
    const inPath = path.includes(";") ? PATH_SESSION.exec(path) : null;
    if (inPath) return checkPath(inPath[1]);
    const pairs = query === "" ? [] : query.split("&", MAX_PARAMS);
    const without = (sum: number, pair: string) => (sum - hashOf(pair)) | 0;
    const whole = pairs.reduce((sum, pair) => (sum + hashOf(pair)) | 0, page);
    repeats(whole);
    if (query === "") return undefined;
    // Tracking parameters come in groups, and ignoring only one of a group would not stop the flood.
    const known = pairs.filter((pair) => TRACKING.test(nameOf(pair)));
    if (known.length > 0) return check(known.map(nameOf), known.join("&"), page, known.reduce(without, whole));
    let flood: Flood | undefined;
    for (const pair of pairs) {
      const name = nameOf(pair);
      if (name === "" || name === pair || PAGING.test(name)) continue;
      flood ??= check([name], pair.slice(name.length + 1), page, without(whole, pair));
    }
    return flood;
  };
}

const DATE = /(?<!\d)([12]\d{3})(?:[-/_.](?:0?[1-9]|1[0-2]|W\d\d?)(?!\d)|(?:0[1-9]|1[0-2])(?:[0-3]\d)?(?!\d))/;
const YEAR_PARAM = /(?:^|&)((?:\w*year|yr?)=)([12]\d{3})(?!\d)/i;
const CALENDAR = /\/(?:[ck]alend[ae]r\w*|cal|agenda)(?:\.\w+)?(?:\/(?:day|week|month|year))?(?:[/\d-]*)$/i;

/** Detects a calendar, which always links to a next month. An archive has dates too, but they end at the present. */
export function calendarDetector(counter: PatternCounter): Detector {
  const thisYear = new Date().getFullYear();
  return (_url, path, query) => {
    const inPath = DATE.exec(path);
    const inQuery = inPath || query === "" ? undefined : dateParam(query);
    const named = CALENDAR.test(path);
    if (!inPath && !inQuery && !named) return undefined;
    // A glob that starts with a bare star would match the whole site.
    const shape = path.replace(/%[\dA-F]{2}|\d+/g, (run, at) => (run[0] === "%" ? run : at === 1 ? `${run[0]}*` : "*"));
    const glob = inQuery ? `${shape}?*${inQuery.name}*` : !inPath && query !== "" ? `${shape}?*` : shape;
    const pattern = counter.count(`date ${glob}`);
    const year = inPath ? Number(inPath[1]) : (inQuery?.year ?? thisYear);
    // Other numbers sometimes look like dates, but a calendar starts near the present.
    if (pattern.count === 1 && (year < 1990 || year > thisYear + 10)) pattern.dismissed = !named;
    if (named || year > thisYear + 2 || year < 1970) pattern.suspect++;
    if (pattern.suspect < 12 || !counter.isFlood(pattern, pattern.count)) return undefined;
    // Six digits in a row are far more often an id than a month.
    if (!named && /(?<!\d)\d{6}(?!\d)/.test(inPath?.[0] ?? inQuery?.text ?? "")) return undefined;
    pattern.dismissed = true;
    return { cause: "An endless calendar is flooding", remedy: `--exclude ${quoted(glob)}` };
  };
}

function dateParam(query: string): { name: string; year: number; text: string } | undefined {
  const byName = YEAR_PARAM.exec(query);
  if (byName) return { name: byName[1], year: Number(byName[2]), text: byName[2] };
  for (const pair of query.split("&", MAX_PARAMS)) {
    const name = `${nameOf(pair)}=`;
    const date = DATE.exec(pair.slice(name.length).replaceAll("%2F", "/"));
    if (date?.index === 0) return { name, year: Number(date[1]), text: date[0] };
  }
  return undefined;
}

/** Detects faceted navigation, in which a few filter values appear in far more combinations than there are values. */
export function facetDetector(counter: PatternCounter): Detector {
  return (_url, path, query) => {
    if (query === "") return undefined;
    const pairs = query.split("&", MAX_PARAMS).filter((pair) => !PAGING.test(nameOf(pair)));
    const terms = pairs.flatMap((pair) => pair.split(/,|%2C/, MAX_PARAMS));
    // Two values are as likely to be a book and its chapter as two filters.
    if (terms.length < 3) return undefined;
    const separator = pairs.length > 1 ? "&" : query.includes(",") ? "," : "%2C";
    const folder = path.slice(0, path.lastIndexOf("/", path.length - 2) + 1);
    const pattern = counter.count(`facet ${separator} ${folder}`);
    sample(pattern.pages, hashOf(path));
    let counted = true;
    for (const term of terms) counted = sample(pattern.values, hashOf(term));
    if (!counted || pattern.count < 3 * pattern.values.size || !counter.isFlood(pattern, pattern.count))
      return undefined;
    pattern.dismissed = true;
    const pathGlob = pattern.pages.size === 1 ? path : `${folder}*${path.endsWith("/") ? "/" : ""}`;
    return {
      cause: "Combinations of filters are flooding",
      remedy: `--exclude ${quoted(`${pathGlob}?*${separator}*`)}`,
    };
  };
}

/** Detects a parameter such as `next` that holds the URL of the linking page, which has that parameter too. */
export function nestedParamDetector(counter: PatternCounter): Detector {
  return (_url, _path, query) => {
    for (const pair of query === "" ? [] : query.split("&", MAX_PARAMS)) {
      const name = nameOf(pair);
      const value = pair.slice(name.length + 1);
      // Each level of nesting escapes the percent signs of the one before.
      const plain = value.includes(name) ? value.replace(/%(?:25)*(?:3F|26)/g, "?").replace(/%(?:25)*3D/g, "=") : "";
      if (!plain.includes(`?${name}=`)) continue;
      const pattern = counter.count(`nested ${name}`);
      if (!counter.isFlood(pattern, pattern.count)) continue;
      pattern.dismissed = true;
      return { cause: `URLs nested in the parameter ${name} are flooding`, remedy: `--ignore-param ${quoted(name)}` };
    }
    return undefined;
  };
}

/** The longest relative link that is recognised, in segments. */
const MAX_RELATIVE_SEGMENTS = 3;
const MAX_RELATIVE_LINKS = 100;

/**
 * Detects a server that returns one page for any path, on which a relative link such as `about/` leads one level deeper
 * each time. Such a page has the link that led to it, so /x/about/ links to /x/about/about/.
 */
export function relativeLinkDetector(counter: PatternCounter, isLinked: (url: string) => boolean): Detector {
  /** The folders that these links add to the path. */
  const folders = new Set<string>();
  return (url, path, query) => {
    // The lookups would cost more than all other detectors together, so most URLs are left out until one has matched.
    if (folders.size === 0 && counter.visits % 8 !== 0) return undefined;
    const pathAt = url.length - path.length - (query === "" ? 0 : query.length + 1);
    const lastSlash = path.lastIndexOf("/");
    let from = lastSlash;
    for (let segments = 1; segments <= MAX_RELATIVE_SEGMENTS && from > 0; segments++) {
      from = path.lastIndexOf("/", from - 1);
      if (!isLinked(url.slice(0, pathAt + lastSlash) + url.slice(pathAt + from))) continue;
      const pattern = counter.count("relative");
      if (folders.size <= MAX_RELATIVE_LINKS) folders.add(path.slice(from + 1, lastSlash));
      // A site may well have /name/name/ for many names, but a flood repeats a few.
      const isFew = folders.size <= MAX_RELATIVE_LINKS && pattern.count >= 3 * folders.size;
      if (!isFew || !counter.isFlood(pattern, pattern.count)) return undefined;
      pattern.dismissed = true;
      const names = [...folders].sort().map((folder) => folder.replace(/['{}[\],]/g, "*"));
      const anyFolder = names.length > 1 ? `{${names.join(",")}}` : names[0];
      return {
        cause: "Relative links on a page that is served for any path (a soft 404) are flooding",
        remedy: `--exclude '/**/${anyFolder}/${anyFolder}/**'`,
      };
    }
    return undefined;
  };
}
