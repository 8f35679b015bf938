// The likeliest tokens at one row, as bars. With `take`, a click on one chooses it.

import { el } from "./dom.js";
import { fill } from "./labels.js";
import { percent } from "./numbers.js";

export function candidateRows({ candidates, rest }, say, take) {
  const rows = candidates.map((candidate) =>
    el(
      `button.candidate${candidate.chosen ? ".chosen" : ""}${candidate.chance === 0 ? ".cut" : ""}`,
      { onclick: () => take(candidate), disabled: take ? null : "", "aria-pressed": candidate.chosen },
      el("span.label", {}, candidate.label),
      el("span.share", {}, percent(candidate.probability)),
      el("span.bar", {}, el("i", { style: `width:${100 * candidate.probability}%` })),
      candidate.chance != null && el("small", {}, fill(say.chance, { chance: percent(candidate.chance) })),
    ),
  );
  return [...rows, el(".hint", {}, fill(say.rest, { rest: percent(rest) }))];
}
