/** Says how to go on after a crawl has stopped. `saved` is the copy that a crawl without `db` may have left. */
export function resumeHintFor(db: string | undefined, saved: string | undefined): string {
  if (db) return `Run the same command to resume from ${db}.`;
  if (!saved) return "Use --db FILE to make a crawl resumable.";
  return `The crawl so far was saved. To resume it, add --db ${saved} to the same command. To print it: sitetrie export ${saved}`;
}
