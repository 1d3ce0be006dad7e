import type { PageRecord } from "../core/records.js";
import type { Transport } from "../core/visitor.js";
import { asyncParsers } from "../extract/parsers/index.js";
import type { ExtractSettings, OpenAsyncParser } from "../extract/types.js";

/**
 * Runs the asynchronous parsers on the bodies that the pipeline has left for them. This goes outside the threads and
 * the middleware, so their limits hold for the whole process, and their time is not taken for that of a slow server.
 */
export function withAsyncParsers(
  transport: Transport,
  settings: ExtractSettings,
  redact = (_url: string, record: PageRecord) => record,
): Transport {
  const parsers = asyncParsers(settings);
  if (parsers.length === 0) return transport;
  const opened: Promise<OpenAsyncParser>[] = [];
  return {
    async visit(url, signal, request) {
      const { deferred, ...result } = await transport.visit(url, signal, request);
      const { record, response } = result;
      if (!deferred || !response) return result;
      signal.throwIfAborted();
      opened[deferred.parser] ??= parsers[deferred.parser].open();
      const withoutBody = { ...response, body: undefined };
      const resource = { url, type: record.type, response: deferred.isWhole ? response : withoutBody };
      const facts = await (await opened[deferred.parser]).parse(resource, record.facts);
      return {
        ...result,
        record: redact(url, { ...record, facts: { ...record.facts, ...facts } }),
        response: deferred.returnsBody ? response : withoutBody,
      };
    },
    async close() {
      await Promise.all([transport.close(), ...opened.map(async (parser) => (await parser)?.close())]);
    },
  };
}
