// Format numbers, times and sentences. Counts may be decimal strings that outgrow a double.

const SUPERSCRIPTS = "⁰¹²³⁴⁵⁶⁷⁸⁹";
const COMPACT = new Intl.NumberFormat("en", { notation: "compact", maximumSignificantDigits: 3 });

export const exact = (count) =>
  (typeof count === "string" ? BigInt(count) : count).toLocaleString("en", {
    maximumFractionDigits: 6,
  });

/** A number such as 1.23M. */
export const compact = (number) => COMPACT.format(Math.round(number));

/** A count in full if that fits a table's cell, or else with a power of ten. */
export function short(count) {
  const digits = String(count);
  if (digits.length <= 11) return exact(count);
  const leading = String(Math.round(digits.slice(0, 4) / 10)); // 9995 carries over, to 1000
  const power = [...String(digits.length + leading.length - 4)].map((one) => SUPERSCRIPTS[one]);
  return `${leading[0]}.${leading.slice(1, 3)} × 10${power.join("")}`;
}

export function plural(count, noun) {
  if (String(count) === "1") return noun;
  if (/(sh|ch|x|ss)$/.test(noun)) return `${noun}es`;
  return noun.endsWith("s") ? noun : `${noun}s`;
}

export const counted = (count, noun) => `${short(count)} ${plural(count, noun)}`;

export const withUnit = (cost, unit) => `${exact(cost)} ${plural(cost, unit)}`;

export function size(bytes) {
  const power = Math.min(4, Math.floor(Math.log2(Math.max(1, bytes)) / 10));
  const amount = bytes / 1024 ** power;
  return `${amount.toFixed(power && amount < 10 ? 1 : 0)} ${["B", "KiB", "MiB", "GiB", "TiB"][power]}`;
}

export function duration(seconds) {
  if (seconds < 90) return `${seconds.toFixed(seconds < 1 ? 2 : seconds < 10 ? 1 : 0)} s`;
  return seconds < 5400 ? `${Math.round(seconds / 60)} min` : `${(seconds / 3600).toFixed(1)} h`;
}

export const dateTime = (iso) =>
  new Date(iso).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });

export const sentence = (text) =>
  text[0].toUpperCase() + text.slice(1) + (/[.?…]$/.test(text) ? "" : ".");
