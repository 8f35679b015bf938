// The Attention page: one head as lines and as a heatmap, and the grid that picks it.

import { hatchLegend, legend } from "../colours.js";
import { el, panel } from "../dom.js";
import { headGrid } from "../grid.js";
import { heatmap } from "../heatmap.js";
import { cellLines, fill } from "../labels.js";
import { lines } from "../lines.js";
import { clamp, number } from "../numbers.js";
import { matrices } from "../tensors.js";

export function attentionScene(root, scene, { selection, select, send, tip, colours, room }) {
  const { axes } = scene;
  const say = { ...scene.say, ...scene.mean_is };
  const maps = matrices(scene.weights);
  const [[mask], [gridMask], [strongestHead]] = [scene.mask, scene.grid_mask, scene.strongest].map(matrices);
  // For a long text `maps` are thumbnails, and one head comes in full.
  const inFull = scene.in_full && matrices(scene.in_full.map)[0];
  const opened = () => inFull ?? maps[chosen()];
  const [scale, quantity] = scene.limit
    ? [colours.signed(scene.limit), say.value]
    : [colours.weight, scene.quantity ?? say.weight];
  const [layers, slots] = scene.weights.shape;
  const chosen = () => selection.layer * slots + (selection.mean ? slots - 1 : selection.head);
  const dense = layers > 4 || slots > 7;
  const canChoose = send || !inFull;
  const hint = inFull
    ? [say.shrunk, canChoose && say.click_to_open].filter(Boolean).join(" ")
    : say.click_head;
  let pinned = Object.fromEntries(
    Object.entries({ row: selection.row, column: selection.key }).filter(([, index]) => index >= 0),
  );

  const [title, roles, answer] = [
    el("b", { "data-testid": "head-name" }),
    el("footer"),
    el("span.hint", { "data-testid": "link-answer" }),
  ];
  const [linesBox, gridBox, mapBox] = [el("div"), el("div"), el(".centred")];
  const legends = el("span.legends", {}, legend(scale, quantity), scene.masked && hatchLegend(say.masked));
  root.append(
    el(
      dense ? ".attention.dense" : ".attention",
      {},
      panel(
        "of-lines",
        [el("b", {}, axes.columns), el("span.hint", {}, say.hover_token)],
        linesBox,
        el("header", {}, el("b", {}, axes.rows)),
      ),
      panel("of-map", [title, legends], mapBox, roles),
      panel("of-grid", [el("b", {}, dense ? say.all_heads_dense : say.all_heads), answer], gridBox),
    ),
  );

  function point(event, place) {
    light(event ? { ...(place.row != null && place.column != null ? {} : pinned), ...place } : pinned);
    if (!event || place.row == null || place.column == null) return tip.hide();
    const value = mask.at(place.row, place.column) ? quantity : say.masked_weight;
    tip.show(
      event,
      cellLines(axes, say, place),
      el("b", {}, `${value} ${number(opened().at(place.row, place.column))}`),
    );
  }

  // Two clicked tokens, or one clicked cell, ask which head links the two.
  function pick(place) {
    const again = Object.entries(place).every(([axis, index]) => pinned[axis] === index);
    pinned = again ? {} : { ...pinned, ...place };
    select({ row: pinned.row ?? -1, key: pinned.column ?? -1 });
    light(pinned);
  }

  function light(place) {
    strip.draw(opened(), place);
    map.light(place);
    const { row, column } = place;
    if (row == null || column == null || !mask.at(row, column)) {
      answer.textContent = hint;
      return grid.compare(place, null);
    }
    if (strongestHead.at(row, column) < 0) {
      answer.textContent = say.no_link;
      return grid.compare(place, null);
    }
    const [layer, head] = [
      Math.floor(strongestHead.at(row, column) / (slots - 1)),
      strongestHead.at(row, column) % (slots - 1),
    ];
    const query = (axes.kind === "cross" ? axes.predicted : axes.queries)[row];
    answer.textContent = fill(say.strongest, { query, key: axes.keys[column], layer, head });
    grid.compare(place, layer * slots + head, !inFull);
  }

  function choose(index) {
    const [layer, head] = [Math.floor(index / slots), index % slots];
    select(head === slots - 1 ? { layer, mean: 1 } : { layer, head, mean: 0 });
    if (inFull) grid.select(index);
    else draw();
  }

  function draw() {
    title.textContent = fill(selection.mean ? say.mean_name : say.head_name, selection);
    const found = selection.mean
      ? [{ detail: say.mean_detail }]
      : scene.badges?.[selection.layer][selection.head];
    roles.textContent = found ? found.map((role) => role.detail).join(" ") || say.no_role : "";
    if (scene.hidden) roles.prepend(el("b", {}, `${scene.hidden[chosen()]} `));
    map.draw(opened(), scale, mask);
    grid.select(chosen());
    light(pinned);
  }

  const strip = lines(linesBox, axes, { point, pick, height: clamp(room * (dense ? 0.1 : 0.14), 52, 170) });
  // The lines stand above the grid or, if the grid needs a whole column, above the heatmap.
  const belowLines = room - linesBox.parentElement.offsetHeight - 8;
  const stacked = gridBox.parentElement.offsetLeft === mapBox.parentElement.offsetLeft;
  const [gridHeight, mapHeight] = stacked
    ? [300, 420]
    : dense
      ? [room - 50, belowLines - 80]
      : [belowLines - 46, room - 100];
  linesBox.parentElement.hidden = Boolean(scene.limit); // a line can show a weight, but not a signed score
  const grid = headGrid(gridBox, {
    maps,
    mask: gridMask,
    scale,
    layers,
    dense,
    badges: scene.badges,
    say,
    height: gridHeight,
    choose: canChoose && choose,
    tip,
  });
  const map = heatmap(mapBox, axes, { name: "heatmap", height: mapHeight, point, pick });
  draw();
  gridBox.style.cssText = `max-height:${Math.max(gridHeight + 4, dense ? 440 : 1000)}px; overflow: hidden auto; scrollbar-width: thin`;
  grid.reveal(gridBox, chosen());
  grid.root.dataset.text = scene.text;
}
