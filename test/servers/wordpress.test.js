import { basename } from "node:path";
import { audit } from "sitetrie";
import { expect, onTestFinished, test } from "vitest";
import { audited } from "../support/audit.js";
import { checked } from "../support/check.js";
import { needs } from "../support/needs.js";
import { records } from "../support/site.js";
import { BUSY_BLOG, hasWordPress, PLAIN_PERMALINKS, startWordPress } from "./wordpress.js";

const PACKAGES = "wordpress, wordpress-theme-twentytwentythree, mariadb-server, php-cli, php-mysql and php-xml";

const PLANT_FAULTS = `$post = fn($n) => get_page_by_path("post-$n", OBJECT, 'post');
$edit = fn($n, $fields) => wp_update_post(['ID' => $post($n)->ID] + $fields);
$append = fn($n, $html) => $edit($n, ['post_content' => $post($n)->post_content . $html]);
$append(1, '<a href="/no-such-thing/">Gone</a>');
$append(2, '<img src="/wp-includes/images/blank.gif">');
$append(3, '<a href="/about/"></a>');
$append(4, '<a href="/about">About</a>');
$edit(5, ['post_title' => $post(6)->post_title]);
$edit(7, ['post_content' => $post(40)->post_content . '<p>Updated.</p>']);
update_post_meta($post(8)->ID, 'head', '<meta name="robots" content="noindex">');
update_post_meta($post(9)->ID, 'head', '<link rel="alternate" hreflang="de" href="/post-10/">');
wp_mkdir_p(WPMU_PLUGIN_DIR);
file_put_contents(WPMU_PLUGIN_DIR . '/head.php',
  '<?php add_action("wp_head", fn() => is_singular() && print get_post_meta(get_the_ID(), "head", true));');`;

/** Adds something for each kind of action link to act on, and prints the administrator's cookies. */
const PREPARE = `require_once 'wp-admin/includes/admin.php';
wp_insert_user(['user_login' => 'bob', 'user_pass' => 'password', 'user_email' => 'bob@tea.test', 'role' => 'editor']);
foreach (['0', '1', 'spam', 'trash'] as $state)
  wp_insert_comment(['comment_post_ID' => 1, 'comment_content' => "State $state", 'comment_approved' => $state]);
wp_trash_post(get_page_by_path('post-60', OBJECT, 'post')->ID);
foreach (['on', 'off'] as $name) file_put_contents(WP_PLUGIN_DIR . "/$name.php", "<?php // Plugin Name: $name");
activate_plugin('on.php');
mkdir(get_theme_root() . '/spare');
foreach (['style.css' => '/* Theme Name: Spare */', 'index.php' => ''] as $name => $text)
  file_put_contents(get_theme_root() . "/spare/$name", $text);
$token = WP_Session_Tokens::get_instance(1)->create($end = time() + 86400);
foreach ([AUTH_COOKIE => 'auth', LOGGED_IN_COOKIE => 'logged_in'] as $name => $scheme)
  echo $name, '=', urlencode(wp_generate_auth_cookie(1, $end, $scheme, $token)), '; ';`;

/** The rows that WordPress writes by itself when anyone opens its screens. */
const BOOKKEEPING = [
  /^INSERT INTO `wp_posts` .*'auto-draft'/,
  /'(_edit_lock|wp_dashboard_quick_press_last_post_id|_wp_suggested_p\w+)'/,
  /^INSERT INTO `wp_options` VALUES \(\d+,'((_site)?_transient_\w.*|cron|recently_\w+|widget_\w+|theme_mods_spare)'/,
];

/** The block editor creates this empty record the first time that it opens. */
const CREATE_STYLES = "WP_Theme_JSON_Resolver::get_user_global_styles_post_id();";

const LIST_POSTS = `echo json_encode(array_map('get_permalink', $wpdb->get_col(
  "SELECT ID FROM wp_posts WHERE post_status = 'publish' AND post_type IN ('post', 'page')")));`;

needs(hasWordPress, `install Debian's ${PACKAGES}.`)("WordPress", () => {
  test("passes a check and an audit, which then finds the planted faults and nothing else", async () => {
    const { origin, php } = await startWordPress(onTestFinished);
    expect((await checked(origin)).found).toEqual([]);
    const before = await audited(origin);
    expect(before.summary).toMatchObject({ verdict: "clean", severities: { error: 0 } });
    await php(PLANT_FAULTS);
    const { brief } = await audited(origin);
    expect(brief.filter((one) => !before.brief.includes(one)).sort()).toEqual([
      "broken-link /post-1/",
      "duplicate-content /post-40/",
      "duplicate-content /post-7/",
      "duplicate-title /post-5/",
      "duplicate-title /post-6/",
      "empty-link /post-3/",
      "hreflang-invalid /post-9/",
      "hreflang-no-return /post-9/",
      "hreflang-no-self /post-9/",
      "link-to-redirect /post-4/",
      "missing-alt /post-2/",
      "noindex-in-sitemap /post-8/",
    ]);
  }, 300_000);

  test("is audited to the end, with every post and page, although all of them are behind one path", async () => {
    const { origin, php } = await startWordPress(onTestFinished);
    await php(BUSY_BLOG + PLAIN_PERMALINKS);
    const posts = JSON.parse((await php(LIST_POSTS)).stdout);
    const site = await audit(origin);
    onTestFinished(() => site.close());
    const read = [...site.nodes()].filter(({ state, orphan }) => state === "ok" && !orphan).map(({ url }) => url);
    expect(posts.length).toBeGreaterThan(110);
    expect(posts.filter((url) => !read.includes(url))).toEqual([]);
    expect(site.audit().summary().gaps).toEqual([]);
    expect(site.audit().summary().rules["crawl-trap"]).toBeGreaterThan(0);
  }, 300_000);

  test("is left as it was by a crawl of /wp-admin/ with an administrator's cookie", async () => {
    const { origin, php, dump } = await startWordPress(onTestFinished);
    const { stdout: cookie } = await php(`wp_set_current_user(1); ${CREATE_STYLES} ${PREPARE}`);
    const rows = async () => (await dump()).filter((row) => !BOOKKEEPING.some((pattern) => pattern.test(row)));
    // WordPress disallows /wp-admin/ in robots.txt.
    const crawlAdmin = (options) => records(`${origin}/wp-admin/`, { header: { cookie }, robots: false, ...options });
    const before = await rows();
    const nodes = await crawlAdmin();
    expect(await rows()).toEqual(before);

    const skipped = nodes.filter(({ reason }) => reason === "action").map(({ url }) => new URL(url));
    expect(skipped.map(({ pathname, searchParams }) => `${basename(pathname)} ${searchParams.get("action")}`)).toEqual(
      expect.arrayContaining([
        ...["post.php trash", "post.php untrash", "post.php delete", "edit-tags.php delete", "users.php delete"],
        ...["comment.php approvecomment", "comment.php spamcomment", "comment.php deletecomment"],
        ...["plugins.php activate", "plugins.php deactivate", "themes.php activate"],
      ]),
    );
    // The links are live, so the comparison can fail.
    await crawlAdmin({ followActions: true, include: ["/wp-admin/edit.php", "*action=trash*"], depth: 2 });
    expect(await rows()).not.toEqual(before);
  }, 300_000);
});
