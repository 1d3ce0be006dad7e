import { CHANGE_KINDS } from "../model/changes.js";
import {
  type CommandName,
  type OptionName,
  type OptionSpec,
  type Section,
  WORKER_CONCURRENCY,
} from "../options/table.js";
import type { Call } from "./call.js";

export interface Subcommand {
  readonly description: string;
  readonly arguments: readonly (readonly [usage: string, help: string])[];
  /** An unknown option counts as an argument. */
  readonly takesAnyText?: true;
  /** Help texts that replace those of the option table for this subcommand. Null hides an option that has no effect. */
  readonly help?: Readonly<Partial<Record<OptionName, string | null>>>;
  readonly headings?: Readonly<Partial<Record<Section, string>>>;
  /** If present, its help explains only these options of crawling, and leaves the others to the help of `crawl`. */
  readonly explains?: readonly OptionName[];
  /** The text at the end of its help. */
  readonly examples: string;
  /** Loads the implementation on demand, so that help and usage errors are fast. It resolves to the exit code. */
  load(): Promise<(call: Call) => Promise<number>>;
}

export const HEADINGS: Readonly<Record<Section, string>> = {
  output: "Output",
  content: "Content",
  findings: "Findings",
  scope: "What to crawl",
  file: "The crawl file",
  requests: "Requests",
  render: "JavaScript",
  cluster: "Many machines",
  general: "General",
  search: "Search",
};

/** Returns an option's help, with its default if that is a finite number or a single word. */
export function helpOf({ help, default: value }: OptionSpec): string {
  const shown = Number.isFinite(value) || (typeof value === "string" && !value.includes(" "));
  return shown ? `${help} (default: ${value})` : help;
}

