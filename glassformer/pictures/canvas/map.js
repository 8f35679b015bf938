// One map in a panel, with its legend and its numbers on hover.

import { hatchLegend, legend } from "./colours.js";
import { el, panel } from "./dom.js";
import { heatmap } from "./heatmap.js";
import { cellLines } from "./labels.js";
import { number } from "./numbers.js";
import { matrices } from "./tensors.js";

export function mapPanel(map, { colours, tip, say }, ...heading) {
  const [[values], [mask]] = [matrices(map.values), map.mask ? matrices(map.mask) : []];
  const scale = map.signed ? colours.signed(map.limit) : colours.weight;
  const box = el(".centred");
  const legends = el("span.legends", {}, legend(scale, map.quantity), map.masked && hatchLegend(say.masked));
  return {
    root: panel(
      "of-one-map",
      [el("b", { title: map.title }, map.title), ...heading],
      box,
      el("footer", {}, legends, map.footer && el("div", {}, map.footer)),
    ),
    // Only once it is in the page can it know its width.
    draw(name, height, { pick, rest = {} } = {}) {
      const point = (event, place) => {
        cells.light(event ? place : rest);
        if (place.row == null || place.column == null) return tip.hide();
        const quantity = !mask || mask.at(place.row, place.column) ? map.quantity : say.masked_weight;
        tip.show(
          event,
          cellLines(map.axes, say, place),
          el("b", {}, `${quantity} ${number(values.at(place.row, place.column))}`),
        );
      };
      const cells = heatmap(box, map.axes, { name, height, point, pick });
      cells.draw(values, scale, mask);
      cells.light(rest);
    },
  };
}
