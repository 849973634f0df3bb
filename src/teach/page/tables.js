// Reads the tables of a TOML file as tapsheet describes them, and works out the smallest change between two tables.

/** @import { Entry, GuiMap, Named, Point } from "./session.js" */

/** @param {string} a @param {string} b */
export const sameName = (a, b) => a.trim().toLowerCase() === b.trim().toLowerCase();

/** Whether an entry has this name or alias. @param {Named} named @param {string} name */
export const goesBy = (named, name) => [named.name, ...(named.entry.aliases ?? [])].some((own) => sameName(own, name));

/** @param {unknown} a @param {unknown} b */
export const isSame = (a, b) => JSON.stringify(a) === JSON.stringify(b);

/** The name, or else the first free one with a number. @param {string} name @param {Named[]} taken */
export function freeName(name, taken) {
  let free = name;
  for (let number = 2; taken.some((other) => goesBy(other, free)); number++) free = `${name} ${number}`;
  return free;
}

/** @param {any} value @returns {any} */
export function plain(value) {
  if (Array.isArray(value)) return value.map(plain);
  if (!value?.pairs) return value;
  return Object.fromEntries(value.pairs.map((/** @type {[string, any]} */ [key, inner]) => [key, plain(inner)]));
}

/** @param {unknown} value */
const isTable = (value) => typeof value === "object" && value !== null && !Array.isArray(value);

/** Carries points and boxes to a map of another size. @param {any} value @param {Point} factors @returns {any} */
function scaled(value, factors) {
  if (Array.isArray(value)) {
    return value.map((item, i) =>
      typeof item === "number" ? Math.round(item * factors[i % 2]) : scaled(item, factors),
    );
  }
  if (!isTable(value)) return value;
  return Object.fromEntries(
    Object.entries(value).map(([key, it]) => [key, key === "settings" ? it : scaled(it, factors)]),
  );
}

/** Merges a map with the maps that it is based on. @param {{ name: string, size: Point, files: unknown[] }} described */
export function mapOf({ name, size, files }) {
  /** @type {GuiMap} */
  const map = { name, size, screens: [], keyboards: [], popups: [] };
  let own = size;
  files
    .map(plain)
    .reverse()
    .forEach((written, index) => {
      own = written.size ?? own;
      const inherited = index < files.length - 1;
      const file = inherited ? scaled(written, [size[0] / own[0], size[1] / own[1]]) : written;
      const lay = (/** @type {Named[]} */ list, /** @type {Entry | undefined} */ entries) => {
        for (const [name, entry] of Object.entries(entries ?? {})) {
          const old = list.find((known) => sameName(known.name, name));
          if (old)
            Object.assign(old, { name, inherited, entry: list === map.screens ? { ...old.entry, ...entry } : entry });
          else list.push({ name, entry, inherited });
        }
      };
      lay(map.keyboards, file.keyboard);
      lay(map.popups, file.popup);
      lay(map.screens, file.screen);
      for (const screen of map.screens) lay((screen.objects ??= []), file.screen?.[screen.name]?.objects);
    });
  return map;
}

/** The merge patch that makes one table into another. @param {Entry} old @param {Entry} fresh @returns {Entry} */
export function difference(old, fresh) {
  const keys = Object.keys({ ...old, ...fresh }).filter((key) => !isSame(old[key], fresh[key]));
  const change = (/** @type {string} */ key) =>
    isTable(old[key]) && isTable(fresh[key]) ? difference(old[key], fresh[key]) : (fresh[key] ?? null);
  return Object.fromEntries(keys.map((key) => [key, change(key)]));
}

/**
 * The change of the map that puts an entry under a path, or with null removes it.
 * @param {string[]} path @param {string} name @param {?Entry} entry @param {?Named} was
 */
export function changeOf(path, name, entry, was = null) {
  const own = was?.inherited ? null : was;
  const under = (/** @type {?Entry} */ leaf) =>
    path.reduceRight((/** @type {Entry} */ inner, key) => ({ [key]: inner }), { [name]: leaf });
  return {
    rename: own && own.name !== name ? [[...path, own.name], name] : null,
    patch: under(entry && difference(own?.entry ?? {}, entry)),
    // tapsheet compares this with the file, to notice an edit that was made elsewhere.
    was: under(own && (entry ? difference(entry, own.entry) : own.entry)),
  };
}
