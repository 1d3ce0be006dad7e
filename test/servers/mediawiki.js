// Debian's MediaWiki with SQLite, as a small wiki on loopback. `node test/servers/mediawiki.js` serves it until Ctrl-C.
import { appendFileSync, existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { phpHost, serveUntilStopped } from "./php.js";

const SOURCE = "/usr/share/mediawiki";
export const hasMediaWiki = [`${SOURCE}/index.php`, "/usr/bin/php"].every(existsSync);

/** No page but Special:AllPages and the like links to "Samovar". "Oolong" is a red link. */
const ARTICLES = {
  "Main Page": "Welcome to the wiki of our tea club. Begin with [[Green tea]], [[Black tea]] or [[Brewing]].",
  "Green tea":
    "Green tea is steamed or fired soon after picking.\n== Kinds ==\n[[Sencha]] is the most common, and [[Oolong]] is a relative.\n== Water ==\nSee [[Brewing#Heat]].\n[[Category:Teas]]",
  "Black tea":
    "Black tea is fully oxidized, unlike [[green tea]].\n== Regions ==\nAssam and Yunnan.\n[[Category:Teas]]",
  Sencha: "Sencha is rolled into needles, and tastes of grass. It is a [[green tea]].\n[[Category:Teas]]",
  Brewing: "Warm the pot first.\n== Heat ==\nBoil the [[kettle]], and let it cool for delicate leaves.",
  Kettle: "A kettle of cast iron keeps its heat for a long time.\n[[Category:Tools]]",
  Samovar: "A samovar keeps water hot all day, with a small pot on top.",
  Teakettle: "#REDIRECT [[Kettle]]",
  "Category:Teas": "The kinds of tea that we drink.",
  "Talk:Green tea": "Should matcha have an article of its own?",
};

const SETTINGS = `
$wgPingback = $wgUseInstantCommons = $wgEnableEmail = false;
$wgCacheDirectory = __DIR__ . '/cache';`;

/** This counts the requests. PHP's server then handles each as it would without a router. */
const ROUTER = `<?php file_put_contents(__DIR__ . '/requests', '.', FILE_APPEND); return false;`;

/** Resolves to the wiki's `origin`, to `articles()`, the URLs of the pages in its database, and to `requests()`, a count. */
export async function startMediaWiki(onEnd, moreArticles = {}) {
  const { home, origin, runPhp, listen } = await phpHost(onEnd, (home) => ({
    MW_CONFIG_FILE: join(home, "LocalSettings.php"),
  }));
  const maintain = (script, ...args) => runPhp(`${SOURCE}/maintenance/${script}.php`, ...args);
  const flags = { dbtype: "sqlite", dbpath: home, confpath: home, server: origin, pass: "a long pass phrase" };
  const install = Object.entries(flags).map(([name, value]) => `--${name}=${value}`);
  await maintain("install", ...install, "--scriptpath=", "Tea Wiki", "Ann");
  appendFileSync(join(home, "LocalSettings.php"), SETTINGS);
  // Every page gets two revisions, so that it has a history and a difference.
  for (const ending of ["\n\nThis is a draft.", ""]) {
    const files = Object.entries({ ...ARTICLES, ...moreArticles }).map(([title, text]) => {
      writeFileSync(join(home, `${title}.txt`), text + ending);
      return join(home, `${title}.txt`);
    });
    await maintain("importTextFiles", "--overwrite", "--rc", "--user=Ann", ...files);
  }
  await maintain("runJobs");
  writeFileSync(join(home, "router.php"), ROUTER);
  await listen("-t", SOURCE, join(home, "router.php"));
  async function articles() {
    const sql = "SELECT page_namespace, page_title FROM page";
    const code = `echo json_encode((new PDO('sqlite:${home}/my_wiki.sqlite'))->query('${sql}')->fetchAll(PDO::FETCH_NUM));`;
    const prefixes = { 0: "", 1: "Talk:", 14: "Category:" };
    const rows = JSON.parse((await runPhp("-r", code)).stdout);
    return rows.map(([namespace, title]) => `${origin}/index.php/${prefixes[namespace]}${title}`);
  }
  return { origin, articles, requests: () => readFileSync(join(home, "requests")).length };
}

if (process.argv[1] === import.meta.filename) await serveUntilStopped(startMediaWiki);
