// Finds the keys of a keypad among the texts on the screen, and tells which key a click means.

import { session } from "./session.js";
import { centre, grown, holds, lineAt } from "./stage.js";

/** @import { Box, Line, Point } from "./session.js" */
/** @typedef {{ number: number, at: Point, guess: string }} DoubtfulKey */

/** In the map's pixels, for a keypad of one row, one column or one key. */
const WIDEST_PITCH = 120;
/** Keys whose middles differ by less than this along an axis stand in one row or column. */
const IN_LINE = 16;
/** A click within this share of the pitch from a key's middle is on the key. Beyond it, it may be on a neighbour. */
const ON_KEY = 0.45;
/** A key that is twice as large lies half a pitch from the places that it covers. */
const COVERS = 0.7;

/** The middles of the rows or columns in which these numbers lie, each with how many lie in it. @param {number[]} all */
function linesOf(all) {
  /** @type {number[][]} */
  const groups = [];
  for (const at of [...all].sort((a, b) => a - b)) {
    const last = groups.at(-1);
    if (last && at - last[0] < IN_LINE) last.push(at);
    else groups.push([at]);
  }
  return groups.map((group) => ({ at: group[group.length >> 1], count: group.length }));
}

/** The columns and the rows. A large key stands between them, so a line with one key counts only if all have one. @param {Point[]} points */
const gridOf = (points) =>
  [0, 1].map((axis) => {
    const all = linesOf(points.map((point) => point[axis]));
    const full = all.filter(({ count }) => count > 1);
    return (full.length > 1 ? full : all).map(({ at }) => at);
  });

/** How far keys lie apart, across and down. @param {Record<string, Point>} keys */
export function keyPitch(keys) {
  const gaps = gridOf(Object.values(keys)).map((lines) => Math.min(...lines.slice(1).map((at, i) => at - lines[i])));
  const usual = Math.min(WIDEST_PITCH, ...gaps);
  return gaps.map((gap) => (Number.isFinite(gap) ? gap : usual));
}

/** @param {Point} a @param {Point} b @param {number[]} pitch @param {number} share */
const isWithin = (a, b, pitch, share) => [0, 1].every((axis) => Math.abs(a[axis] - b[axis]) <= pitch[axis] * share);

/** The key under a click. None if the click may be on a key that the keypad lacks. @param {Record<string, Point>} keys @param {Point} at */
export function keyAt(keys, at) {
  const [pitch, line] = [keyPitch(keys), lineAt(at)];
  const isOtherText = (/** @type {Point} */ key) => line?.sure && !holds(grown(line.area, Math.min(...pitch) / 4), key);
  const away = (/** @type {string} */ name) => Math.hypot(keys[name][0] - at[0], keys[name][1] - at[1]);
  const near = Object.keys(keys).filter((name) => isWithin(keys[name], at, pitch, ON_KEY) && !isOtherText(keys[name]));
  return near.sort((a, b) => away(a) - away(b)).at(0);
}

/** @param {string} text */
export const keyName = (text) => text.replace(/[−–]/, "-").replace("×", "*").replace("÷", "/");

/** What was read for sure in a box, once for each place. Readings of one place that differ are unsure. @param {Box} area */
function labelsIn(area) {
  const isLabel = (/** @type {Line} */ { sure, text }) => sure && /^\S{1,5}$/.test(text);
  const all = session.survey.lines.filter((line) => holds(area, centre(line.area)) && isLabel(line));
  const at = (/** @type {Line} */ own) =>
    all.filter((line) => isWithin(centre(line.area), centre(own.area), [IN_LINE, IN_LINE], 1));
  return all
    .filter((line) => at(line)[0] === line)
    .map((line) => ({ ...line, sure: at(line).every(({ text }) => text === line.text) }));
}

/**
 * The keys in a box, and the places that may have further ones. A sign that stands alone is easily read as another, or
 * as a letter. So neither a sign nor a lone letter among digits is taken for sure.
 * @param {Box} area @returns {{ keys: Record<string, Point>, doubtful: DoubtfulKey[] }}
 */
export function keysIn(area) {
  const seen = labelsIn(area);
  const isNumeric = seen.filter(({ text }) => /^\d+$/.test(text)).length > seen.length / 3;
  const isOnly = (/** @type {Line} */ line) => line.sure && seen.filter(({ text }) => text === line.text).length === 1;
  const isCertain = (/** @type {Line} */ line) =>
    isOnly(line) && (isNumeric ? /\d|\p{L}{2}/u : /[\p{L}\p{N}]/u).test(line.text);
  const keys = Object.fromEntries(seen.filter(isCertain).map((line) => [keyName(line.text), centre(line.area)]));
  const guessOf = (/** @type {Line} */ line) => (isOnly(line) && !/^[lI|]$/.test(line.text) ? keyName(line.text) : "");
  const unsure = seen
    .filter((line) => !isCertain(line))
    .map((line) => ({ at: centre(line.area), guess: guessOf(line) }));
  const [pitch, taken] = [keyPitch(keys), seen.map((line) => centre(line.area))];
  const [columns, rows] = gridOf(Object.values(keys)).map((lines, axis) =>
    continued(lines, pitch[axis], area[axis], area[axis + 2]),
  );
  const empty = rows
    .flatMap((y) => columns.map((x) => [x, y]))
    .filter((at) => !taken.some((other) => isWithin(at, other, pitch, COVERS)));
  const places = [...unsure, ...empty.map((at) => ({ at, guess: "" }))];
  places.sort((a, b) => (Math.abs(a.at[1] - b.at[1]) < IN_LINE ? a.at[0] - b.at[0] : a.at[1] - b.at[1]));
  return { keys, doubtful: places.map((place, index) => ({ ...place, number: index + 1 })) };
}

/** Every row or column that fits a stretch of the screen. @param {number[]} lines @param {number} pitch @param {number} start @param {number} length */
function continued(lines, pitch, start, length) {
  if (!lines.length) return [];
  const all = [];
  let at = lines[0] - Math.max(0, Math.floor((lines[0] - start - pitch / 4) / pitch)) * pitch;
  for (; at <= start + length - pitch / 4; at += pitch) {
    at = lines.find((known) => Math.abs(known - at) < pitch / 3) ?? at;
    all.push(Math.round(at));
  }
  return all;
}

/** The doubtful places at which the keypad has no key yet. @param {unknown} keys @param {DoubtfulKey[]} [doubtful] */
export function unnamedKeys(keys, doubtful = []) {
  if (typeof keys !== "object") return [];
  const taught = /** @type {Record<string, Point>} */ (keys);
  const pitch = keyPitch(taught);
  return doubtful.filter(({ at }) => !Object.values(taught).some((key) => isWithin(at, key, pitch, ON_KEY)));
}
