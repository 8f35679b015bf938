// A matrix with its labels, which follows the pointer and the arrow keys.

import { paintCells, penFor } from "./cells.js";
import { classWhere, el } from "./dom.js";
import { rowLabel } from "./labels.js";
import { brief, clamp, range } from "./numbers.js";
import { pointing } from "./pointer.js";

// `point(event, {row, column})` is told what the pointer is on: a cell, a label, or nothing.
export function heatmap(parent, axes, { name, height, point, pick }) {
  const leave = () => point(null, {});
  const label = (spec, place, content) =>
    el(
      spec,
      pointing((event) => point(event, place), leave),
      content,
    );
  const rowLabels = axes.queries.map((_, row) => label("span", { row }, rowLabel(axes, row)));
  const columnLabels = axes.keys.map((key, column) =>
    label("span", { column }, el(key.length > 1 ? "b" : "b.short", {}, key)),
  );
  classWhere(columnLabels, "hidden", (column) => axes.hidden?.[column]);
  const [rows, columns] = [rowLabels.length, columnLabels.length];
  const cellAt = (event) => {
    const box = canvas.getBoundingClientRect();
    const index = (offset, size, count) => clamp(Math.floor((offset / size) * count), 0, count - 1);
    return {
      row: index(event.clientY - box.top, box.height, rows),
      column: index(event.clientX - box.left, box.width, columns),
    };
  };
  // The arrow keys move a cursor over the cells, and Enter picks one.
  let cursor = { row: 0, column: 0 };
  function onkeydown(event) {
    const [down, right] =
      { ArrowLeft: [0, -1], ArrowRight: [0, 1], ArrowUp: [-1, 0], ArrowDown: [1, 0] }[event.key] ?? [];
    if (event.key === "Enter") pick?.(cursor);
    if (down == null) return;
    event.preventDefault();
    cursor = {
      row: clamp(cursor.row + down, 0, rows - 1),
      column: clamp(cursor.column + right, 0, columns - 1),
    };
    const box = canvas.getBoundingClientRect();
    point(
      { clientX: box.left + (cursor.column + 0.5) * cell, clientY: box.top + (cursor.row + 0.5) * cell },
      cursor,
    );
  }
  const canvas = el("canvas", {
    "data-testid": name,
    tabindex: 0,
    onkeydown,
    onblur: leave,
    onmousedown: (event) => event.preventDefault(), // a click leaves the arrow keys with the player or the tour
    role: "img",
    "aria-label": `${axes.rows} × ${axes.columns}`,
    onclick: (event) => pick?.(cellAt(event)),
    ...pointing((event) => point(event, cellAt(event)), leave),
  });
  const [across, down] = [el(".band"), el(".band")];
  const [left, top] = [el(".row-labels", {}, rowLabels), el(".column-labels", {}, columnLabels)];
  const root = parent.appendChild(
    el(".heatmap", {}, el("div"), top, left, el(".cells", {}, canvas, across, down)),
  );

  // The labels' size depends on the cells', and the room for cells on the labels'. Twice settles it,
  // and once is enough where the labels are already at their smallest.
  let cell = Math.min(24, Math.floor(height / rows) || 1);
  for (const _ of range(cell < 12 ? 1 : 2)) {
    root.style.setProperty("--cell", `${cell}px`);
    const fit = Math.min(
      (parent.clientWidth - left.offsetWidth - 2) / columns,
      (height - top.offsetHeight) / rows,
      58,
    );
    cell = fit < 6 ? Math.max(fit, 0.25) : Math.floor(fit);
  }
  root.style.setProperty("--cell", `${cell}px`);
  root.classList.toggle(
    "upright",
    cell > 12 && columnLabels.every((label) => label.firstChild.offsetHeight + 3 < cell),
  );
  const every = Math.ceil(9 / cell); // where labels would overlap, only some are shown
  for (const labels of [rowLabels, columnLabels]) classWhere(labels, "skipped", (i) => i % every > 0);

  return {
    draw(matrix, scale, mask, { write = brief, rowsShown = rows } = {}) {
      const pen = penFor(canvas, columns * cell, rows * cell);
      paintCells(pen, { x: 0, y: 0, cell }, matrix, scale, mask);
      const style = getComputedStyle(root);
      Object.assign(pen, {
        font: `${Math.min(13, cell * 0.42)}px ${style.fontFamily}`,
        textAlign: "center",
        textBaseline: "middle",
      });
      for (const row of write && cell >= 21 ? range(rows) : []) {
        for (const column of range(columns)) {
          const value = matrix.at(row, column);
          if (Math.abs(value) < 0.05) continue;
          const onDark = value !== -Infinity && scale.opacity(value) > 0.62;
          pen.fillStyle = onDark ? style.getPropertyValue("--st-background-color") : style.color;
          pen.fillText(write(value), (column + 0.5) * cell - 0.5, (row + 0.5) * cell, cell - 3);
        }
      }
      pen.clearRect(0, rowsShown * cell, columns * cell, rows * cell);
      classWhere(rowLabels, "later", (row) => row >= rowsShown);
      if (axes.kind !== "decoder") return;
      pen.clearRect(rowsShown * cell, 0, columns * cell, rows * cell);
      classWhere(columnLabels, "later", (column) => column >= rowsShown);
    },
    light({ row, column }) {
      classWhere(rowLabels, "lit", (i) => i === row);
      classWhere(columnLabels, "lit", (i) => i === column);
      across.style.cssText =
        row == null ? "" : `display:block; inset-inline:0; top:${row * cell}px; height:${cell}px`;
      down.style.cssText =
        column == null ? "" : `display:block; inset-block:0; left:${column * cell}px; width:${cell}px`;
    },
  };
}
