// Read numbers as people type them: 100000, 100,000, 100 000, 100k, 0.1 million or 1e5.

import { Refusal } from "./refusal.js";

const POWERS = { k: 3, thousand: 3, m: 6, million: 6, g: 9, b: 9, bn: 9, billion: 9, t: 12 };
const GROUPED = String.raw`\d{1,3}(?:[,_'’\s]\d{2,3})*[,_'’\s]\d{3}|\d{1,3}(?:\.\d{3}){2,}`;
const SCALE = String.raw`e([-+]?\d{1,3})|\s*(${Object.keys(POWERS).join("|")})`;
const NUMBER = new RegExp(String.raw`^([-+]?)(${GROUPED}|\d*)(?:\.(\d+))?(?:${SCALE})?$`);

/** The number in plain digits, so that none is rounded; or null. */
function digitsOf(text) {
  const plain = text.trim().toLowerCase().replace(/^10\^/, "1e");
  const [, sign, whole, fraction = "", exponent, word] = NUMBER.exec(plain) ?? [];
  if (!whole && !fraction) return null;
  const digits = whole.replace(/\D/g, "") + fraction;
  const places = fraction.length - (POWERS[word] ?? Number(exponent ?? 0));
  const padded = digits.padStart(places + 1, "0") + "0".repeat(Math.max(0, -places));
  const point = padded.length - Math.max(0, places);
  const after = padded.slice(point).replace(/0+$/, "");
  return (sign === "-" ? "-" : "") + BigInt(padded.slice(0, point)) + (after && `.${after}`);
}

export function readDecimal(label, text) {
  const digits = digitsOf(text);
  if (digits) return digits;
  throw new Refusal(`“${label}” must be a number such as 12, 2.5 or 1,000, not “${text}”`);
}

/** A whole number, in digits. */
export function readWhole(label, text) {
  const digits = digitsOf(text);
  // In much of the world 100.000 is a hundred thousand, and in the rest a hundred.
  if (digits && !digits.includes(".") && !/^\s*\d+\.000\s*$/.test(text)) return digits;
  throw new Refusal(`“${label}” must be a whole number such as 5, 100,000 or 100k, not “${text}”`);
}

/** A whole number for JSON. One too large for that is past every limit anyway. */
export function readInteger(label, text) {
  const { MIN_SAFE_INTEGER: least, MAX_SAFE_INTEGER: most } = Number;
  return Math.max(least, Math.min(most, Number(readWhole(label, text))));
}
