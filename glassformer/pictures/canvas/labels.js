// What rows and cells are called.

import { el } from "./dom.js";

export const fill = (template, values) => template.replace(/\{(\w+)\}/g, (_, name) => values[name]);

// A decoder's row reads one token and predicts the next. The one that the picture is about is bold.
export function rowLabel(axes, row) {
  if (!axes.predicted) return [axes.queries[row]];
  return axes.kind === "cross"
    ? [el("small", {}, `${axes.queries[row]} → `), axes.predicted[row]]
    : [axes.queries[row], el("small", {}, ` → ${axes.predicted[row]}`)];
}

export function cellLines(axes, say, { row, column }) {
  const reader = axes.predicted ? say.reads_predicts : say.query_is;
  return [
    fill(reader, { read: axes.queries[row], next: axes.predicted?.[row] }),
    fill(say.key_is, { key: axes.keys[column] }),
  ];
}
