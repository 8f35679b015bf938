// The Masks page: the batch, then one head's scores on their way through the mask and softmax.

import { hatchLegend, legend } from "../colours.js";
import { classWhere, el, panel } from "../dom.js";
import { heatmap } from "../heatmap.js";
import { cellLines } from "../labels.js";
import { number } from "../numbers.js";
import { matrices } from "../tensors.js";

export function masksScene(root, scene, { tip, colours, room }) {
  const { axes, say } = scene;
  const [[scores], [mask], [masked], [weights]] = [
    scene.scores,
    scene.mask,
    scene.masked_scores,
    scene.weights,
  ].map(matrices);
  const signed = colours.signed(scene.limit);
  const stages = [
    { name: "scores", matrix: scores, scale: signed, legend: legend(signed, say.score) },
    {
      name: "mask",
      matrix: mask,
      scale: colours.open,
      mask,
      write: null,
      legend: el("span.legend", {}, el("i.open"), say.open, hatchLegend(say.masked)),
    },
    {
      name: "masked_scores",
      matrix: masked,
      scale: signed,
      mask,
      legend: el("span.legends", {}, legend(signed, say.score), hatchLegend("−∞")),
    },
    {
      name: "weights",
      matrix: weights,
      scale: colours.weight,
      mask,
      legend: el("span.legends", {}, legend(colours.weight, say.weight), hatchLegend("0")),
    },
  ];

  const chips = scene.batch.map(({ tokens, real }) =>
    tokens.map((token, i) => el(real[i] ? "span.chip" : "span.chip.hatch", {}, token)),
  );
  const shown = scene.batch.findIndex((row) => row.shown);
  const table = el(
    ".batch",
    { style: `grid-template-columns: repeat(${axes.keys.length + 1}, auto)`, "data-testid": "batch" },
    chips.flatMap((row, index) => [el("b", {}, index === shown ? say.drawn_below : say.beside_it), ...row]),
  );
  const boxes = stages.map(() => el(".centred"));
  root.append(
    panel("of-batch", [el("b", {}, axes.columns), el("span.hint", {}, say.hover_cell)], table),
    el(
      ".stages",
      {},
      stages.map((stage, i) =>
        panel(
          "of-stage",
          [el("b", {}, say[`stage_${stage.name}`] ?? scene.formula)],
          boxes[i],
          el("footer", {}, stage.legend),
        ),
      ),
    ),
  );

  // The padding is what there is to see, and it comes last.
  const padding = table.querySelector(".hatch");
  if (padding) table.scrollLeft = padding.offsetLeft - table.clientWidth * 0.6;

  function point(event, place) {
    const { row, column } = place;
    for (const map of maps) map.light(place);
    classWhere(chips[shown], "lit", (i) => i === column);
    if (row == null || column == null) return tip.hide();
    tip.show(
      event,
      cellLines(axes, say, place),
      `${say.score} ${number(scores.at(row, column))}`,
      mask.at(row, column) ? say.open : `${say.masked}: ${number(masked.at(row, column))}`,
      el("b", {}, `${say.weight} ${number(weights.at(row, column))}`),
    );
  }

  const maps = stages.map((stage, i) => {
    const map = heatmap(boxes[i], axes, { name: stage.name, height: Math.max(260, room - 240), point });
    map.draw(stage.matrix, stage.scale, stage.mask, { write: stage.write });
    return map;
  });
}
