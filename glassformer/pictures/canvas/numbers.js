// Small sums, and how numbers are written.

export const clamp = (value, least, most) => Math.max(least, Math.min(most, value));
export const range = (count) => [...Array(count).keys()];
export const number = (value) => (value === -Infinity ? "−∞" : value.toFixed(3));
export const brief = (value) =>
  value === -Infinity ? "−∞" : Math.abs(value) > 1 ? value.toFixed(1) : value.toFixed(2).replace("0.", ".");
export const percent = (value) => (value > 0 && value < 0.0005 ? "<0.1%" : `${(100 * value).toFixed(1)}%`);
