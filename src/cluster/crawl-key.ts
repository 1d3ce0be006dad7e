import {
  createCipheriv,
  createDecipheriv,
  createPublicKey,
  createSecretKey,
  diffieHellman,
  generateKeyPairSync,
  hash,
  hkdfSync,
  type KeyObject,
  randomBytes,
} from "node:crypto";
import { SitetrieError } from "../core/errors.js";

const CIPHER = "aes-256-gcm";
const [NONCE_BYTES, TAG_BYTES] = [12, 16];

/** Encrypts what one crawl puts in the broker, because the broker's log keeps every write long after the crawl. */
export class CrawlKey {
  readonly #secret: string;
  readonly #cipherKey: KeyObject;
  readonly #digestKey: string;
  /** Each process counts up from its own random start, because drawing every nonce costs as much as the cipher. */
  readonly #nonce = randomBytes(NONCE_BYTES);

  constructor(secret: string) {
    const keys = Buffer.from(hkdfSync("sha256", secret, "", "sitetrie cluster", 64));
    this.#secret = secret;
    this.#cipherKey = createSecretKey(keys.subarray(0, 32));
    this.#digestKey = keys.toString("base64", 32);
  }

  /** Returns the nonce, the ciphertext and the authentication tag. */
  seal(data: Buffer | string): Buffer {
    const nonce = this.#nonce;
    nonce.writeUIntBE((nonce.readUIntBE(0, 6) + 1) % 2 ** 48, 0, 6);
    const cipher = createCipheriv(CIPHER, this.#cipherKey, nonce);
    return Buffer.concat([nonce, cipher.update(data), cipher.final(), cipher.getAuthTag()]);
  }

  open(sealed: Buffer): Buffer {
    try {
      const nonce = sealed.subarray(0, NONCE_BYTES);
      const decipher = createDecipheriv(CIPHER, this.#cipherKey, nonce, { authTagLength: TAG_BYTES });
      const data = decipher.setAuthTag(sealed.subarray(-TAG_BYTES)).update(sealed.subarray(NONCE_BYTES, -TAG_BYTES));
      decipher.final();
      return data;
    } catch {
      const cause = "Data in the broker cannot be decrypted, so it is damaged or another program has changed it.";
      throw new SitetrieError("CLUSTER_FAILED", `${cause} With --db, run the same command again to resume.`);
    }
  }

  sealText(text: string): string {
    return this.seal(text).toString("base64");
  }

  openText(sealed: string): string {
    return this.open(Buffer.from(sealed, "base64")).toString();
  }

  /**
   * A name by which the broker can compare texts without learning them, in hex digits. A truncated hash cannot be
   * extended, so a secret prefix does the job of an HMAC, in a fifth of the time.
   */
  digest(text: string, digits = 32): string {
    return hash("sha256", this.#digestKey + text).slice(0, digits);
  }

  /** Seals this key so that only the `KeyExchange` with this public key can open it. */
  grantTo(publicKey: string): string {
    const own = new KeyExchange();
    return `${own.publicKey} ${own.sharedWith(publicKey).sealText(this.#secret)}`;
  }
}

/** A temporary X25519 key pair. Its private half never leaves the memory of this process. */
export class KeyExchange {
  readonly #pair = generateKeyPairSync("x25519");
  readonly publicKey = this.#pair.publicKey.export({ type: "spki", format: "der" }).toString("base64");

  sharedWith(other: string): CrawlKey {
    const publicKey = createPublicKey({ key: Buffer.from(other, "base64"), type: "spki", format: "der" });
    const shared = diffieHellman({ privateKey: this.#pair.privateKey, publicKey }).toString("base64");
    return new CrawlKey([shared, ...[this.publicKey, other].sort()].join(" "));
  }

  /** Opens the result of `CrawlKey.grantTo`. */
  accept(grant: string): CrawlKey {
    const [publicKey, sealed] = grant.split(" ");
    return new CrawlKey(this.sharedWith(publicKey).openText(sealed));
  }
}
