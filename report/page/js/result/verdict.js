// The top of the page: the verdict and the picture of the pick, which follow the aim.
import { allowBreaks, createHTML, createMutedText, getElement, setChildren } from "../dom.js";
import { formatCount } from "../format.js";
import { createSwatch } from "../theme.js";
import { formatAimFlag } from "./aims.js";
import { describeSize } from "./model.js";
import { createPlane, defaultProjection } from "./projection.js";
import { getPick } from "./ranking.js";
import { createScatterCanvas } from "./scatter_canvas.js";
import { state, subscribe } from "./state.js";

const MAX_LEGEND_CLUSTERS = 6;

/** Returns the verdict for weights under which the command has stored none. @returns {Verdict} */
function composeVerdict() {
  const [pick, flag] = [getPick(), formatAimFlag()];
  if (!pick) return { headline: "No clustering can be picked under these weights." };
  return {
    headline: `Take ${pick.name}, with ${describeSize(pick)}`,
    reason: `it is the best ${state.aim ? `for the aim ${state.aim.name}` : "by your weights"}.`,
    sentences: [state.aim?.trade_off ?? "", `For the full verdict and any warnings, run again with --aim ${flag}.`],
  };
}

export function bindVerdict() {
  subscribe(["weights"], () => {
    const { headline, reason, sentences, warnings } = state.aim?.verdict ?? composeVerdict();
    setChildren(
      getElement(".verdict"),
      getElement(".subtitle"),
      createHTML("h1", {}, allowBreaks(headline), reason && [": ", createHTML("span", {}, reason)]),
      (sentences ?? []).map((sentence) => !!sentence && createHTML("p", {}, sentence)),
      (warnings ?? []).map((warning) => createHTML("p", { class: "warning" }, warning)),
    );
  });
}

export function appendPreview() {
  const initial = state.selected;
  const getShown = () => getPick() ?? initial;
  const plane = createPlane(defaultProjection.getAxes(0, 1));
  const canvas = createScatterCanvas(getShown, () => plane);
  const caption = createHTML("figcaption");
  subscribe(["weights"], () => {
    const { name, k, sizes, noise, colours } = getShown();
    const entries = (k <= MAX_LEGEND_CLUSTERS ? (sizes ?? []) : []).map((size, i) =>
      createHTML("li", {}, createSwatch(colours[i + 1]), formatCount(size, "row")),
    );
    const noiseEntry = !!noise && createHTML("li", {}, createSwatch(colours[0]), formatCount(noise, "noise row"));
    setChildren(
      caption,
      createHTML("span", {}, createHTML("strong", {}, name), createMutedText(" · ", defaultProjection.name)),
      createHTML("ul", { class: "legend" }, entries, noiseEntry),
    );
    canvas.invalidate();
  });
  getElement(".opening").append(createHTML("figure", { class: "preview" }, canvas.node, caption));
}
