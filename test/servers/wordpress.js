// Debian's WordPress with MariaDB, as a blog of 60 posts on loopback. `node test/servers/wordpress.js` serves it until Ctrl-C.
import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:net";
import { tmpdir, userInfo } from "node:os";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { promisify } from "node:util";

const SOURCE = "/usr/share/wordpress";
const MARIADB = "/usr/sbin/mariadbd";
export const hasWordPress = [`${SOURCE}/wp-content/themes/twentytwentythree`, MARIADB, "/usr/bin/php"].every(
  existsSync,
);

const config = (origin, socket) => `<?php
define('DB_NAME', 'test'); define('DB_USER', 'root'); define('DB_PASSWORD', ''); define('DB_HOST', 'localhost:${socket}');
define('WP_HOME', '${origin}'); define('WP_SITEURL', '${origin}');
define('WP_HTTP_BLOCK_EXTERNAL', true); define('DISABLE_WP_CRON', true);
$table_prefix = 'wp_';
if (!defined('ABSPATH')) define('ABSPATH', __DIR__ . '/');
require ABSPATH . 'wp-settings.php';`;

/** This takes the place of the rewrite rules of a web server. */
const ROUTER = `<?php
$path = __DIR__ . parse_url($_SERVER['REQUEST_URI'], PHP_URL_PATH);
if (is_file($path) || is_file("$path/index.php")) return false;
$_SERVER['SCRIPT_NAME'] = $_SERVER['PHP_SELF'] = '/index.php';
unset($_SERVER['PATH_INFO']);
require __DIR__ . '/index.php';`;

const INSTALL = `define('WP_INSTALLING', true);
function wp_mail() {}
require 'wp-load.php'; require 'wp-admin/includes/upgrade.php';
wp_install('Tea Notes', 'ann', 'ann@tea.test', true, '', 'password');
update_option('permalink_structure', '/%postname%/'); update_option('show_avatars', 0);`;

const WRITE_POSTS = `require_once 'wp-admin/includes/taxonomy.php';
mt_srand(1);
$words = preg_split('/\\W+/', strtolower(strip_tags(file_get_contents('readme.html'))), -1, PREG_SPLIT_NO_EMPTY);
$prose = fn($length) => ucfirst(implode(' ', array_map(fn() => $words[mt_rand(0, count($words) - 1)], range(1, $length))));
$categories = array_map('wp_create_category', ['Green tea', 'Black tea', 'Kettles']);
foreach (range(1, 60) as $n) wp_insert_post([
  'post_title' => $prose(3) . " $n", 'post_name' => "post-$n", 'post_status' => 'publish', 'post_author' => 1,
  'post_content' => "<p>{$prose(80)}.</p><p>{$prose(60)}.</p>", 'post_date' => date('Y-m-d', 1700000000 + $n * 400000),
  'post_category' => [$categories[$n % 3]], 'tags_input' => ['tag ' . $n % 5],
]);
foreach (['About', 'Contact'] as $title) wp_insert_post([
  'post_type' => 'page', 'post_title' => $title, 'post_status' => 'publish', 'post_author' => 1, 'post_content' => $prose(70),
]);
flush_rewrite_rules(false);`;

async function retry(attempt) {
  for (let left = 300; ; left--) {
    try {
      return await attempt();
    } catch (error) {
      if (left === 0) throw error;
      await setTimeout(100);
    }
  }
}

/**
 * Resolves to the blog's `origin`, to `php(code)`, which runs code inside WordPress, and to `dump()`, which gives the rows
 * of its database. `onEnd` gets the clean-up.
 */
export async function startWordPress(onEnd) {
  const home = mkdtempSync(join(tmpdir(), "sitetrie-wordpress-"));
  const [root, data, socket] = ["www", "data", "socket"].map((name) => join(home, name));
  const children = [];
  onEnd(() => {
    // PHP's server has workers, so the whole process group is stopped.
    for (const { pid } of children) process.kill(-pid, "SIGKILL");
    rmSync(home, { recursive: true, force: true, maxRetries: 5 });
  });
  const serve = (program, args, env) =>
    children.push(
      spawn(program, args, { cwd: root, detached: true, stdio: "ignore", env: { ...process.env, ...env } }),
    );
  const run = (program, ...args) => promisify(execFile)(program, args, { cwd: root, maxBuffer: 64 << 20 });

  const probe = createServer().listen(0, "127.0.0.1");
  await once(probe, "listening");
  const address = `127.0.0.1:${probe.address().port}`;
  await once(probe.close(), "close");
  const origin = `http://${address}`;
  await promisify(execFile)("cp", ["-rL", SOURCE, root]);
  writeFileSync(join(root, "wp-config.php"), config(origin, socket));
  writeFileSync(join(root, "router.php"), ROUTER);

  const database = ["--no-defaults", `--datadir=${data}`, `--user=${userInfo().username}`];
  await run("mariadb-install-db", ...database);
  serve(MARIADB, [...database, `--socket=${socket}`, "--skip-networking", "--skip-grant-tables"]);
  await retry(() => run("mariadb", "--no-defaults", `--socket=${socket}`, "-e", "SELECT 1"));
  const bare = (code) => run("php", "-r", `$_SERVER['HTTP_HOST'] = '${address}'; ${code}`);
  const php = (code) => bare(`require 'wp-load.php'; kses_remove_filters(); ${code}`);
  await bare(INSTALL);
  await php(WRITE_POSTS);
  serve("php", ["-d", "opcache.enable_cli=1", "-S", address, "router.php"], { PHP_CLI_SERVER_WORKERS: "2" });
  await retry(() => fetch(origin));
  const dump = async () => {
    const flags = ["--no-defaults", `--socket=${socket}`, "--skip-extended-insert", "--compact", "--no-create-info"];
    return (await run("mariadb-dump", ...flags, "test")).stdout.split("\n");
  };
  return { origin, php, dump };
}

if (process.argv[1] === import.meta.filename) {
  const { origin } = await startWordPress((cleanUp) => process.once("exit", cleanUp));
  for (const signal of ["SIGINT", "SIGTERM"]) process.once(signal, () => process.exit());
  console.log(origin);
}