export const SUBCOMMANDS: Readonly<Record<CommandName, Subcommand>> = {
  crawl: {
    description: "Map a website: fetch every page of a hostname once, and print the link tree.",
    arguments: [["[url...]", "a start URL (the scheme is optional) or a folder"]],
    examples: `
Examples:
  sitetrie example.com                                 print the link tree
  sitetrie example.com --db site.db -o site.jsonl      store the crawl, and write the complete graph
  sitetrie example.com/docs/ --scope path --depth 2    one folder, two clicks deep
  sitetrie example.com --exclude '/search?*' -f list   the visited URLs, without search pages
  sitetrie example.com -f markdown -o docs/            each page as Markdown, without the menus

Exit codes: 0 done, 2 wrong usage or a bad file, 3 could not start or finish, 130 interrupted.`,
    load: async () => (await import("./crawl.js")).crawlCommand,
  },
  check: {
    description: "Find the broken links and #fragments of a site, a folder or Markdown, with page, line and column.",
    arguments: [
      ["[url...]", "a start URL (the scheme is optional), a folder or a Markdown file; by default, this repository"],
    ],
    explains: [
      "baseUrl",
      "host",
      "markdown",
      "generator",
      "noDescend",
      "assets",
      "external",
      "externalFragments",
      "cache",
      "maxAge",
      "hostHeader",
      "db",
    ],
    help: {
      format: "text (default), jsonl, junit, sarif, github, markdown, csv or html",
      allowPartial: "exit 0 when an incomplete check finds nothing, and accept a refresh that loses most pages",
      failOn: `exit 1 only for these problems: broken, fragment, blocked, moved, suspect or none (default: broken,fragment)`,
      output: "write to a file, whose extension selects the format",
      title: "the title of the html page",
      assets: "on by default: images, scripts, media and the URLs in CSS are checked",
    },
    examples: `
Examples:
  sitetrie check                                             this repository, as its site generator will publish it
  sitetrie check ./dist                                      a built site; no server is needed
  sitetrie check README.md docs/                             some of its Markdown
  sitetrie check ./dist --source .                           report each finding at the line that wrote it
  sitetrie check ./dist --source . --fix --dry-run           print the fixes; without --dry-run, make them
  sitetrie check ./dist --cache .sitetrie-cache              external links too; good ones are kept for 7 days
  sitetrie check ./dist --base-url https://example.com/docs/ --external
  sitetrie check localhost:1313 --base-url https://example.com/docs/
  sitetrie check example.com --ignore '/api/**' -o links.sarif
  sitetrie check ./dist -o known.jsonl                       then --baseline known.jsonl fails on new findings only

Exit codes: 0 clean, 1 findings, 2 wrong usage or a bad file, 3 could not start or is incomplete, 130 interrupted.`,
    load: async () => (await import("./check.js")).reportCommand("check"),
  },
  audit: {
    description: "Find what is wrong with a site's pages: titles, canonicals, duplicates, hreflang, sitemaps and more.",
    arguments: [["[url...]", "a start URL (the scheme is optional), a folder, or a crawl file made with --facts"]],
    explains: ["baseUrl", "assets", "externalFragments", "sitemap", "db"],
    help: {
      format: "text (default), jsonl, junit, sarif, github, markdown, csv or html",
      failOn: "exit 1 for these rules, or from this severity up: error (default), warning, notice or none",
      allowPartial: "exit 0 when an incomplete audit finds nothing, and accept a refresh that loses most pages",
      ignore: "do not report findings whose page or target matches",
      output: "write to a file, whose extension selects the format",
      title: "the title of the html page",
      assets: "on by default: images, scripts, media and the URLs in CSS are checked",
      sitemap: "on by default: the pages that sitemaps list are visited too",
    },
    examples: `
Examples:
  sitetrie audit example.com --db site.db                    the count of each rule, and its worst findings
  sitetrie audit site.db -o audit.html                       every finding, without using the network
  sitetrie audit ./dist --fail-on warning --skip-rule missing-description

Exit codes: 0 no errors, 1 errors, 2 wrong usage or a bad file, 3 could not start or is incomplete, 130 interrupted.`,
    load: async () => (await import("./check.js")).reportCommand("audit"),
  },
  read: {
    description: "Print one page, PDF or text file as Markdown, without the menus. A #fragment selects its section.",
    arguments: [["<url>", "a URL (the scheme is optional) or a file"]],
    help: {
      contentSelector: "the elements that hold the content (default: found from the page)",
      render: "run the page's scripts in Chrome or Chromium first",
      header: "send this header to the URL's host",
    },
    examples: `
Examples:
  sitetrie read https://example.com/guide
  sitetrie read https://example.com/guide#install    one section, with its subsections
  sitetrie read manual.pdf#page=12
  sitetrie read https://example.com/app --render -H "Cookie: session=…"

Exit codes: 0 done, 2 wrong usage or no such file or section, 3 could not be read, 130 interrupted.`,
    load: async () => (await import("./read.js")).readCommand,
  },
  export: {
    description: "Write a stored crawl in any format, without using the network.",
    arguments: [["<file>", "a crawl file created with --db"]],
    help: { include: "write only URLs that match", exclude: "leave out URLs that match", verbose: null },
    headings: { scope: "What to write" },
    examples: `
Examples:
  sitetrie export site.db --format list
  sitetrie export site.db -o site.dot --title "Our site"
  sitetrie export site.db -f markdown -o docs/ a file for each page, if the crawl had --content
  sitetrie export check.db --format junit      the findings of a check or an audit`,
    load: async () => (await import("./export.js")).exportCommand,
  },
  path: {
    description: "Show the fewest clicks that lead to a URL, and the pages that link to it.",
    arguments: [
      ["<file>", "a crawl file created with --db"],
      ["<url>", "a URL in the crawl, or a path on the start URL's host"],
    ],
    examples: `
Example:
  sitetrie path site.db /docs/install.html`,
    load: async () => (await import("./path.js")).pathCommand,
  },
  search: {
    description: "Search the pages of a crawl that was made with --content, best match first.",
    arguments: [
      ["<file>", "a crawl file created with --db and --content"],
      ["<text...>", 'a question, words or a name; only a "quoted phrase" is required'],
    ],
    takesAnyText: true,
    help: { format: "text (default) or jsonl" },
    examples: `
Examples:
  sitetrie search site.db "How do I rotate an API key?"
  sitetrie search site.db '"rate limit"' -f jsonl --limit 50
  sitetrie search site.db -- --quiet             after --, an option's name is text too`,
    load: async () => (await import("./search.js")).searchCommand,
  },
  mcp: {
    description: "Serve crawls to an MCP client on stdio, with the tools search, read and outline.",
    arguments: [["<file...>", "a crawl file created with --db and --content"]],
    examples: `
Examples:
  sitetrie docs.example.com --content --db docs.db
  sitetrie mcp docs.db other.db    the command to put in the client's configuration`,
    load: async () => (await import("./mcp.js")).mcpCommand,
  },
  diff: {
    description: "Compare two crawls: pages added, removed, broken, deindexed, fixed, redirected, moved and changed.",
    arguments: [
      ["<old>", "a crawl file created with --db"],
      ["<new>", "a later crawl file, or a crawl of the same site on another host"],
    ],
    help: {
      format: "text (default), jsonl or markdown",
      output: "write to a file, whose extension selects the format",
      findings: "of two audits, print only the new, fixed and remaining findings",
      failOn: `exit 1 only for these changes: ${CHANGE_KINDS.join(", ")} or none`,
    },
    examples: `
Examples:
  sitetrie diff last-week.db site.db
  sitetrie diff production.db staging.db --fail-on broken,removed -o changes.md
  sitetrie diff last-audit.db audit.db --findings -f jsonl

Exit codes: 0 no differences or only changed pages, 1 other differences, 2 wrong usage or a bad file.`,
    load: async () => (await import("./diff.js")).diffCommand,
  },
  redirects: {
    description: "Test a migration: each old URL must redirect once, permanently, to its expected URL.",
    arguments: [["<map>", 'a CSV file or a list of old URLs, each with its expected URL or path ("-" for stdin)']],
    explains: ["baseUrl", "ignoreParam", "header", "resolve"],
    help: {
      format: "text (default), jsonl, csv or junit",
      output: "write to a file, whose extension selects the format",
      baseUrl: "the origin of the paths in the map (default: an expected path may be on any host)",
      ignoreParam: "ignore a query parameter when the final URL is compared",
      header: "send this header to the hosts of the old URLs",
    },
    examples: `
Examples:
  sitetrie redirects map.csv                                 columns such as old,new or from,to
  sitetrie redirects paths.csv --base-url https://example.com
  sitetrie redirects map.csv --resolve example.com=10.0.0.7  try the new server before DNS points to it
  sitetrie redirects map.csv -o results.csv

Results: ok, temporary, chain, wrong-target, not-redirected, broken, loop.
Exit codes: 0 all are ok, 1 some are not, 2 wrong usage or a bad file, 130 interrupted.`,
    load: async () => (await import("./redirects.js")).redirectsCommand,
  },
  worker: {
    description: "Fetch pages for the crawls that are started with the same --cluster, until Ctrl-C.",
    arguments: [],
    help: { concurrency: `requests in flight on this worker, over all hosts (default: ${WORKER_CONCURRENCY})` },
    examples: `
Example:
  sitetrie worker --cluster redis://10.0.0.5:6379                      on each machine
  sitetrie example.com --cluster redis://10.0.0.5:6379 --db site.db    on one machine`,
    load: async () => (await import("./worker.js")).workerCommand,
  },
};

/** The help of the program as a whole. It fits a terminal of 80 by 24 characters. */
export const OVERVIEW = `Usage: sitetrie [command] [options] <url|folder|file>

Map a website, check its links, audit its pages and read its content.

Commands:
  crawl <url|folder>     fetch every page once, and print the tree (the default)
  check <url|folder|md>  find broken links and #fragments, and fix them
  audit <url|folder|db>  find bad titles, canonicals, duplicates and more
  read <url|file>        print a page, a PDF or a #section as Markdown
  export <db>            write a stored crawl as a list, a picture, HTML...
  search <db> <text>     find the pages that answer a question
  mcp <db...>            serve stored content to a coding agent
  path <db> <url>        show the clicks that lead to a URL
  diff <old> <new>       show what changed between two crawls
  redirects <map>        test that old URLs redirect to their expected URLs
  worker                 fetch pages for crawls that run on many machines

Examples:
  sitetrie example.com --db site.db      store the crawl; run again to resume
  sitetrie export site.db -o site.html   an explorer that opens offline
  sitetrie check ./dist                  check a built site, without a server

"sitetrie COMMAND --help" lists its options, and --version prints the version.
`;
