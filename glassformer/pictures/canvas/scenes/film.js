// The Train page: the attention at every stage of training, with a slider back through time.

import { legend } from "../colours.js";
import { el, panel } from "../dom.js";
import { heatmap } from "../heatmap.js";
import { cellLines, fill } from "../labels.js";
import { number } from "../numbers.js";
import { matrices } from "../tensors.js";

export function filmScene(root, { films, say }, { colours, tip, room }) {
  const last = Math.max(...films.map((film) => film.frames.length)) - 1;
  const slider = el("input", {
    type: "range",
    max: last,
    value: last,
    "aria-label": say.training_step,
    oninput: draw,
  });
  const parts = films.map((film) => ({
    film,
    maps: matrices(film.attention),
    box: el(".centred"),
    step: el("span.hint", { "data-testid": "film-step" }),
    answer: el(".read"),
  }));
  const panels = parts.map(({ film, box, step, answer }) =>
    panel("of-film", [el("b", {}, film.title), step], box, answer),
  );
  root.append(
    el(".player", {}, el("b", {}, say.back_in_time), slider),
    el(".maps", {}, panels),
    el(".hint", {}, legend(colours.weight, say.film_legend)),
  );

  const frameOf = (part) => Math.min(slider.value, part.maps.length - 1);
  for (const part of parts) {
    const point = (event, place) => {
      part.cells.light(place);
      if (place.row == null || place.column == null) return tip.hide();
      tip.show(
        event,
        cellLines(part.film.axes, say, place),
        el("b", {}, `${say.weight} ${number(part.maps[frameOf(part)].at(place.row, place.column))}`),
      );
    };
    part.cells = heatmap(part.box, part.film.axes, { name: "film", height: room - 140, point });
  }

  function draw() {
    for (const part of parts) {
      const { step, written } = part.film.frames[frameOf(part)];
      part.cells.draw(part.maps[frameOf(part)], colours.weight);
      part.step.textContent = fill(say.after_steps, { step });
      const digits = written.map((digit, i) =>
        el(digit === part.film.axes.predicted[i] ? "span.chip.right" : "span.chip.wrong", {}, digit),
      );
      part.answer.replaceChildren(el("span.hint", {}, say.it_writes), ...digits);
    }
  }
  draw();
}
