/** "Trie" in ASCII. */
export const APPLICATION_ID = 0x54726965;
export const FORMAT_VERSION = 1;

/** docs/file-format.md describes every column. */
export const SCHEMA = `
PRAGMA page_size = 8192;
BEGIN;
PRAGMA application_id = ${APPLICATION_ID};
PRAGMA user_version = ${FORMAT_VERSION};

CREATE TABLE meta (key TEXT PRIMARY KEY, value TEXT NOT NULL) WITHOUT ROWID;
CREATE TABLE urls (id INTEGER PRIMARY KEY, url TEXT NOT NULL);
CREATE TABLE outcomes (
  id INTEGER PRIMARY KEY, state TEXT NOT NULL, reason TEXT, status INTEGER, type TEXT, links TEXT NOT NULL,
  title TEXT, canonical TEXT, noindex INTEGER, etag TEXT, last_modified TEXT, detail TEXT
);
CREATE TABLE listed (place INTEGER PRIMARY KEY, id INTEGER NOT NULL);
CREATE TABLE tree (
  place INTEGER PRIMARY KEY, id INTEGER NOT NULL, parent INTEGER, depth INTEGER NOT NULL, refusal TEXT,
  flags INTEGER NOT NULL
);

CREATE VIEW nodes AS
  SELECT t.place, t.id, u.url, p.url AS parent, t.depth,
    CASE WHEN t.refusal IS NOT NULL THEN 'skipped' WHEN t.flags & 8 THEN 'broken' ELSE o.state END AS state,
    CASE WHEN t.refusal IS NOT NULL THEN t.refusal WHEN t.flags & 8 THEN 'redirect-loop' ELSE o.reason END AS reason,
    o.status, o.type, o.title, t.flags & 2 != 0 AS orphan, t.flags & 4 != 0 AS external
  FROM tree t JOIN urls u ON u.id = t.id LEFT JOIN urls p ON p.id = t.parent
  LEFT JOIN outcomes o ON o.id = t.id AND t.refusal IS NULL;
CREATE VIEW links AS
  SELECT t.id AS source_id, abs(l.value) AS target_id, s.url AS source, u.url AS target, l.key AS position
  FROM tree t JOIN outcomes o ON o.id = t.id JOIN urls s ON s.id = t.id, json_each(o.links) l
  JOIN urls u ON u.id = abs(l.value)
  WHERE t.refusal IS NULL;
COMMIT;
`;
