// A table with a row for each token, whose cells are words, numbers, bars or vectors.

import { el, panel } from "./dom.js";
import { fill } from "./labels.js";
import { clamp, number, range } from "./numbers.js";
import { pointing } from "./pointer.js";
import { matrices } from "./tensors.js";

const ROWS_IN_VIEW = 24; // on each side of the chosen one

function vectorCanvas(column, matrix, row, { colours, tip, say }) {
  const scale = colours.signed(column.limit);
  const image = new ImageData(matrix.columns, 1);
  for (const i of range(matrix.columns))
    image.data.set([...scale.colour(matrix.at(row, i)), 255 * scale.opacity(matrix.at(row, i))], 4 * i);
  const point = (event) => {
    const box = canvas.getBoundingClientRect();
    const i = clamp(
      Math.floor(((event.clientX - box.left) / box.width) * matrix.columns),
      0,
      matrix.columns - 1,
    );
    const where = column.units
      ? fill(say.unit, { unit: column.units[i] })
      : fill(say.dimension, { dimension: i });
    tip.show(event, `${column.title}, ${where}`, el("b", {}, number(matrix.at(row, i))));
  };
  const canvas = el("canvas", { width: matrix.columns, height: 1, ...pointing(point, tip.hide) });
  canvas.getContext("2d", { willReadFrequently: true }).putImageData(image, 0, 0);
  return canvas;
}

// A thousand canvases take seconds, so those far from the chosen row wait until they are scrolled to.
function vectorCells(column, tools, chosen) {
  const [matrix] = matrices(column.values);
  const [left, width] = column.marked ?? [];
  const strips = range(matrix.rows).map(() =>
    el(".strip", {}, column.marked && el("i", { style: `left:${100 * left}%; width:${100 * width}%` })),
  );
  const paint = (strip) => {
    observer.unobserve(strip);
    strip.prepend(vectorCanvas(column, matrix, strips.indexOf(strip), tools));
  };
  const observer = new IntersectionObserver((seen) => {
    for (const each of seen) if (each.isIntersecting) paint(each.target);
  });
  tools.signal.addEventListener("abort", () => observer.disconnect());
  for (const [row, strip] of strips.entries()) {
    if (Math.abs(row - chosen) < ROWS_IN_VIEW) paint(strip);
    else observer.observe(strip);
  }
  return strips.map((strip) => el("td.strips", {}, strip));
}

function ledgerCells(column, tools, chosen = 0) {
  if (column.kind === "strips") return vectorCells(column, tools, chosen);
  return column.values.map((value, row) => {
    const share = column.shares?.[row];
    const cell = el(
      `td.${column.kind}${column.faint ? ".faint" : ""}`,
      {},
      column.kind === "bars" ? el(`span.${column.colour}`, {}, value) : value,
    );
    if (share != null) cell.style.setProperty("--share", share);
    if (column.kind === "guesses") cell.append(el("small", {}, ` ${Math.round(100 * share)}%`));
    return cell;
  });
}

export function ledgerPanel(ledger, tools) {
  const { columns, chosen, sends, keeps, scrolls, first = 0 } = ledger;
  const cells = columns.map((column) => ledgerCells(column, tools, chosen));
  const margin = (side) =>
    columns.some((column) => column[side]) &&
    el(
      "tr",
      {},
      columns.map(({ kind, [side]: content }) =>
        content?.kind ? ledgerCells(content, tools)[0] : el(`td.${kind}`, {}, content),
      ),
    );
  const rows = range(cells[0].length).map((row) => {
    const take = () => tools.send({ ...keeps, [sends]: first + row });
    const picking = { onclick: take, onkeydown: (event) => event.key === "Enter" && take(), tabindex: 0 };
    return el(
      "tr",
      sends ? { "aria-selected": row === chosen, ...(tools.send && picking) } : {},
      cells.map((column) => column[row]),
    );
  });
  const titles = el(
    "tr",
    {},
    columns.map((column) => el(`th.${column.kind}`, {}, column.title)),
  );
  const table = el(
    ".scroller",
    {},
    el(
      "table",
      {},
      el("thead", {}, titles, margin("head")),
      el("tbody", {}, rows),
      el("tfoot", {}, margin("foot")),
    ),
  );
  const slider =
    scrolls &&
    tools.send &&
    el("input", {
      type: "range",
      max: scrolls.rows - 1,
      value: scrolls.row,
      "aria-label": tools.say.token,
      onchange: () => tools.send({ row: slider.value }),
    });
  const sum =
    ledger.sum &&
    el(
      ".sum",
      { "data-testid": "cell-sum" },
      ledger.sum.map((line) => el("div", {}, line)),
    );
  const root = panel(
    "of-ledger",
    [el("b", {}, ledger.title), slider, el("span.hint", {}, ledger.hint)],
    table,
    sum,
  );
  root.style.setProperty("--strips", columns.filter((column) => column.kind === "strips").length);
  function reveal() {
    if (rows[chosen]) table.scrollTop = rows[chosen].offsetTop - table.clientHeight / 2;
    table.classList.toggle("pinned", table.scrollWidth > table.clientWidth);
  }
  return { root, table, rows, reveal };
}
