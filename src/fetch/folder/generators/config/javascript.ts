// Takes the literal values out of a JavaScript or TypeScript config file. Nothing in it is run.
import { posix } from "node:path";
import { memoized } from "../../../../util/collections.js";
import { lazyRequire } from "../../../../util/lazy-require.js";
import type { FolderIndex } from "../../files.js";
import { at, COMPUTED, isData, Literal, parseData, textOf } from "./data.js";
import { PatternLiteral, stringFunctionOf } from "./string-functions.js";

const babel = lazyRequire<typeof import("@babel/parser")>("@babel/parser");

type Statement = ReturnType<ReturnType<typeof babel>["parse"]>["program"]["body"][number];
type Expression = Extract<Statement, { type: "ExpressionStatement" }>["expression"];
type Node = Statement | Expression | { type: "Unknown" };
/** Each name's value is worked out when it is first used. */
type Scope = Map<string, () => unknown>;

/** A call such as `starlight({ … })` is read as its options, with the package of the function under this key. */
export const CALLEE = "(callee)";
const ENDINGS = ["", ".ts", ".mts", ".js", ".mjs", ".cjs", ".json", "/index.ts", "/index.js"];
const MAX_MODULES = 100;
/** The functions with which a generator only gives its config a type. */
const GENERATOR_PACKAGE = /^(vitepress|astro\/config)$/;
/** These make a path of another. A literal one would start from the working directory, which is not known. */
const PATH_FUNCTION = /^(join|resolve|dirname|fileURLToPath)$/;
const GROWN_LIST = /(?<![\w$])[\w$]+(?=\??\.(push|unshift|splice)\()/g;

/** Returns what either branch of a condition may give: the items of both lists, or the settings of both objects. */
function eitherOf(a: unknown, b: unknown): unknown {
  if (Array.isArray(a) && Array.isArray(b)) return [...a, ...b];
  if (isData(a) && isData(b)) {
    const shared = Object.keys(a).flatMap((key) => (key in b ? [[key, eitherOf(a[key], b[key])]] : []));
    return { ...a, ...b, ...Object.fromEntries(shared) };
  }
  const given = a === b ? a : a && b ? COMPUTED : a || b;
  return a === b || typeof given === "object" ? given : COMPUTED;
}

/** A value that depends on itself is computed. */
function once(compute: () => unknown): () => unknown {
  let result: { value: unknown } | undefined;
  return () => {
    if (!result) {
      result = { value: COMPUTED };
      result.value = compute();
    }
    return result.value;
  };
}

/** Returns the file that a relative import names. */
export function importedFile(files: FolderIndex, from: string, source: string): string | undefined {
  const stem = posix.join(from, "..", source);
  const paths = [stem, stem.replace(/\.m?js$/, "")].flatMap((one) => ENDINGS.map((ending) => one + ending));
  return paths.find((one) => /\.([cm]?[jt]s|json)$/.test(one) && files.kind(one) === "file");
}

/** Returns a module and the repository's own modules that it names, directly or not. */
export function modulesOf(files: FolderIndex, entry: string, text: (path: string) => string): string[] {
  const paths = new Set([entry]);
  for (const path of paths) {
    for (const [, source] of paths.size < MAX_MODULES ? text(path).matchAll(/["'](\.\.?\/[\w./-]+)["']/g) : []) {
      const found = importedFile(files, path, source);
      if (found && !found.endsWith(".json")) paths.add(found);
    }
  }
  return [...paths];
}

/**
 * Returns the default export of a module. It follows constants, and imports of the repository's own files.
 * Paths start from the folder `project`. With `isMenu`, each string is a `Literal`, and no branch of a condition is read.
 */
export function readModule(files: FolderIndex, entry: string, project: string, isMenu = false): unknown {
  const modules = new Map<string, Scope>();
  const inProject = (path: string): string => posix.relative(`/${project}`, `/${path}`) || ".";
  const grownIn = memoized((path) => new Set(files.text(path).match(GROWN_LIST)));
  /** A list to which the module adds has one more item, which stands for those. */
  const named = (name: string, value: unknown, path: string): unknown =>
    Array.isArray(value) && grownIn(path).has(name) ? [...value, COMPUTED] : value;

  function exported(path: string, name: string): unknown {
    if (path.endsWith(".json")) {
      const text = files.text(path);
      const data = isMenu ? evaluate(babel().parseExpression(text), new Map(), path) : parseData(path, text);
      return at({ default: data }, name) ?? COMPUTED;
    }
    const scope: Scope = modules.get(path) ?? new Map();
    if (!modules.has(path)) {
      modules.set(path, scope);
      scope.set("__filename", () => inProject(path)).set("__dirname", () => inProject(posix.dirname(path)));
      const plugin = /\.[cm]?ts$/.test(path) ? "typescript" : "jsx";
      const options = { sourceType: "unambiguous", errorRecovery: true } as const;
      declare(babel().parse(files.text(path), { ...options, plugins: [plugin] }).program.body, scope, path);
    }
    return scope.has(name) ? scope.get(name)?.() : COMPUTED;
  }

  function imported(from: string, source: string, name: string): unknown {
    if (!source.startsWith(".")) return { [CALLEE]: source };
    const path = importedFile(files, from, source);
    return path === undefined ? COMPUTED : exported(path, name);
  }

  /** Adds the names that the statements declare. What they export by default, or return, is named "default". */
  function declare(statements: readonly Statement[], scope: Scope, path: string): void {
    const bind = (name: string, node: unknown): unknown =>
      scope.set(
        name,
        once(() => named(name, evaluate(node, scope, path), path)),
      );
    for (const outer of statements) {
      const node = (outer.type === "ExportNamedDeclaration" && outer.declaration) || outer;
      if (node.type === "ExportDefaultDeclaration") bind("default", node.declaration);
      else if (node.type === "ReturnStatement") bind("default", node.argument);
      else if (node.type === "FunctionDeclaration" && node.id) bind(node.id.name, node);
      else if (node.type === "VariableDeclaration") {
        for (const { id, init } of node.declarations) {
          // A variable that holds no object may well be assigned again.
          const isKept = node.kind === "const" || init?.type === "ObjectExpression";
          if (id.type === "Identifier" && !/^__(dir|file)name$/.test(id.name)) bind(id.name, isKept ? init : undefined);
        }
      } else if (node.type === "ImportDeclaration") {
        for (const one of node.specifiers) {
          const name = one.type === "ImportSpecifier" ? String(at(one.imported, "name")) : "default";
          scope.set(
            one.local.name,
            once(() => imported(path, node.source.value, name)),
          );
        }
      } else if (node.type === "ExpressionStatement" && at(node.expression, "left", "property", "name") === "exports") {
        bind("default", at(node.expression, "right"));
      }
    }
  }

  function evaluate(tree: unknown, scope: Scope, path: string): unknown {
    const node = (tree ?? { type: "Unknown" }) as Node;
    const value = (child: unknown): unknown => evaluate(child, scope, path);
    switch (node.type) {
      case "StringLiteral": {
        const isPlain = Number(node.end) - Number(node.start) === node.value.length + 2;
        return isMenu && isPlain ? new Literal(node.value, path, Number(node.start) + 1) : node.value;
      }
      case "RegExpLiteral":
        return new PatternLiteral(node.pattern, node.flags);
      case "NumericLiteral":
      case "BooleanLiteral":
        return node.value;
      case "NullLiteral":
        return undefined;
      case "TemplateLiteral": {
        const parts = node.quasis.flatMap(({ value: { cooked }, tail }, index) =>
          tail ? [cooked] : [cooked, value(node.expressions[index])],
        );
        return parts.every((part) => typeof part === "string") ? parts.join("") : COMPUTED;
      }
      case "Identifier":
        return scope.has(node.name) ? scope.get(node.name)?.() : node.name === "undefined" ? undefined : COMPUTED;
      case "MemberExpression":
        return (node.computed ? undefined : at(value(node.object), String(at(node.property, "name")))) ?? COMPUTED;
      case "MetaProperty":
        return { url: inProject(path), filename: inProject(path), dirname: inProject(posix.dirname(path)) };
      case "NewExpression": {
        const [to, from] = at(node.callee, "name") === "URL" ? node.arguments.map((one) => textOf(value(one))) : [];
        return to && from === inProject(path) && !/^(\/|\w+:)/.test(to) ? posix.join(from, "..", to) : COMPUTED;
      }
      case "TSAsExpression":
      case "TSSatisfiesExpression":
        return value(node.expression);
      case "ConditionalExpression":
        return isMenu ? COMPUTED : eitherOf(value(node.consequent), value(node.alternate));
      case "LogicalExpression":
        return isMenu || node.operator !== "&&" ? COMPUTED : eitherOf(value(node.right), undefined);
      case "AwaitExpression":
        return value(node.argument);
      case "ArrayExpression":
        return node.elements.flatMap((one) => (one?.type === "SpreadElement" ? value(one.argument) : [value(one)]));
      case "ObjectExpression":
        return Object.fromEntries(
          node.properties.flatMap((one) => {
            const isSpread = one.type === "SpreadElement";
            const key = isSpread
              ? value(one.argument)
              : one.computed
                ? value(one.key)
                : (at(one.key, "name") ?? at(one.key, "value"));
            // One entry stands for those that are not known.
            if (key === COMPUTED) return [[String(key), COMPUTED]];
            if (isSpread) return Object.entries(Object(key));
            const isFunction = one.type === "ObjectMethod" || one.value.type.includes("Function");
            const method = one.type === "ObjectMethod" ? one : one.value;
            return [
              [
                String(key),
                isFunction ? (stringFunctionOf(method, value) ?? COMPUTED) : named(String(key), value(one.value), path),
              ],
            ];
          }),
        );
      // A config may be a function that returns the settings.
      case "FunctionDeclaration":
      case "FunctionExpression":
      case "ArrowFunctionExpression": {
        const steps = stringFunctionOf(node, value);
        if (steps) return steps;
        const inner = new Map(scope).set("default", () => COMPUTED);
        for (const parameter of node.params) inner.set(String(at(parameter, "name")), () => COMPUTED);
        if (node.body.type === "BlockStatement") declare(node.body.body, inner, path);
        const result =
          node.body.type === "BlockStatement" ? inner.get("default")?.() : evaluate(node.body, inner, path);
        return isData(result) || (Array.isArray(result) && node.params.length === 0) ? result : COMPUTED;
      }
      case "CallExpression": {
        const first = node.arguments.length > 0 ? value(node.arguments[0]) : {};
        if (at(node.callee, "object", "name") === "require") return first;
        const source = textOf(first);
        if (at(node.callee, "name") === "require" && source !== undefined) return imported(path, source, "default");
        const name = String(at(node.callee, "property", "name") ?? at(node.callee, "name"));
        if (name === "filter" && at(node.arguments[0], "name") === "Boolean") return value(at(node.callee, "object"));
        const isPath = PATH_FUNCTION.test(name) && (name !== "join" || node.arguments.length > 1);
        if (isPath && source !== undefined && !/Literal$/.test(node.arguments[0].type)) {
          const parts = [...node.arguments.map((one) => textOf(value(one))), name === "dirname" ? ".." : ""];
          return parts.every((part) => part !== undefined) ? posix.join(...parts) : COMPUTED;
        }
        const callee = value(node.callee);
        if (node.arguments.length === 0 && Array.isArray(callee)) return callee;
        if (/^merge/.test(name)) return node.arguments.map(value).reduce(eitherOf, {});
        if (GENERATOR_PACKAGE.test(String(at(callee, CALLEE)))) return isData(first) ? first : COMPUTED;
        return isData(first) && source === undefined
          ? { ...(isData(callee) && callee), ...first, [CALLEE]: at(callee, CALLEE) }
          : COMPUTED;
      }
      default:
        return COMPUTED;
    }
  }

  return exported(entry, "default");
}
