import { closeSync, openSync, readFileSync } from "node:fs";
import { devNull } from "node:os";
import { isOutOfDescriptors } from "../../util/errors.js";

let limit: number | undefined;

/** The number of files that the process may open. Only Linux tells it cheaply, so elsewhere it is infinite. */
export function descriptorLimit(): number {
  try {
    limit ??= Number(/^Max open files +(\d+)/m.exec(readFileSync("/proc/self/limits", "latin1"))?.[1] ?? Infinity);
  } catch (error) {
    if (!isOutOfDescriptors(error)) limit = Infinity;
  }
  return limit ?? Infinity;
}

/**
 * POSIX hands out the lowest free descriptor, so every one below the result is in use. Unlike a counter of our own,
 * this covers all threads, other crawls and the program that uses the library. It is infinite if none is free.
 */
export function lowestFreeDescriptor(): number {
  try {
    const descriptor = openSync(devNull, "r");
    closeSync(descriptor);
    return descriptor;
  } catch (error) {
    return isOutOfDescriptors(error) ? Infinity : 0;
  }
}
