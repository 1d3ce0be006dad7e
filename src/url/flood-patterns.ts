import { hashOf, sample, type Tally } from "./flood-tally.js";

export interface Flood {
  /** Reads on with "the crawl". */
  readonly what: string;
  /** Options, ready for a shell. */
  readonly remedy: string;
}

type Watcher = (url: string, path: string, query: string) => Flood | undefined;

const MAX_PARAMS = 16;
/** Names that never choose the page. */
const TRACKING =
  /^(?:utm_\w+|\w*clid|mc_[ce]id|_g[al]|\w*sess(?:ion)?_?(?:id|key)?|(?:os|zen)c?s?id|cf(?:id|token)|replytocom|(?:return|redirect)_?(?:to|ur[il]))$/i;
const OFTEN_TRACKING = /^(?:s|sid|ref\w*|source|src|via|campaign|tr(?:ac)?k\w*|rand\w*|nonce|ts|_)$/i;
const PAGING = /^(?:p|pg|page\w*|offset|start|skip|from|cursor|after|before|next\w*|continu\w+|limit)$/i;
const PATH_SESSION = /;(\w*sess\w*|sid)=/i;
/** Long, and with a digit: a hash, a random token or a timestamp. */
const TOKEN = /^(?=.*\d)[\w.%-]{8,}$/;

const nameOf = (pair: string) => pair.split("=", 1)[0];

/** The site chose this text, and the user will paste it into a shell. */
function quoted(text: string): string {
  return /^[\w.][\w.-]*$/.test(text) ? text : `'${text.replace(/['{}]|\[(?!\])/g, "*").replace(/^-/, "*")}'`;
}

/** Session and tracking ids: the same pages come back again and again under new values of a parameter. */
export function watchIds(tally: Tally): Watcher {
  // The hashes of recent URLs, with and without each parameter. A newer one takes the slot of an older.
  const seen = new Int32Array(1 << 16);
  function repeats(hash: number): boolean {
    const before = seen[hash & 0xffff];
    seen[hash & 0xffff] = hash;
    return before === hash;
  }

  function check(names: readonly string[], value: string, page: number, rest: number): Flood | undefined {
    const key = names.join("&");
    const pattern = tally.count(`id ${key}`);
    if (repeats((rest + hashOf(key)) | 0)) pattern.suspect++;
    const counted = sample(pattern.values, hashOf(value));
    sample(pattern.pages, page);
    if (!tally.floods(pattern, pattern.suspect)) return undefined;
    if (!TRACKING.test(names[0])) {
      // ?id=7 and ?v=dQw4w9 choose a page. What gives an id away is that it hangs on pages that exist without it.
      const token = TOKEN.test(value);
      const fresh = !counted || pattern.values.size > pattern.count / (token ? 20 : 2);
      const bare = seen[rest & 0xffff] === rest;
      const signs = Number(token) + Number(bare) + Number(OFTEN_TRACKING.test(names[0]));
      const widespread = (token || bare) && pattern.pages.size >= 3;
      if (!fresh || signs + Number(widespread) < 2) return undefined;
    }
    pattern.closed = true;
    return {
      what: `The same pages under ever new values of ${names.join(" and ")} are flooding`,
      remedy: names.map((name) => `--ignore-param ${quoted(name)}`).join(" "),
    };
  }

  function checkPath(name: string): Flood | undefined {
    const pattern = tally.count(`path ${name}`);
    if (!tally.floods(pattern, pattern.count)) return undefined;
    pattern.closed = true;
    return { what: "Session ids in the path are flooding", remedy: `--exclude ${quoted(`**;${name}=**`)}` };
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
    // These come in packs, and dropping one of a pack would stop nothing.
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

/** A calendar has a link to the next month for ever. An archive has dates too, but they end at the present. */
export function watchCalendars(tally: Tally): Watcher {
  const thisYear = new Date().getFullYear();
  return (_url, path, query) => {
    const inPath = DATE.exec(path);
    const inQuery = inPath || query === "" ? undefined : dateParam(query);
    const named = CALENDAR.test(path);
    if (!inPath && !inQuery && !named) return undefined;
    // A pattern that starts with a bare star would take in the whole site.
    const shape = path.replace(/%[\dA-F]{2}|\d+/g, (run, at) => (run[0] === "%" ? run : at === 1 ? `${run[0]}*` : "*"));
    const glob = inQuery ? `${shape}?*${inQuery.name}*` : !inPath && query !== "" ? `${shape}?*` : shape;
    const pattern = tally.count(`date ${glob}`);
    const year = inPath ? Number(inPath[1]) : (inQuery?.year ?? thisYear);
    // Plain numbers pass for dates now and then, but a calendar starts near the present.
    if (pattern.count === 1 && (year < 1990 || year > thisYear + 10)) pattern.closed = !named;
    if (named || year > thisYear + 2 || year < 1970) pattern.suspect++;
    if (pattern.suspect < 12 || !tally.floods(pattern, pattern.count)) return undefined;
    // Six digits in a row are far more often an id than a month.
    if (!named && /(?<!\d)\d{6}(?!\d)/.test(inPath?.[0] ?? inQuery?.text ?? "")) return undefined;
    pattern.closed = true;
    return { what: "A calendar without end is flooding", remedy: `--exclude ${quoted(glob)}` };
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

/** Facets: a few filter values, in far more combinations than there are values. */
export function watchFacets(tally: Tally): Watcher {
  return (_url, path, query) => {
    if (query === "") return undefined;
    const pairs = query.split("&", MAX_PARAMS).filter((pair) => !PAGING.test(nameOf(pair)));
    const terms = pairs.flatMap((pair) => pair.split(/,|%2C/, MAX_PARAMS));
    // Two values are a book and its chapter as often as two filters.
    if (terms.length < 3) return undefined;
    const joint = pairs.length > 1 ? "&" : query.includes(",") ? "," : "%2C";
    const folder = path.slice(0, path.lastIndexOf("/", path.length - 2) + 1);
    const pattern = tally.count(`facet ${joint} ${folder}`);
    sample(pattern.pages, hashOf(path));
    let counted = true;
    for (const term of terms) counted = sample(pattern.values, hashOf(term));
    if (!counted || pattern.count < 3 * pattern.values.size || !tally.floods(pattern, pattern.count)) return undefined;
    pattern.closed = true;
    const place = pattern.pages.size === 1 ? path : `${folder}*${path.endsWith("/") ? "/" : ""}`;
    return { what: "Combinations of filters are flooding", remedy: `--exclude ${quoted(`${place}?*${joint}*`)}` };
  };
}
