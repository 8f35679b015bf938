// Maps side by side.

import { el } from "../dom.js";
import { mapPanel } from "../map.js";

export function mapsScene(root, scene, tools) {
  const panels = scene.maps.map((map) => mapPanel(map, { ...tools, say: scene.say }));
  root.append(
    el(
      ".maps",
      {},
      panels.map((each) => each.root),
    ),
  );
  for (const [index, each] of panels.entries()) each.draw(`map-${index}`, tools.room - 140);
}
