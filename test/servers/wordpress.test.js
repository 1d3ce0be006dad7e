import { expect, onTestFinished, test } from "vitest";
import { audited } from "../support/audit.js";
import { checked } from "../support/check.js";
import { needs } from "../support/needs.js";
import { hasWordPress, startWordPress } from "./wordpress.js";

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
      "hreflang-no-return /post-9/",
      "link-to-redirect /post-4/",
      "missing-alt /post-2/",
      "noindex-in-sitemap /post-8/",
    ]);
  }, 300_000);
});
