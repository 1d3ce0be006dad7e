import { extname } from "node:path";
import { SitetrieError } from "../core/errors.js";

/** Returns the named format, or else the one that the file's extension selects, or else the default. */
export type FormatPicker<Name> = (name: string | undefined, file?: string) => Name;

/** The first of `formats` is the default. `unknown` begins the message about a name that is not among them. */
export function formatPicker<Name extends string>(
  formats: Readonly<Record<Name, { readonly extensions: readonly string[] }>>,
  unknown: string,
): FormatPicker<Name> {
  const names = Object.keys(formats) as Name[];
  return (name, path = "") => {
    // A path of another type is refused when it is written.
    const file = String(path);
    if (name === undefined && extname(file) === "") return names[0];
    const hasExtension = (extension: string): boolean => file.toLowerCase().endsWith(extension);
    const picked = names.find((one) =>
      name === undefined ? formats[one].extensions.some(hasExtension) : one === name,
    );
    if (picked) return picked;
    const cause =
      name === undefined ? `The extension of ${file} names no format` : `${unknown} ${JSON.stringify(name)}`;
    throw new SitetrieError("BAD_OPTION", `${cause}. Use --format with one of ${names.join(", ")}.`);
  };
}
