import { BlockList, isIP } from "node:net";
import { SitetrieError } from "../../core/errors.js";
import { withoutBrackets } from "../../core/origin.js";

/**
 * The loopback, private, link-local and carrier-grade NAT ranges. The unspecified addresses are included, because they
 * reach this machine.
 */
export const PRIVATE_RANGES: readonly string[] = [
  "0.0.0.0/8",
  "10.0.0.0/8",
  "100.64.0.0/10",
  "127.0.0.0/8",
  "169.254.0.0/16",
  "172.16.0.0/12",
  "192.168.0.0/16",
  "::/127",
  "fc00::/7",
  "fe80::/10",
  "fec0::/10",
];

/** Whether an IP address is private. An IPv4-mapped address such as `::ffff:10.0.0.1` is treated as IPv4. */
export type AddressClassifier = (address: string) => boolean;

/** `ranges` are CIDR ranges or single addresses. */
export function addressClassifier(ranges?: readonly string[]): AddressClassifier {
  const list = new BlockList();
  for (const range of ranges ?? PRIVATE_RANGES) {
    // The standard ranges are not validated, because the first IPv6 test compiles a pattern, which takes milliseconds.
    if (ranges && !parseRange(range)) {
      const cause = `${JSON.stringify(range)} is not a range of addresses.`;
      throw new SitetrieError("BAD_OPTION", `${cause} Write it as in 10.0.0.0/8 or fc00::/7.`);
    }
    const [address, bits = address.includes(":") ? "128" : "32"] = range.split("/");
    list.addSubnet(address, Number(bits), familyOf(address));
  }
  return (text) => {
    const address = withoutBrackets(text).split("%", 1)[0];
    return isIP(address) !== 0 && list.check(address, familyOf(address));
  };
}

export function parseRange(range: string): { address: string; bits: number } | undefined {
  const [, address = "", bits] = /^([^/]+)(?:\/(\d+))?$/.exec(range) ?? [];
  const version = isIP(address);
  const maxBits = version === 4 ? 32 : 128;
  return version === 0 || Number(bits) > maxBits ? undefined : { address, bits: Number(bits ?? maxBits) };
}

const familyOf = (address: string) => (address.includes(":") ? "ipv6" : "ipv4");
