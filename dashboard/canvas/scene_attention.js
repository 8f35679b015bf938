// The Attention page: one head as lines and as a heatmap, and the grid that picks it.

function attentionScene(root, scene, { selection, select, tip, colours, room }) {
  const { axes, say } = scene;
  const maps = matrices(scene.weights);
  const [[mask], [strongestHead]] = [matrices(scene.mask), matrices(scene.strongest)];
  const [layers, slots] = scene.weights.shape;
  const chosen = () => selection.layer * slots + (selection.mean ? slots - 1 : selection.head);
  let pinned = {};

  const [title, roles, answer] = [el("b", { "data-testid": "head-name" }), el("footer"), el("span.hint", { "data-testid": "link-answer" })];
  const [linesBox, gridBox, mapBox] = [el("div"), el("div"), el(".centred")];
  const legends = el("span.legends", {}, legend(colours.weight, say.weight), axes.kind === "decoder" && hatchLegend(say.masked));
  root.append(
    el(
      ".attention",
      {},
      panel("of-lines", [el("b", {}, axes.columns), el("span.hint", {}, say.hover_token)], linesBox, el("header", {}, el("b", {}, axes.rows))),
      panel("of-map", [title, legends], mapBox, roles),
      panel("of-grid", [el("b", {}, say.all_heads), answer], gridBox),
    ),
  );

  function point(event, place) {
    light(event ? { ...(place.row != null && place.column != null ? {} : pinned), ...place } : pinned);
    if (!event || place.row == null || place.column == null) return tip.hide();
    const value = mask.at(place.row, place.column) ? say.weight : say.masked_weight;
    tip.show(event, cellLines(axes, say, place), el("b", {}, `${value} ${number(maps[chosen()].at(place.row, place.column))}`));
  }

  // Two clicked tokens, or one clicked cell, ask which head links the two.
  function pick(place) {
    const again = Object.entries(place).every(([axis, index]) => pinned[axis] === index);
    pinned = again ? {} : { ...pinned, ...place };
    light(pinned);
  }

  function light(place) {
    strip.draw(maps[chosen()], place);
    map.light(place);
    const { row, column } = place;
    if (row == null || column == null || !mask.at(row, column)) {
      answer.textContent = say.click_head;
      return grid.compare(place, null);
    }
    const [layer, head] = [Math.floor(strongestHead.at(row, column) / (slots - 1)), strongestHead.at(row, column) % (slots - 1)];
    const query = (axes.kind === "cross" ? axes.predicted : axes.queries)[row];
    answer.textContent = fill(say.strongest, { query, key: axes.keys[column], layer, head });
    grid.compare(place, layer * slots + head);
  }

  function choose(index) {
    const [layer, head] = [Math.floor(index / slots), index % slots];
    select(head === slots - 1 ? { layer, mean: 1 } : { layer, head, mean: 0 });
    draw();
  }

  function draw() {
    title.textContent = fill(selection.mean ? say.mean_name : say.head_name, selection);
    const found = selection.mean ? [{ detail: say.mean_detail }] : scene.badges[selection.layer][selection.head];
    roles.textContent = found.map((role) => role.detail).join(" ") || say.no_role;
    map.draw(maps[chosen()], colours.weight, mask);
    grid.select(chosen());
    light(pinned);
  }

  const strip = lines(linesBox, axes, { point, pick, height: clamp(room * 0.14, 64, 170) });
  const gridHeight = room - linesBox.parentElement.offsetHeight - 54;
  const grid = headGrid(gridBox, { maps, mask, scale: colours.weight, layers, badges: scene.badges, say, height: gridHeight, choose, tip });
  const map = heatmap(mapBox, axes, { name: "heatmap", height: room - 100, point, pick });
  draw();
  grid.root.dataset.text = scene.text;
}
