import type { ReadSettings } from "../extract/types.js";

/** What a thread needs in order to make requests. Plain data, as it crosses threads. */
export interface HttpSettings {
  readonly read: ReadSettings;
  /** For one request, from its start to the last byte of its body. */
  readonly timeoutMs: number;
  /** After decompression. */
  readonly maxBodyBytes: number;
  readonly userAgent: string;
  /** Hostname to IP address, in place of DNS. */
  readonly resolve: Readonly<Record<string, string>>;
  readonly insecure: boolean;
  /** The address classifier: CIDR ranges that count as private, in place of the standard ones. */
  readonly privateRanges?: readonly string[];
  /** From HTTP_PROXY, HTTPS_PROXY and NO_PROXY. */
  readonly proxy: { readonly http?: string; readonly https?: string; readonly bypass?: string };
}

/** How the crawler behaves towards the hosts that it visits. */
export interface GuestSettings {
  /** Requests in flight per host. */
  readonly concurrency: number;
  /** Requests per second per host; Infinity for no limit. */
  readonly rateLimit: number;
  readonly retries: number;
  readonly robots: boolean;
  readonly allowPrivate: boolean;
  /** For in-scope hosts only, with names in lower case. */
  readonly headers: Readonly<Record<string, string>>;
  /** Hostname to `Authorization` value, from `user:password@` in a start URL. */
  readonly logins: Readonly<Record<string, string>>;
}
