// Debian's WordPress with MariaDB, as a blog of 60 posts on loopback.
// `node test/servers/wordpress.js` serves it with `BUSY_BLOG` until Ctrl-C. With `plain`, its permalinks are `?p=N`.
import { existsSync, writeFileSync } from "node:fs";
import { userInfo } from "node:os";
import { join } from "node:path";
import { phpHost, retry, serveUntilStopped } from "./php.js";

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

/**
 * Adds what WordPress's theme test data has: nested categories and pages, many tags, threaded comments, a post in several
 * pages, one with a password, one without a title, and a page of widgets with archives, a calendar and a tag cloud.
 * One page has four lists, whose page numbers combine to tens of thousands of URLs.
 */
export const BUSY_BLOG = `require_once 'wp-admin/includes/taxonomy.php';
mt_srand(2);
$words = preg_split('/\\W+/', strtolower(strip_tags(file_get_contents('readme.html'))), -1, PREG_SPLIT_NO_EMPTY);
$prose = fn($length) => ucfirst(implode(' ', array_map(fn() => $words[mt_rand(0, count($words) - 1)], range(1, $length))));
$add = fn($fields) => wp_insert_post($fields + ['post_title' => $prose(4), 'post_content' => "<p>{$prose(120)}.</p>",
  'post_status' => 'publish', 'post_author' => 1]);
$categories = [];
foreach (range(0, 29) as $n) $categories[] = wp_create_category("Topic $n", $n % 3 ? $categories[$n - 1] : 0);
foreach (range(0, 39) as $n) {
  $id = $add(['post_date' => date('Y-m-d', 1260000000 + $n * 2500000), 'post_category' => array_slice($categories, $n % 30, $n ? 2 : 30),
    'tags_input' => array_map(fn($tag) => "label $tag", range($n, $n ? $n + 3 : 44))]);
  for ($count = $n == 1 ? 40 : $n % 6, $parent = 0; $count > 0; $count--) $parent = wp_insert_comment(['comment_post_ID' => $id,
    'comment_author' => $prose(1), 'comment_content' => $prose(20), 'comment_parent' => $count % 4 ? $parent : 0]);
}
stick_post($id);
$add(['post_content' => implode('<!--nextpage-->', array_map($prose, [90, 90, 90]))]);
$add(['post_password' => 'enter']);
$add(['post_title' => '']);
foreach (range(0, 8) as $n) $id = $add(['post_type' => 'page', 'post_parent' => $n % 3 ? $id : 0]);
$list = fn($id) => "<!-- wp:query {\\"queryId\\":$id,\\"query\\":{\\"perPage\\":8}} --><!-- wp:post-template -->
  <!-- wp:post-date /--><!-- /wp:post-template --><!-- wp:query-pagination --><!-- wp:query-pagination-numbers /-->
  <!-- /wp:query-pagination --><!-- /wp:query -->";
$add(['post_type' => 'page', 'post_title' => 'Lists', 'post_content' => implode(array_map($list, range(1, 4)))]);
$widgets = ['archives', 'calendar', 'categories', 'tag-cloud', 'latest-comments', 'latest-posts', 'search', 'loginout'];
$add(['post_type' => 'page', 'post_title' => 'Widgets', 'post_content' => implode(array_map(fn($name) => "<!-- wp:$name /-->", $widgets))]);`;

/** These are the permalinks that WordPress has where the server does not rewrite URLs. */
export const PLAIN_PERMALINKS = "$GLOBALS['wp_rewrite']->set_permalink_structure(''); flush_rewrite_rules(false);";

/**
 * Resolves to the blog's `origin`, to `php(code)`, which runs code inside WordPress, and to `dump()`, which gives the rows
 * of its database. `onEnd` gets the clean-up.
 */
export async function startWordPress(onEnd) {
  const { home, root, address, origin, serve, run, runPhp, listen } = await phpHost(onEnd);
  const [data, socket] = ["data", "socket"].map((name) => join(home, name));
  await run("cp", "-rLT", SOURCE, root);
  writeFileSync(join(root, "wp-config.php"), config(origin, socket));
  writeFileSync(join(root, "router.php"), ROUTER);

  const database = ["--no-defaults", `--datadir=${data}`, `--user=${userInfo().username}`];
  await run("mariadb-install-db", ...database);
  serve(MARIADB, ...database, `--socket=${socket}`, "--skip-networking", "--skip-grant-tables");
  await retry(() => run("mariadb", "--no-defaults", `--socket=${socket}`, "-e", "SELECT 1"));
  const bare = (code) => runPhp("-r", `$_SERVER['HTTP_HOST'] = '${address}'; ${code}`);
  const php = (code) => bare(`require 'wp-load.php'; kses_remove_filters(); ${code}`);
  await bare(INSTALL);
  await php(WRITE_POSTS);
  await listen("router.php");
  const dump = async () => {
    const flags = ["--no-defaults", `--socket=${socket}`, "--skip-extended-insert", "--compact", "--no-create-info"];
    return (await run("mariadb-dump", ...flags, "test")).stdout.split("\n");
  };
  return { origin, php, dump };
}

if (process.argv[1] === import.meta.filename) {
  await serveUntilStopped(async (onEnd) => {
    const blog = await startWordPress(onEnd);
    await blog.php(BUSY_BLOG + (process.argv[2] === "plain" ? PLAIN_PERMALINKS : ""));
    return blog;
  });
}
