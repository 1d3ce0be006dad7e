// Debian's DokuWiki, as a small wiki on loopback that anyone may edit. `node test/servers/dokuwiki.js` serves it until Ctrl-C.
import { cpSync, existsSync, mkdirSync, readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { phpHost, serveUntilStopped } from "./php.js";

const SOURCE = "/usr/share/dokuwiki";
export const hasDokuWiki = [`${SOURCE}/doku.php`, "/usr/bin/php"].every(existsSync);

const FILES = {
  "inc/preload.php": "<?php",
  "conf/local.php": `<?php $conf = ['useacl' => 1, 'superuser' => '@admin', 'updatecheck' => 0, 'dnslookups' => 0,
    'subscribers' => 1, 'savedir' => './data'] + $conf;`,
  "conf/acl.auth.php": "* @ALL 8\n",
  // The hash is the MD5 of "password".
  "conf/users.auth.php": ["ann", "bob"]
    .map((name) => `${name}:5f4dcc3b5aa765d61d8327deb882cf99:${name}:${name}@tea.test:admin,user\n`)
    .join(""),
  "data/pages/start.txt": "====== Tea ======\n[[teas:green]], [[delete]] and [[missing]] {{wiki:dokuwiki-128.png}}",
  "data/pages/teas/green.txt": "====== Green tea ======\nIt is steamed.",
  "data/pages/delete.txt": "====== Delete ======\nTo delete a page, empty it.",
};

/** Resolves to the wiki's `origin`, to an administrator's `cookie`, and to `dump()`, the files that hold its data. */
export async function startDokuWiki(onEnd) {
  const { root, origin, run, listen } = await phpHost(onEnd);
  await run("cp", "-rL", `${SOURCE}/.`, root);
  await run("cp", "-rL", "/var/lib/dokuwiki/data", root);
  cpSync("/etc/dokuwiki", join(root, "conf"), { recursive: true, filter: (path) => !/\.auth\.php$/.test(path) });
  for (const [name, text] of Object.entries(FILES)) {
    mkdirSync(dirname(join(root, name)), { recursive: true });
    writeFileSync(join(root, name), text);
  }
  await listen();
  const { headers } = await fetch(`${origin}/doku.php?u=ann&p=password`);
  const cookie = headers.getSetCookie().map((line) => line.split(";")[0]);
  const dump = () =>
    ["conf", "data/pages", "data/media", "data/locks", "data/meta"].flatMap((folder) =>
      readdirSync(join(root, folder), { recursive: true })
        .map((name) => join(root, folder, name))
        // The wiki writes these whenever it shows a page.
        .filter((path) => statSync(path).isFile() && !/\.(?:meta|changes|indexed)$|_htcookiesalt/.test(path))
        .map((path) => `${path.slice(root.length)} ${readFileSync(path, "latin1")}`),
    );
  return { origin, cookie: cookie.join("; "), dump };
}

if (process.argv[1] === import.meta.filename) await serveUntilStopped(startDokuWiki);
