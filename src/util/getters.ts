const GETTERS = Symbol("getters");
type Getters = Record<string, () => unknown>;

const descriptors: Record<string, PropertyDescriptor> = {};

/**
 * Gives an object enumerable getters. V8 puts a getter of an object literal in the old generation, where it keeps all
 * that it can reach alive until a full collection, such as a page's whole tree. These share one getter for each name.
 */
export function withGetters<Base extends object, Added extends Getters>(object: Base, getters: Added) {
  Object.defineProperty(object, GETTERS, { value: getters });
  for (const name in getters) {
    descriptors[name] ??= {
      enumerable: true,
      configurable: true,
      get(this: { [GETTERS]: Getters }) {
        return this[GETTERS][name]();
      },
    };
    Object.defineProperty(object, name, descriptors[name]);
  }
  return object as Base & { readonly [Name in keyof Added]: ReturnType<Added[Name]> };
}
