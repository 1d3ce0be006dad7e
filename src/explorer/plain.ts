// The explorer of an audit is sent to people who never run the command, so it names no flag.

import type { Gap } from "../model/coverage.js";
import { gapSentence } from "../model/gap-messages.js";
import { displayUrl } from "../url/display.js";
import { count } from "../util/text.js";

const FLAG = /(?:^|[ (`])(?:--[a-z]|-[a-zA-Z]\b)/;

/** Leaves out each remark in brackets that names a flag, and then each such sentence. A user's rule may have them too. */
export function withoutFlags(text: string): string {
  const sentences = text.replace(/ \([^()]*\)/g, (remark) => (FLAG.test(remark) ? "" : remark)).split(/(?<=\.) /);
  return sentences.filter((sentence) => !FLAG.test(sentence)).join(" ");
}

export function plainGapSentence(gap: Gap): string {
  const left = `${count(gap.count, "URL was", "URLs were")} left out, such as ${displayUrl(gap.url)}`;
  const own: Partial<Record<Gap["reason"], string>> = {
    limit: `The audit was limited to a number of pages, so ${left}`,
    depth: `The audit was limited to a number of clicks from the start, so ${left}`,
    unfinished: "The audit was stopped before it had read every page.",
  };
  const sentence = own[gap.reason] ?? (withoutFlags(gapSentence(gap)) || left);
  return sentence[0].toUpperCase() + sentence.slice(1);
}
