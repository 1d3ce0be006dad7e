import { stemOf } from "../url/page-urls.js";
import { Numbering } from "../util/numbering.js";
import { Tree } from "./tree.js";
import { singlesUnder, weightsOf } from "./weights.js";

const MIN_SIBLINGS = 12;
const MIN_GROUP_SIZE = 5;
const MIN_GROUP_SHARE = 0.02;
/** Groups that hold less than this share of the siblings are an accident of wording, such as "the-" and "how-". */
const MIN_GROUPED_SHARE = 1 / 3;

function commonLength(tree: Tree, items: readonly number[]): number {
  let common = tree.url(items[0]);
  for (const item of items) {
    const url = tree.url(item);
    let length = 0;
    while (length < common.length && url[length] === common[length]) length++;
    common = common.slice(0, length);
  }
  return common.length;
}

/** A URL up to the end of the first word of its name that lies past `from`, or "" if no other word follows. */
function prefixOf(url: string, from: number): string {
  const stem = stemOf(url);
  const start = Math.max(from, stem.lastIndexOf("/") + 2);
  const end = stem.slice(start).search(/[-_.]/);
  return end < 0 ? "" : stem.slice(0, start + end + 1);
}

/** The groups of siblings whose names start alike. The words that all of them share are passed over. */
function groupsOf(tree: Tree, siblings: readonly number[]): { prefix: string; members: number[] }[] {
  const from = commonLength(tree, siblings);
  const members: number[][] = [];
  const prefix = (group: number) => prefixOf(tree.url(members[group][0]), from);
  const prefixes = new Numbering(prefix);
  for (const item of siblings) {
    const text = prefixOf(tree.url(item), from);
    if (text === "") continue;
    const group = prefixes.add(text);
    members[group] ??= [];
    members[group].push(item);
  }
  const minSize = Math.max(MIN_GROUP_SIZE, MIN_GROUP_SHARE * siblings.length);
  const groups = members.flatMap((list, group) =>
    list.length < minSize ? [] : { prefix: prefix(group), members: list },
  );
  const grouped = groups.reduce((sum, group) => sum + group.members.length, 0);
  return grouped < MIN_GROUPED_SHARE * siblings.length ? [] : groups;
}

/** Adds an item such as `git-*` above single pages whose names start alike, in the parts that hold most of the site. */
export function groupByPrefix(tree: Tree, counted: Uint8Array, top: number, total: number): Tree {
  const weight = weightsOf(tree, counted, top);
  const parent = Array.from(tree.parent);
  const urls: string[] = [];
  for (const [item, singles] of singlesUnder(tree, weight).entries()) {
    if (singles < MIN_SIBLINGS || 2 * weight[item] < total) continue;
    const siblings: number[] = [];
    for (let child = tree.firstChild[item]; child >= 0; child = tree.nextSibling[child]) {
      if (weight[child] === 1) siblings.push(child);
    }
    for (const { prefix, members } of groupsOf(tree, siblings)) {
      for (const member of members) parent[member] = parent.length;
      parent.push(item);
      urls.push(`${prefix}*`);
    }
  }
  if (urls.length === 0) return tree;
  const size = tree.parent.length;
  const order = Int32Array.from([...urls.map((_, group) => size + group), ...tree.preorder()]);
  return new Tree(Int32Array.from(parent), (item) => (item < size ? tree.url(item) : urls[item - size]), order);
}
