// The Decoding page: a player that steps through the writing of the output.

import { candidateRows } from "../candidates.js";
import { hatchLegend } from "../colours.js";
import { classWhere, el, panel } from "../dom.js";
import { heatmap } from "../heatmap.js";
import { fill } from "../labels.js";
import { lines } from "../lines.js";
import { clamp } from "../numbers.js";
import { matrices } from "../tensors.js";
import { beamTree } from "../tree.js";

const STEP_MILLISECONDS = 900;
const READ_SHOWN = 30;

export function decodingScene(root, scene, { selection, select, send, tip, colours, room, signal }) {
  const { say, steps, first } = scene; // `first` is the row that predicts the first token of the output
  const [[looks], [mask]] = [matrices(scene.looks), matrices(scene.mask)];
  const last = steps.length - 1;
  let step = Math.min(selection.step, last);
  let timer = null;

  const control = (name, onclick) =>
    el(`button.control.${name}`, { "aria-label": say[name], title: say[name], onclick });
  const stepBy = (move) => goTo(step + move);
  const play = control("play", () => (timer ? goTo(step) : start()));
  const slider = el("input", {
    type: "range",
    min: 0,
    max: last,
    "aria-label": say.step,
    oninput: () => goTo(Number(slider.value)),
  });
  const counter = el("b", { "data-testid": "step" });
  const canForce = send && !scene.typed;
  const undo =
    canForce &&
    scene.forced > 0 &&
    el("button.link", { onclick: () => send({ force: "", step }) }, say.unforce);
  const player = el(
    ".player",
    { tabindex: -1 },
    control("back", () => stepBy(-1)),
    play,
    control("forward", () => stepBy(1)),
    counter,
    slider,
    undo,
  );
  const [linesBox, maskBox, treeBox] = [el("div"), el(".centred"), el("div")];
  const [read, candidates] = [
    el(".read", { "data-testid": "read" }),
    el(".candidates", { "data-testid": "candidates" }),
  ];
  root.append(
    player,
    el(
      ".decoding",
      {},
      scene.tree && panel("of-tree", [el("b", {}, say.tree), el("span.hint", {}, say.tree_hint)], treeBox),
      panel(
        "of-looks",
        [el("b", {}, scene.reads_itself ? say.looks_back : say.looks), el("span.hint", {}, scene.head_name)],
        linesBox,
      ),
      panel(
        "of-candidates",
        [
          el("b", {}, say.candidates),
          el("span.hint", {}, scene.typed ? say.typed_hint : send && say.click_candidate),
        ],
        read,
        candidates,
      ),
      panel(
        "of-mask",
        [
          el("b", {}, say.growing_mask),
          el("span.legend", {}, el("i.open"), say.open, hatchLegend(say.masked)),
        ],
        maskBox,
      ),
    ),
  );

  function draw() {
    counter.textContent = fill(say.step_of, { step: step + 1, steps: steps.length });
    slider.value = step;
    read.replaceChildren(
      el("span.hint", {}, say.has_read, first + step >= READ_SHOWN && " …"),
      ...scene.self.queries
        .slice(0, first + step + 1)
        .slice(-READ_SHOWN)
        .map((token) => el("span.chip", {}, token)),
      el("span.chip.lit", {}, "?"),
    );
    const force = ({ piece, chosen }) =>
      chosen || send({ force: [...scene.pieces.slice(0, step), piece].join(" "), step });
    candidates.replaceChildren(...candidateRows(steps[step], say, canForce && force));
    map.draw(mask, colours.open, mask, { write: null, rowsShown: first + step + 1 });
    point(null, {});
    strip.reveal(first + step);
    tree?.show(step);
  }

  function point(_, place) {
    const row = Math.min(place.row ?? Infinity, first + step);
    strip.draw(looks, { row }, first + step + 1);
    map.light({ row });
  }

  function moveTo(next) {
    step = clamp(next, 0, last);
    // While it plays the address waits, or each step would be an entry in the browser's history.
    if (timer) selection.step = step;
    else select({ step }, 400);
    draw();
  }

  function goTo(next) {
    pause();
    moveTo(next);
  }

  function start() {
    timer = setInterval(() => (step < last ? moveTo(step + 1) : goTo(step)), STEP_MILLISECONDS);
    moveTo(step === last ? 0 : step + 1);
    play.classList.add("playing");
  }

  function pause() {
    clearInterval(timer);
    timer = null;
    play.classList.remove("playing");
  }

  function onKey(event) {
    const move = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
    const elsewhere = event.target !== document.body && !root.contains(event.target);
    if (move && !elsewhere && !event.altKey && !event.metaKey && !event.defaultPrevented) take(event, move);
  }

  // At either end the key is left to the tour.
  function take(event, move) {
    if (step === clamp(step + move, 0, last)) return;
    event.preventDefault();
    stepBy(move);
  }

  const tree = scene.tree && beamTree(treeBox, scene.tree, { say, tip, goTo });
  const strip = lines(linesBox, scene.cross, {
    point,
    pick: ({ row }) => row != null && goTo(row - first),
    growing: scene.reads_itself,
    height: clamp(room * 0.12, 56, 150),
  });
  classWhere(strip.queries, "forced", (row) => row >= first && row < first + scene.forced);
  const maskHeight = Math.max(270, room - linesBox.parentElement.offsetHeight - 104);
  const map = heatmap(maskBox, scene.self, { name: "growing-mask", height: maskHeight, point });
  document.addEventListener("keydown", onKey, { signal });
  document.addEventListener("glassformer-step", (event) => take(event, event.detail), { signal });
  signal.addEventListener("abort", pause);
  // Take the arrow keys from the tab that was just clicked, but not from a field or a slider in use.
  if (!document.activeElement.matches("input, [role=slider]")) player.focus({ preventScroll: true });
  draw();
}
