// The dashboard, a notebook or an exported page calls `show` with each scene.
// Nothing is redrawn unless the scene, the theme or the size changed.

import { scales } from "./colours.js";
import { el } from "./dom.js";
import { tooltip } from "./pointer.js";
import { attentionScene } from "./scenes/attention.js";
import { decodingScene } from "./scenes/decoding.js";
import { fillInScene } from "./scenes/fill_in.js";
import { filmScene } from "./scenes/film.js";
import { diagramScene, ledgersScene } from "./scenes/inside.js";
import { mapsScene } from "./scenes/maps.js";
import { masksScene } from "./scenes/masks.js";
import { tourScene } from "./scenes/tour.js";
import { whatIfScene } from "./scenes/what_if.js";

const SCENES = {
  attention: attentionScene,
  masks: masksScene,
  decoding: decodingScene,
  fill_in: fillInScene,
  diagram: diagramScene,
  ledgers: ledgersScene,
  what_if: whatIfScene,
  maps: mapsScene,
  film: filmScene,
  tour: tourScene,
};
const FOCUSABLE = "button, select, input, [tabindex]";
const mounted = new Map();

// As if nothing were scrolled.
function topOnPage(node) {
  let top = node.getBoundingClientRect().top;
  for (let above = node.parentElement; above; above = above.parentElement) top += above.scrollTop;
  return top;
}

function mount(parent) {
  const root = parent.appendChild(el(".gf"));
  const state = { root };

  function send(changes) {
    clearTimeout(state.timer);
    state.send(changes);
  }

  state.redraw = () => {
    const { scene, selection } = state;
    const look = [
      scene.identity,
      root.clientWidth,
      getComputedStyle(root).getPropertyValue("--st-text-color"),
    ].join();
    if (look === state.look || !root.clientWidth) return;
    const isFirst = !state.life;
    state.look = look;
    state.life?.abort();
    state.life = new AbortController();
    root.style.minHeight = `${root.offsetHeight}px`; // or the page would jump while it is empty
    const focused = [...root.querySelectorAll(FOCUSABLE)].findIndex((node) => node.matches(":focus-visible"));
    root.replaceChildren();
    root.style.setProperty("--slate", scene.scales.slate);
    SCENES[scene.type](root, scene, {
      selection,
      // The picture changes at once; the server is told afterwards, only to keep the URL right.
      select(changes, delay = 0) {
        Object.assign(selection, changes);
        clearTimeout(state.timer);
        state.timer = setTimeout(() => state.send(selection), delay);
      },
      // With no server there is no `send`, and a scene leaves out whatever would need it.
      send: scene.offline ? null : send,
      tip: tooltip(root),
      colours: scales(root, scene.scales),
      room: scene.room ?? Math.max(innerWidth < 800 ? 480 : 380, innerHeight - topOnPage(root) - 44),
      signal: state.life.signal,
    });
    root.style.minHeight = "";
    root.querySelectorAll(FOCUSABLE)[focused]?.focus({ preventScroll: true }); // a keyboard user keeps their place
    // A scene below may have been drawn first, and has less room now.
    const isBelow = (other) => other.root.getBoundingClientRect().top >= root.getBoundingClientRect().bottom;
    for (const other of [...mounted.values()].filter(
      (each) => isFirst && each !== state && each.look && isBelow(each),
    )) {
      other.look = null;
      other.redraw();
    }
  };

  const observer = new ResizeObserver(() => requestAnimationFrame(state.redraw));
  observer.observe(root);
  state.unmount = () => {
    observer.disconnect();
    state.life?.abort();
    clearTimeout(state.timer);
    mounted.delete(parent);
    root.remove();
  };
  mounted.set(parent, state);
  return state;
}

export default function show({ data, parentElement, setTriggerValue }) {
  const state = mounted.get(parentElement) ?? mount(parentElement);
  if (data.identity !== state.scene?.identity) {
    clearTimeout(state.timer);
    Object.assign(state, { scene: data, selection: { ...data.selection } });
  }
  state.send = (changes) => setTriggerValue("changes", { ...changes, seen: data.identity });
  state.redraw();
  return state.unmount;
}
