import { expect, onTestFinished, test } from "vitest";
import { needs } from "../support/needs.js";
import { records } from "../support/site.js";
import { hasDokuWiki, startDokuWiki } from "./dokuwiki.js";

needs(hasDokuWiki, "install Debian's dokuwiki and php-cli.")("DokuWiki", () => {
  test("is left as it was, and without a lock, by an anonymous crawl and by an administrator's", async () => {
    const { origin, cookie, dump } = await startDokuWiki(onTestFinished);
    const before = dump();
    const read = async (options) =>
      (await records(origin, { exclude: "*do=media*", ...options }))
        .filter(({ state }) => state === "ok")
        .map(({ url }) => url.slice(origin.length));
    expect(await read()).toContain("/doku.php?id=delete");
    expect(await read({ header: { cookie } })).toEqual(
      expect.arrayContaining(["/doku.php?id=delete", "/doku.php?id=start&do=admin&page=usermanager"]),
    );
    // Showing a page releases the session's lock on it, so these crawls request nothing after the editor.
    const editorOnly = { include: "*do=edit*", depth: 1 };
    await read(editorOnly);
    expect(dump()).toEqual(before);
    // The links are live, so the comparison can fail.
    await read({ ...editorOnly, followActions: true });
    expect(dump()).not.toEqual(before);
  }, 300_000);
});
