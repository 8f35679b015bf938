// The beam search as a tree: a column for each step, its likeliest draft on top.

import { classWhere, el } from "./dom.js";
import { fill } from "./labels.js";
import { number } from "./numbers.js";
import { pointing } from "./pointer.js";

export function beamTree(parent, columns, { say, tip, goTo }) {
  const nodes = columns.map((column, depth) =>
    column.map((node) => {
      const detail = fill(say.draft_score, { total: number(node.total), score: number(node.score) });
      return el(
        node.best ? ".node.best" : ".node",
        {
          onclick: () => goTo(depth - 1),
          ...pointing((event) => tip.show(event, el("b", {}, node.text), detail), tip.hide),
        },
        node.label,
        el("small", {}, node.total.toFixed(1)),
      );
    }),
  );
  const svg = el("svg");
  const stacks = nodes.map((column) => el(".column", {}, column));
  const scroller = parent.appendChild(
    el(".tree", { "data-testid": "beam-tree" }, el("div", {}, svg, stacks)),
  );
  const branches = columns.flatMap((column, depth) =>
    column.flatMap((node, rank) => {
      if (node.parent == null) return [];
      const [from, to] = [nodes[depth - 1][node.parent], nodes[depth][rank]];
      const [x1, x2] = [from.offsetLeft + from.offsetWidth, to.offsetLeft];
      const [y1, y2] = [from, to].map((end) => end.offsetTop + end.offsetHeight / 2);
      const d = `M${x1},${y1} C${(x1 + x2) / 2},${y1} ${(x1 + x2) / 2},${y2} ${x2},${y2}`;
      return el(node.best ? "path.best" : "path", { d });
    }),
  );
  svg.append(...branches);

  return {
    show(step) {
      classWhere(stacks, "now", (depth) => depth === step + 1);
      scroller.scrollLeft = stacks[step + 1].offsetLeft - scroller.clientWidth / 2;
    },
  };
}
