// The What if page: the intact model beside the broken one.

import { el, panel } from "../dom.js";
import { headGrid } from "../grid.js";
import { mapPanel } from "../map.js";
import { percent } from "../numbers.js";
import { numberPicker } from "../picker.js";
import { pointing } from "../pointer.js";
import { matrices } from "../tensors.js";

function chanceBars({ tokens, before, after }, { say, tip }) {
  const bar = (name, share) => el(`i.${name}`, { style: `height:${100 * share}%` });
  const pairs = tokens.map((token, i) => {
    const lines = [
      el("b", {}, token),
      `${say.before} ${percent(before[i])}`,
      `${say.after} ${percent(after[i])}`,
    ];
    return el(
      ".pair",
      pointing((event) => tip.show(event, lines), tip.hide),
      el("div", {}, bar("before", before[i]), bar("after", after[i])),
      el("span", {}, token),
    );
  });
  const legends = el("span.legend", {}, el("i.before"), say.before, el("i.after"), say.after);
  return panel(
    "of-chances",
    [el("b", {}, say.chances), legends],
    el(".chances", { "data-testid": "chances" }, pairs),
  );
}

export function whatIfScene(root, scene, tools) {
  const { say, grid } = scene;
  const { send, room, colours, tip } = tools;
  const panels = scene.maps.map((map) => mapPanel(map, { ...tools, say }));
  const gridBox = el("div");
  const findings = el(
    ".findings",
    { "data-testid": "findings" },
    scene.findings.map((text) => el("div", {}, text)),
  );
  const switches =
    grid &&
    panel(
      "of-switches",
      [el("b", {}, say.all_heads), el("span.hint", {}, send && say[`click_to_${grid.click}`])],
      gridBox,
    );
  const summary = el(
    ".sides",
    {},
    switches,
    scene.findings.length > 0 && findings,
    scene.chances && chanceBars(scene.chances, { say, tip }),
  );
  const pickers = Object.entries(scene.pickers).map(([name, { labels, values, chosen }]) =>
    numberPicker(
      labels.length,
      chosen,
      (i) => labels[i],
      send && ((i) => send(values[i] === "mean" ? { mean: 1 } : { [name]: values[i] })),
    ),
  );
  const pair = el(
    ".maps",
    {},
    panels.map((each) => each.root),
  );
  const sides = el(".sides", {}, pair, el(".hint", {}, pickers, send && say.click_to_cut));
  root.append(el(grid ? ".what-if.with-grid" : ".what-if", {}, summary, sides));

  const cut = ({ row, column }) => send({ toggle: ["cut", `${scene.kind}.${row}.${column}`] });
  const cutMoved = ({ row, column }) =>
    cut({ row: scene.moved.rows[row] ?? row, column: scene.moved.columns[column] ?? column });
  const above = sides.getBoundingClientRect().top - root.getBoundingClientRect().top;
  const height = Math.max(innerWidth < 800 ? 340 : 220, room - above - pair.offsetHeight - 10);
  for (const [index, each] of panels.entries())
    each.draw(["before", "after"][index], height, { pick: send && [cutMoved, cut][index] });
  if (!grid) return;

  const [layers, slots] = grid.weights.shape;
  function choose(index, byArrow) {
    const [layer, head] = [Math.floor(index / slots), index % slots];
    if (byArrow) return;
    if (head === slots - 1) send({ layer, mean: 1 });
    else
      send(
        grid.click === "look"
          ? { layer, head, mean: 0 }
          : { toggle: [grid.click, `${scene.kind}.${layer}.${head}`] },
      );
  }
  const [maps, [mask]] = [matrices(grid.weights), matrices(grid.grid_mask)];
  const heads = headGrid(gridBox, {
    maps,
    mask,
    scale: colours.weight,
    layers,
    dense: layers > 4 || slots > 7,
    badges: grid.badges,
    say,
    height: room - 140,
    choose: send && choose,
    tip,
  });
  gridBox.style.cssText = `max-height:${Math.max(room - 130, 300)}px; overflow: hidden auto; scrollbar-width: thin`;
  heads.select(grid.chosen);
  heads.root.dataset.text = grid.text;
}
