// A menu of numbered things, such as layers.

import { el } from "./dom.js";
import { range } from "./numbers.js";

// With no `take`, it only names the chosen one.
export function numberPicker(count, chosen, label, take) {
  if (!take) return el("span.hint", {}, label(chosen));
  const options = range(count).map((i) =>
    el("option", { value: i, selected: i === chosen ? "" : null }, label(i)),
  );
  return el(
    "select",
    { onchange: (event) => take(event.target.value), "aria-label": label(chosen) },
    options,
  );
}
