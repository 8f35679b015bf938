// The Inside page: the diagram that picks a block, and the block's ledgers.

import { el } from "../dom.js";
import { fill } from "../labels.js";
import { ledgerPanel } from "../ledger.js";
import { mapPanel } from "../map.js";
import { clamp } from "../numbers.js";
import { numberPicker } from "../picker.js";

const LEAST_ROW = 19;

export function diagramScene(root, { stacks, say }, { send }) {
  const block = ({ label, shape, role, chosen, changes }) =>
    el(
      "button.block",
      { "data-role": role, "aria-pressed": chosen, disabled: send ? null : "", onclick: () => send(changes) },
      el("span", {}, label),
      el("small", {}, shape),
    );
  const rows = stacks.map(({ name, before, layer, inside, after, onward }) => {
    const label = (i) => fill(say.layer, { layer: i });
    const picker = numberPicker(
      layer.count,
      layer.chosen,
      label,
      send && ((i) => send({ layer: i, kind: layer.kind })),
    );
    return el(
      ".stack",
      {},
      el("b", {}, name),
      before.map(block),
      el(".layer", {}, el("span", {}, picker, el("small", {}, ` ×${layer.count}`)), inside.map(block)),
      after.map(block),
      onward && el("span.hint", {}, onward),
    );
  });
  root.append(el(".diagram", { "data-testid": "diagram" }, rows));
}

export function ledgersScene(root, scene, tools) {
  const { say, picker, heads } = scene;
  const { send } = tools;
  const ledgers = scene.ledgers.map((ledger) => ledgerPanel(ledger, { ...tools, say }));
  const headName = (head) => fill(say.head, { head });
  const headPicker =
    picker && numberPicker(heads.count, heads.chosen, headName, send && ((head) => send({ head })));
  const title = send ? picker?.title : picker?.quantity; // its own title asks for a click
  const map = picker && mapPanel({ ...picker, title }, { ...tools, say }, headPicker);
  const [main] = ledgers;
  main.root.style.setProperty("--row", `${LEAST_ROW}px`); // a long table stays so, and is laid out only once
  root.append(
    el(
      `.ledgers.${scene.layout}`,
      { "data-testid": "ledgers" },
      map?.root,
      ledgers.map((each) => each.root),
    ),
  );

  // Rows share out the room that is left: taller for a short sentence, and scrolling for a long one.
  const room =
    tools.room +
    30 -
    (main.root.offsetHeight - main.table.offsetHeight) -
    (picker ? ledgers[1].root.offsetHeight + 8 : 0);
  const count = main.table.querySelectorAll("tr:has(td)").length;
  const margins = main.table.offsetHeight - count * main.rows[0].offsetHeight + 2;
  main.root.style.setProperty(
    "--row",
    `${clamp(Math.floor((room - margins) / count), LEAST_ROW, scene.ledgers.length > 1 && !picker ? 24 : 44)}px`,
  );
  main.table.style.maxHeight = `${Math.max(room, 200)}px`;
  const pick = send && (({ row, column }) => send({ row, key: column }));
  map?.draw("picker", clamp(tools.room - 70, 220, 420), {
    pick,
    rest: { row: picker.row, column: picker.column },
  });
  for (const each of ledgers) each.reveal();
  if (scene.layout === "halves") main.table.scrollLeft = main.table.scrollWidth; // the last layers say most
}
