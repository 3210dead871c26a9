// Formatting of numbers and names.

/** Uses U+2212 for the sign, and none for zero. @param {string} digits */
const formatMinus = (digits) => digits.replace(/^-/, /[1-9]/.test(digits) ? "−" : "");

/** Rounds an exact tie to an even digit, as the command does. @param {number | null | undefined} value */
export function formatFixed(value, decimals = 2) {
  if (typeof value !== "number") return "n/a";
  const isTie = Math.abs(value * 2 ** (decimals + 1)) % 2 === 1;
  const rounded = isTie ? (2 * Math.round((value * 10 ** decimals) / 2)) / 10 ** decimals : value;
  return formatMinus(rounded.toFixed(decimals));
}

/** @param {number | null | undefined} value */
export function formatSigned(value, decimals = 2) {
  return formatFixed(value, decimals).replace(/^(?=\d)/, "+");
}

/** Formats a number of any magnitude to significant digits. @param {number | null | undefined} value */
export function formatNumber(value, digits = 4) {
  if (typeof value !== "number") return "n/a";
  const [magnitude, rounded] = [Math.abs(value), Number(value.toPrecision(digits))];
  if (magnitude >= 1e10 || (magnitude < 1e-4 && magnitude > 0)) return formatMinus(rounded.toExponential());
  return formatMinus(magnitude >= 10 ** digits ? formatInteger(value) : String(rounded));
}

const integerFormat = new Intl.NumberFormat("en", { maximumFractionDigits: 0, useGrouping: "min2" });

/** @param {number} value */
export function formatInteger(value) {
  return integerFormat.format(value);
}

/** @param {number} share */
export function formatPercent(share) {
  if (share > 0 && share < 0.005) return "<1%";
  return share >= 0.995 && share < 0.99999 ? ">99%" : `${formatFixed(100 * share, 0)}%`;
}

/** @param {number} count @param {string} noun One with a regular plural. */
export function formatCount(count, noun) {
  return `${formatInteger(count)} ${noun}${count === 1 ? "" : "s"}`;
}

/** @param {number} p */
export function formatPValue(p) {
  return p < 0.001 ? "p\u00a0<\u00a00.001" : `p\u00a0=\u00a0${formatFixed(p, 3)}`;
}

/** Joins the items that are non-empty strings. @param {unknown[]} items */
export function joinTexts(items, separator = " ") {
  return items.filter((item) => typeof item === "string" && item).join(separator);
}

/** Replaces the middle of a long name by an ellipsis. @param {string} name */
export function truncateName(name, maxLength = 22) {
  const characters = [...name.replace(/\s+/g, " ")];
  const half = Math.floor(maxLength / 2);
  if (characters.length <= maxLength) return characters.join("");
  return `${characters.slice(0, half).join("")}…${characters.slice(characters.length + 1 - half).join("")}`;
}

/**
 * Truncates names so that they stay distinct. Of names that collide it keeps the words from the first one that differs
 * from the most similar name; if they still collide, it numbers them.
 * @param {string[]} names
 */
export function truncateDistinctly(names, maxLength = 22) {
  const hasCollision = (/** @type {string[]} */ labels) => new Set(labels).size < labels.length;
  const truncated = names.map((name) => truncateName(name, maxLength));
  if (!hasCollision(truncated)) return truncated;
  const labels = names.map((name, i) => {
    const colliding = names.filter((_, j) => j !== i && truncated[j] === truncated[i]);
    if (colliding.length === 0) return truncated[i];
    const characters = [...name];
    const findDifference = (/** @type {string[]} */ other) => characters.findIndex((c, index) => c !== other[index]);
    const difference = Math.max(0, ...colliding.map((other) => findDifference([...other])));
    const wordStart = characters.slice(0, difference).findLastIndex((c) => /[\s_-]/.test(c)) + 1;
    const start = Math.max(wordStart, difference - Math.floor(maxLength / 2));
    const end = start + maxLength - 2;
    return `${start ? "…" : ""}${characters.slice(start, end).join("")}${end < characters.length ? "…" : ""}`;
  });
  return hasCollision(labels) ? names.map((name, i) => `${i + 1} ${truncateName(name, maxLength - 3)}`) : labels;
}

/**
 * Looks up a user's name, which may equal an inherited property.
 * @template T @param {Record<string, T> | undefined} record @param {string} name
 */
export function getOwn(record, name) {
  return record && Object.hasOwn(record, name) ? record[name] : undefined;
}
