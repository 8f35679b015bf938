// Filling in: for each [MASK], where it looks and what the model would put there.

import { candidateRows } from "../candidates.js";
import { el, panel } from "../dom.js";
import { fill } from "../labels.js";
import { lines } from "../lines.js";
import { clamp } from "../numbers.js";
import { matrices } from "../tensors.js";

export function fillInScene(root, scene, { send, room }) {
  const { say, blanks } = scene;
  const [looks] = matrices(scene.looks);
  const linesBox = el("div");
  const cards = blanks.map((blank, index) => {
    const heading = [
      el("b", {}, fill(say.blank, { number: index + 1 })),
      el("span.hint", {}, send && say.click_to_fill),
    ];
    const rows = candidateRows(blank, say, send && (({ text, pair }) => send({ text, pair })));
    const card = panel("of-candidates", heading, el(".candidates", { "data-testid": "candidates" }, rows));
    card.onpointerenter = () => point(null, blank);
    return card;
  });
  root.append(
    panel("of-looks", [el("b", {}, say.looks_around), el("span.hint", {}, scene.head_name)], linesBox),
    el(".blanks", {}, cards),
  );

  const point = (_, { row }) => strip.draw(looks, { row: row ?? blanks[0].row });
  const strip = lines(linesBox, scene.axes, { point, height: clamp(room * 0.18, 64, 170) });
  point(null, {});
}
