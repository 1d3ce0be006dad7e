import { expect, test } from "vitest";
import { hasForgeryToken, namesChange } from "../../dist/url/action-urls.js";

const list = (text) => text.trim().split(/\s+/);
const acts = (path) => hasForgeryToken(`http://h${path}`) || namesChange(`http://h${path}`);
const HEX = "9f86d081884c7d659a2feaa0c55ad015";
const DRUPAL = "token=Zk3x_9qL0aBcDeFgHiJkLmNoPqRsTuVwXyZ-1234567";

test.each(
  Object.entries({
    WordPress: `/wp-admin/post.php?post=41&action=trash /wp-admin/plugins.php?action=activate&plugin=a/a.php
      /wp-admin/comment.php?c=1&action=approvecomment&_wpnonce=5be1c09a77 /cart/?remove_item=${HEX} /?add-to-cart=12
      /wp-admin/users.php?action=delete&user=2 /x?_ajax_nonce=1 /export.csv?_wpnonce=1 /wp-admin/?welcome=0`,
    "Django and Rails": `/admin/auth/user/3/delete/ /posts/my-slug/delete/ /orders/41/cancel /x?csrfmiddlewaretoken=1 /account/delete
      /x?authenticity_token=1 /posts/destroy/41 /users/ann/remove /docs/41/delete /orders/2024/delete /orders/41/delete.json`,
    Drupal: `/node/1/delete /?q=node/1/delete /comment/7/approve /admin/reports/status/run-cron?${DRUPAL}`,
    MediaWiki: `/w/index.php?title=A&action=rollback&from=B /w/index.php?title=A&action=delete /w/index.php?title=A&action=watch
      /w/index.php?title=A&token=${HEX}%2B%5C`,
    Moodle: "/course/mod.php?sesskey=a1&hide=4 /course/delete.php?id=3 /course/mod.php?delete=4",
    phpBB:
      "/posting.php?mode=delete&p=3 /viewtopic.php?t=1&watch=topic&hash=1a2b3c4d /index.php?hash=1a2b3c4d&mark=forums",
    Magento: `/checkout/cart/delete/id/41/ /admin/cms/page/massDelete/key/${HEX}/ /wishlist/index/add/product/1/form_key/a1B2c3D4e5F6g7H8/
      /admin/sales/order/cancel/order_id/3/key/${HEX}/ /admin/cache/flushAll/key/${HEX}/`,
    Jira: "/secure/DeleteIssue!default.jspa?id=1 /secure/AssignIssue.jspa?atl_token=A-1 /issues/AB-12/delete",
    "PrestaShop, OpenCart and Joomla": `/index.php?controller=AdminProducts&id_product=3&deleteproduct&token=${HEX} /p/3/status?_token=a
      /index.php?route=catalog/product/delete&user_token=${HEX} /index.php?task=articles.unpublish /index.php?${HEX}=1`,
    GitLab: "/g/p/-/jobs/12/retry /g/p/-/project_members/leave?id=1 /-/sent_notifications/9f86d081884c/unsubscribe",
    others: `/delete-account /account/delete_my_account /deleteUser.do /delete_widget.php?id=3 /cart/clear /api/delete?id=3 /orders/41/%64elete
      /Orders/Delete/5 /orders/41/delete;jsessionid=1 /konto/löschen /index.php?action=delete;id=1 /newsletter/unsubscribe?u=1
      /unsubscribe?email=a@b.test /delete.php?file=a.txt /widgets/blue/delete/confirm /cancel-subscription /delete?order=41
      /Bookings/Cancel/5 /users/ann/ban /posts/delete/my-slug /files/delete/a.txt /orders/41/remove_coupon`,
  }).flatMap(([application, paths]) => list(paths).map((path) => [application, path])),
)("%s: %s is an action", (_, path) => expect(acts(path)).toBe(true));

test.each(
  list(`/ /orders/41 /orders/41/edit /blog/how-to-delete-your-account /how-to-delete-your-account /docs/api/delete /wiki/Delete_key
  /w/index.php?title=Delete /w/index.php?title=A&action=history /search?q=delete /?q=delete /?s=delete+account /tag/delete/ /blog/delete
  /help/delete-account /2024/05/delete-account/ /2024/archive /archive/2024 /blog/archive/2 /archive /password/reset /trash
  /edit.php?post_status=trash /edit-comments.php?comment_status=spam /edit.php?deleted=1 /?delete=0 /img/delete.png /i/41/delete.svg
  /files/report.pdf?${DRUPAL} /download/3?${DRUPAL} /f?X-Amz-Signature=${HEX} /items?page_token=${HEX} /items?token=${HEX}
  /index.php?controller=AdminProducts&token=${HEX} /login?next=/orders/41/delete /questions/123/how-do-i-delete-a-branch
  /products/41/bike-lock /products/nail-polish-remover /watch/12 /tag/delete/page/2 /noticias/41/copa-del-rey /admin/structure/block /announce?announce=1
  /docs/3/sql/delete.html /wiki/Cryptographic_nonce /docs/csrf /deleted-items /%E0%A4%A /docs/v2/users/delete /api/delete /blog/2024/remove-user`),
)("%s is a page", (path) => expect(acts(path)).toBe(false));
