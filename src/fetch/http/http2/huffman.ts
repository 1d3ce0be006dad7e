// The Huffman code of HPACK (RFC 7541, appendix B). It is canonical, so the length of each symbol's code defines it.

const END_OF_STRING = 256;
const MIN_BITS = 5;
const MAX_BITS = 30;
const MAX_ARGUMENTS = 4096;
/** The symbols that have a code of each length, in ascending order. All others have the length `COMMON_BITS`. */
const SYMBOLS: Readonly<Record<number, string>> = {
  5: "012aceiost",
  6: " %-./3456789=A_bdfghlmnpru",
  7: ":BCDEFGHIJKLMNOPQRSTUVWYjkqvwxyz",
  8: "&*,;XZ",
  10: '!"()?',
  11: "'+|",
  12: "#>",
  13: "\0$@[]~",
  14: "^}",
  15: "<`{",
  19: "\\\xc3\xd0",
  20: "\x80\x82\x83\xa2\xb8\xc2\xe0\xe2",
  21: "\x99\xa1\xa7\xac\xb0\xb1\xb3\xd1\xd8\xd9\xe3\xe5\xe6",
  22: "\x81\x84\x85\x86\x88\x92\x9a\x9c\xa0\xa3\xa4\xa9\xaa\xad\xb2\xb5\xb9\xba\xbb\xbd\xbe\xc4\xc6\xe4\xe8\xe9",
  23: "\x01\x87\x89\x8a\x8b\x8c\x8d\x8f\x93\x95\x96\x97\x98\x9b\x9d\x9e\xa5\xa6\xa8\xae\xaf\xb4\xb6\xb7\xbc\xbf\xc5\xe7\xef",
  24: "\t\x8e\x90\x91\x94\x9f\xab\xce\xd7\xe1\xec\xed",
  25: "\xc7\xcf\xea\xeb",
  26: "\xc0\xc1\xc8\xc9\xca\xcd\xd2\xd5\xda\xdb\xee\xf0\xf2\xf3\xff",
  27: "\xcb\xcc\xd3\xd4\xd6\xdd\xde\xdf\xf1\xf4\xf5\xf6\xf7\xf8\xfa\xfb\xfc\xfd\xfe",
  30: "\n\r\x16\u0100",
};
const COMMON_BITS = 28;

const lengths = new Uint8Array(END_OF_STRING + 1).fill(COMMON_BITS);
for (const [bits, symbols] of Object.entries(SYMBOLS)) for (const char of symbols) lengths[char.charCodeAt(0)] = +bits;
const ordered = Uint16Array.from(lengths.keys()).sort((a, b) => lengths[a] - lengths[b] || a - b);
/** For each length: where its codes end when padded to `MAX_BITS`, and what to add to a code to index `ordered`. */
const ends = new Int32Array(MAX_BITS + 1);
const offsets = new Int32Array(MAX_BITS + 1);
for (let bits = MIN_BITS, code = 0, index = 0; bits <= MAX_BITS; bits++, code *= 2) {
  offsets[bits] = index - code;
  for (; lengths[ordered[index]] === bits; index++) code++;
  ends[bits] = code << (MAX_BITS - bits);
}

/** Returns the decoded bytes as Latin-1, or undefined if they are invalid. */
export function decodeHuffman(bytes: Buffer, start: number, end: number): string | undefined {
  const symbols: number[] = [];
  let text = "";
  // The next `held` bits of the input are the highest of the `MAX_BITS` in `window`.
  let window = 0;
  for (let at = 8 * start, held = 0; ; ) {
    while (held < MAX_BITS && at < 8 * end) {
      const count = Math.min(8 - (at & 7), MAX_BITS - held);
      held += count;
      window |= (((bytes[at >> 3] << (at & 7)) & 0xff) >> (8 - count)) << (MAX_BITS - held);
      at += count;
    }
    let bits = MIN_BITS;
    while (window >= ends[bits]) bits++;
    // What is left is the padding of the last byte.
    if (bits > held) return held < 8 ? text + String.fromCharCode(...symbols) : undefined;
    const symbol = ordered[offsets[bits] + (window >> (MAX_BITS - bits))];
    if (symbol === END_OF_STRING) return undefined;
    if (symbols.push(symbol) === MAX_ARGUMENTS) text += String.fromCharCode(...symbols.splice(0));
    window = (window << bits) & (2 ** MAX_BITS - 1);
    held -= bits;
  }
}
