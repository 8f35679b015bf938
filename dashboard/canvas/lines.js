// Attention as lines between two rows of tokens: the keys above, the queries below.

const FAINTEST_LINE = 0.02;

function lines(parent, axes, { point, pick, height, growing }) {
  const token = (place, ...content) =>
    el(".token", { onclick: () => pick?.(place), ...pointing((event) => point(event, place), () => point(null, {})) }, ...content, el("em"));
  const keys = axes.keys.map((key, column) => token({ column }, el("span", {}, key)));
  keys.forEach((key, column) => key.classList.toggle("hidden", Boolean(axes.hidden?.[column])));
  const queries = axes.queries.map((_, row) => token({ row }, el("span", {}, rowLabel(axes, row))));
  const svg = el("svg", { height });
  const scroller = parent.appendChild(
    el(".lines", {}, el("div", {}, el(".keys", { "data-testid": "keys" }, keys), svg, el(".queries", { "data-testid": "queries" }, queries))),
  );
  for (const size of [1, 0.92, 0.84, 0.76]) {
    scroller.style.fontSize = `${size * 1.1}rem`;
    if (scroller.scrollWidth <= scroller.clientWidth) break;
  }
  const middles = (tokens) => tokens.map((token) => token.offsetLeft + token.offsetWidth / 2);
  const [keyAt, queryAt] = [middles(keys), middles(queries)];

  function mark(tokens, lit, weightOf) {
    tokens.forEach((token, index) => {
      const weight = weightOf?.(index) ?? 0;
      token.classList.toggle("lit", index === lit);
      token.classList.toggle("strong", weight > 0.55 && index !== lit);
      token.style.setProperty("--weight", weight ** 0.75);
      token.lastChild.textContent = weight >= 0.005 ? brief(weight) : "";
    });
  }

  return {
    // With a row, what that token attends to; with only a column, who attends to that token.
    draw(weights, { row, column }, rowsShown = weights.rows) {
      const paths = [];
      for (let q = 0; q < rowsShown; q++) {
        for (let k = 0; k < weights.columns; k++) {
          const weight = weights.at(q, k);
          if (weight < FAINTEST_LINE) continue;
          const inFocus = row != null ? q === row : column == null || k === column;
          paths.push(
            el("path", {
              d: `M${keyAt[k]},0 C${keyAt[k]},${height / 2} ${queryAt[q]},${height / 2} ${queryAt[q]},${height}`,
              "stroke-width": 1 + 4.5 * weight,
              opacity: weight ** 0.75 * (inFocus ? 0.95 : 0.13),
            }),
          );
        }
      }
      svg.replaceChildren(...paths);
      mark(keys, column, row == null ? null : (k) => weights.at(row, k));
      mark(queries, row, row != null || column == null ? null : (q) => (q < rowsShown ? weights.at(q, column) : 0));
      queries.forEach((query, q) => query.classList.toggle("later", q >= rowsShown));
      if (growing) keys.forEach((key, k) => key.classList.toggle("later", k >= rowsShown));
    },
    reveal: (row) => (scroller.scrollLeft = queryAt[row] - scroller.clientWidth / 2),
    queries,
  };
}
