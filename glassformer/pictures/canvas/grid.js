// Every head's attention, small, on one canvas: a row for each layer, and a last column for its mean.

import { paintCells, penFor } from "./cells.js";
import { el, setText } from "./dom.js";
import { fill } from "./labels.js";
import { brief, range } from "./numbers.js";

export function headGrid(parent, { maps, mask, scale, layers, dense, badges, say, height, choose, tip }) {
  const slots = maps.length / layers;
  const { rows, columns } = mask;
  const width = parent.clientWidth - (dense ? 10 : 0); // room for a scroll bar
  const [margin, heading, footing, gap, least] = dense
    ? [22, 20, 0, 5, 30]
    : [width < 450 ? 44 : 54, 20, 20, 8, 44];
  const pitchX = (width - margin) / slots;
  const cell = Math.min(
    (pitchX - gap) / columns,
    Math.max(least, (height - heading) / layers - footing - 4) / rows,
  );
  const pitchY = Math.max(rows * cell, least) + footing + 4;
  const canvas = el("canvas");
  const place = (x, y, w, h) => `left:${x}px; top:${y}px; width:${w}px; height:${h}px`;
  const pen = penFor(canvas, width, heading + layers * pitchY);

  const buttons = maps.map((map, index) => {
    const [layer, head] = [Math.floor(index / slots), index % slots];
    const [x, y] = [margin + head * pitchX, heading + layer * pitchY];
    paintCells(pen, { x: x + (pitchX - columns * cell) / 2, y: y + (dense ? 2 : 4), cell }, map, scale, mask);
    const name = fill(head === slots - 1 ? say.mean_name : say.head_name, { layer, head });
    const roles = badges?.[layer][head] ?? [];
    return el(
      roles[0]?.switched ? "button.head.switched" : "button.head",
      {
        style: place(x, y, pitchX, pitchY),
        "aria-label": name,
        "data-layer": layer,
        "data-head": head === slots - 1 ? "mean" : head,
        onclick: choose ? () => choose(index) : null,
        onpointermove: (event) =>
          event.pointerType === "touch" ||
          tip.show(
            event,
            el("b", {}, name),
            roles.map((role) => role.detail),
          ),
        onpointerleave: tip.hide,
      },
      el("em"),
      roles.length > 0 &&
        (dense
          ? el("span.sign", {}, roles[0].sign)
          : el("span.badge", {}, roles[0].name, roles.length > 1 && ` +${roles.length - 1}`)),
    );
  });
  const titles = [
    range(slots).map((head) =>
      el(
        "span.title",
        { style: place(margin + head * pitchX, 0, pitchX, heading) },
        head === slots - 1 ? say.mean : dense ? head : fill(say.head, { head }),
      ),
    ),
    range(layers).map((layer) =>
      el(
        "span.title",
        { style: place(0, heading + layer * pitchY, margin, pitchY - footing) },
        dense ? layer : fill(say.layer, { layer }),
      ),
    ),
  ];

  function onkeydown(event) {
    const move = { ArrowLeft: -1, ArrowRight: 1, ArrowUp: -slots, ArrowDown: slots }[event.key];
    const next = buttons[buttons.indexOf(event.target) + move];
    if (!next || !choose) return;
    event.preventDefault();
    choose(buttons.indexOf(next), true);
    next.focus();
  }
  const root = parent.appendChild(
    el(
      choose ? ".grid" : ".grid.fixed",
      { "data-testid": "head-grid", role: "group", onkeydown },
      canvas,
      titles.flat(),
      buttons,
    ),
  );

  return {
    root,
    reveal: (scroller, index) => (scroller.scrollTop = buttons[index].offsetTop - scroller.clientHeight / 2),
    select(chosen) {
      buttons.forEach((button, index) => {
        button.setAttribute("aria-pressed", index === chosen);
        button.tabIndex = index === chosen ? 0 : -1;
      });
    },
    // What each head gives to one cell, with the strongest head marked.
    compare({ row, column }, strongest, exact) {
      buttons.forEach((button, index) => {
        const weight = strongest == null || !exact ? null : maps[index].at(row, column);
        setText(
          button.firstChild,
          weight == null || (dense && weight < 0.05 && index !== strongest) ? "" : brief(weight),
        );
        button.classList.toggle("strongest", index === strongest);
      });
    },
  };
}
