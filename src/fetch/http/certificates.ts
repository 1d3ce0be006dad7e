import { readdirSync, readFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import { rootCertificates } from "node:tls";
import { SitetrieError } from "../../core/errors.js";
import { codeOf, isOutOfDescriptors } from "../../util/errors.js";
import type { HttpSettings } from "../settings.js";

const PEM = /-----BEGIN CERTIFICATE-----[^-]*-----END CERTIFICATE-----/g;

/** Returns the certificates of SSL_CERT_FILE and SSL_CERT_DIR, together with those that Node trusts by default. */
export function allAuthorities({ file, folders = "" }: HttpSettings["certificates"]): string[] {
  const texts = [optional(() => readFileSync(process.env.NODE_EXTRA_CA_CERTS ?? "", "latin1"))];
  if (file) texts.push(readCertificateFile(file));
  for (const folder of folders.split(delimiter)) {
    for (const name of optional(() => readdirSync(folder)) ?? []) {
      texts.push(optional(() => readFileSync(join(folder, name), "latin1")));
    }
  }
  return [...new Set([...rootCertificates, ...texts.flatMap((text) => text?.match(PEM) ?? [])])];
}

function readCertificateFile(path: string): string {
  try {
    return readFileSync(path, "latin1");
  } catch (error) {
    if (isOutOfDescriptors(error)) throw error;
    const cause = `Cannot read ${path}, which SSL_CERT_FILE names (${codeOf(error)}).`;
    throw new SitetrieError("BAD_FILE", `${cause} Set it to a file of PEM certificates, or unset it.`);
  }
}

/** Like OpenSSL, this passes over a missing folder, a subfolder and a dangling link. */
function optional<Result>(read: () => Result): Result | undefined {
  try {
    return read();
  } catch (error) {
    if (isOutOfDescriptors(error)) throw error;
    return undefined;
  }
}
