// Filling in: for each [MASK], where it looks and what the model would put there.

function fillInScene(root, scene, { send, room }) {
  const { say, blanks } = scene;
  const [looks] = matrices(scene.looks);
  const linesBox = el("div");
  const cards = blanks.map((blank, index) => {
    const heading = [el("b", {}, fill(say.blank, { number: index + 1 })), el("span.hint", {}, say.click_to_fill)];
    const rows = candidateRows(blank, say, ({ text, pair }) => send({ text, pair }));
    const card = panel("of-candidates", heading, el(".candidates", { "data-testid": "candidates" }, rows));
    card.onpointerenter = () => point(null, blank);
    return card;
  });
  root.append(panel("of-looks", [el("b", {}, say.looks_around), el("span.hint", {}, scene.head_name)], linesBox), el(".blanks", {}, cards));

  const point = (event, { row }) => strip.draw(looks, { row: row ?? blanks[0].row });
  const strip = lines(linesBox, scene.axes, { point, height: clamp(room * 0.18, 64, 170) });
  point(null, {});
}
