// Attention as lines between two rows of tokens: the keys above, the queries below.

import { classWhere, el, setText } from "./dom.js";
import { rowLabel } from "./labels.js";
import { brief, range } from "./numbers.js";
import { pointing } from "./pointer.js";

const FAINTEST_LINE = 0.02;
const MOST_THAT_FIT = 30;

export function lines(parent, axes, { point, pick, height, growing }) {
  const token = (place, ...content) =>
    el(
      ".token",
      {
        onclick: () => pick?.(place),
        ...pointing(
          (event) => point(event, place),
          () => point(null, {}),
        ),
      },
      ...content,
      el("em"),
    );
  const keys = axes.keys.map((key, column) => token({ column }, el("span", {}, key)));
  classWhere(keys, "hidden", (column) => axes.hidden?.[column]);
  const queries = axes.queries.map((_, row) => token({ row }, el("span", {}, rowLabel(axes, row))));
  const [all, focus] = [
    el("svg.all", { height }),
    el("svg.focus", { height, style: `margin-top:${-height}px` }),
  ];
  let drawn = null;
  const scroller = parent.appendChild(
    el(
      ".lines",
      {},
      el(
        "div",
        {},
        el(".keys", { "data-testid": "keys" }, keys),
        all,
        focus,
        el(".queries", { "data-testid": "queries" }, queries),
      ),
    ),
  );
  const sizes = Math.max(keys.length, queries.length) > MOST_THAT_FIT ? [0.76] : [1, 0.92, 0.84, 0.76];
  for (const size of sizes) {
    scroller.style.fontSize = `${size * 1.1}rem`;
    if (size === sizes.at(-1) || scroller.scrollWidth <= scroller.clientWidth) break;
  }
  const middles = (tokens) => tokens.map((token) => token.offsetLeft + token.offsetWidth / 2);
  const [keyAt, queryAt] = [middles(keys), middles(queries)];

  const curves = (weights, rows, columns) =>
    rows.flatMap((q) =>
      columns
        .filter((k) => weights.at(q, k) >= FAINTEST_LINE)
        .map((k) =>
          el("path", {
            d: `M${keyAt[k]},0 C${keyAt[k]},${height / 2} ${queryAt[q]},${height / 2} ${queryAt[q]},${height}`,
            "stroke-width": 1 + 4.5 * weights.at(q, k),
            "stroke-opacity": 0.95 * weights.at(q, k) ** 0.75,
          }),
        ),
    );

  function mark(tokens, lit, weightOf) {
    tokens.forEach((token, index) => {
      const weight = weightOf?.(index) ?? 0;
      token.classList.toggle("lit", index === lit);
      token.classList.toggle("strong", weight > 0.55 && index !== lit);
      if (setText(token.lastChild, weight >= 0.005 ? brief(weight) : ""))
        token.style.setProperty("--weight", weight < 0.005 ? 0 : weight ** 0.75);
    });
  }

  return {
    // With a row, what that token attends to; with only a column, who attends to that token.
    draw(weights, { row, column }, rowsShown = weights.rows) {
      // All the lines are drawn once, and only dimmed while those in focus are drawn over them.
      if (drawn?.weights !== weights || drawn.rowsShown !== rowsShown)
        all.replaceChildren(...curves(weights, range(rowsShown), range(weights.columns)));
      drawn = { weights, rowsShown };
      const inFocus =
        row != null
          ? curves(weights, [row], range(weights.columns))
          : column != null
            ? curves(weights, range(rowsShown), [column])
            : [];
      focus.replaceChildren(...inFocus);
      all.classList.toggle("dimmed", row != null || column != null);
      mark(keys, column, row == null ? null : (k) => weights.at(row, k));
      mark(
        queries,
        row,
        row != null || column == null ? null : (q) => (q < rowsShown ? weights.at(q, column) : 0),
      );
      classWhere(queries, "later", (q) => q >= rowsShown);
      if (growing) classWhere(keys, "later", (k) => k >= rowsShown);
    },
    reveal: (row) => (scroller.scrollLeft = queryAt[row] - scroller.clientWidth / 2),
    queries,
  };
}
