// The rows on one projection: large for the selected clustering, and as a thumbnail for every other.
import {
  allowBreaks,
  createButton,
  createContainer,
  createExpander,
  createHint,
  createHTML,
  createSVG,
  replaceKeepingFocus,
  setChildren,
} from "../dom.js";
import { formatCount, formatFixed, joinTexts, truncateDistinctly, truncateName } from "../format.js";
import { createBoundMenu } from "../navigation.js";
import { createClusterTag } from "./clusters.js";
import { clusterings, result, truth } from "./model.js";
import {
  createPlane,
  defaultProjection,
  discriminantProjection,
  projections,
  variableProjection,
} from "./projection.js";
import { listTopEntries } from "./ranking.js";
import { createScatterCanvas } from "./scatter_canvas.js";
import { selectClustering, state, subscribe, updateState } from "./state.js";
import { listLabelledTicks } from "./units.js";

const { view } = result;
const MAX_KEY_CLUSTERS = 40;

/**
 * Returns an axis's grid lines and labels.
 * @param {import("./projection.js").Axis} axis @param {number[]} range @param {boolean} isVertical
 */
function createAxisElements({ name, levels, unit, isPlaceholder, isUnitless }, [low, high], isVertical) {
  const levelLabels =
    levels &&
    truncateDistinctly(
      levels.map((level) => level || "other"),
      8,
    );
  const ticks = levelLabels?.map((label, value) => ({ value, label })) ?? listLabelledTicks(low, high, 5, unit);
  const elements = (isPlaceholder || isUnitless ? [] : ticks).flatMap(({ value, label }) => {
    const offset = `${(100 * (isVertical ? high - value : value - low)) / (high - low)}%`;
    const labelPosition = label.length > 6 ? { x: 0, dy: -4, class: "start" } : { x: -6, dy: 4, class: "end" };
    return isVertical
      ? [
          createSVG("line", { x2: "100%", y1: offset, y2: offset }),
          createSVG("text", { y: offset, ...labelPosition }, label),
        ]
      : [
          createSVG("line", { y2: "100%", x1: offset, x2: offset }),
          createSVG("text", { x: offset, y: "100%", dy: 16 }, label),
        ];
  });
  if (!name) return elements;
  const title = isVertical
    ? createSVG("text", { x: -6, y: -14, class: "name start" }, `↑ ${truncateName(name, 46)}`)
    : createSVG("text", { x: "50%", y: "100%", dy: 36, class: "name" }, `${truncateName(name, 46)} →`);
  return [...elements, title];
}

function getHighlight() {
  const { selected, highlighted } = state;
  return highlighted === undefined ? undefined : (/** @type {number} */ row) => selected.labels[row] === highlighted;
}

/** Returns the selected clustering's legend, whose buttons highlight a cluster's rows in every plot. */
function createClusterKey() {
  const node = createContainer("key");
  subscribe(["selected", "highlighted"], () => {
    const { selected, highlighted } = state;
    const labels = [...(selected.k <= MAX_KEY_CLUSTERS ? selected.names.keys() : [])].slice(1);
    const buttons = labels.concat(selected.noise ? [0] : []).map((label) => {
      const attributes = { "data-key": `cluster-${label}`, "aria-pressed": label === highlighted };
      const toggleHighlight = () => updateState({ highlighted: label === highlighted ? undefined : label });
      return createButton(attributes, toggleHighlight, createClusterTag(selected, label));
    });
    replaceKeepingFocus(node, buttons, buttons.length > 1 && createHint("Click a cluster to highlight its rows."));
  });
  return node;
}

/** @param {Labelling} labelling @param {() => import("./projection.js").Plane} getPlane */
function createThumbnail(labelling, getPlane) {
  const c = clusterings.find((candidate) => candidate === labelling);
  const canvas = createScatterCanvas(() => labelling, getPlane, getHighlight);
  const details = c ? [`K = ${c.k}`, c.external && `ARI ${formatFixed(c.external.ari)}`] : ["the known classes"];
  const content = [
    canvas.node,
    createHTML("strong", {}, allowBreaks(labelling.name)),
    createHTML("span", {}, joinTexts(details, " · ")),
  ];
  const node = c
    ? createButton({ class: "thumbnail", "data-key": c.index }, () => selectClustering(c), content)
    : createContainer("thumbnail known", content);
  return { node, invalidate: canvas.invalidate };
}

/** Returns the menus that choose the plane. @param {() => void} onChange */
function createProjectionControls(onChange) {
  const variableNames = (view.variables ?? []).map(({ name }) => name);
  const projectionNames = projections.map(({ name }) => name);
  const menu = createBoundMenu("view", "Projection", projectionNames, onChange, projections.indexOf(defaultProjection));
  const xMenu = createBoundMenu("x", "Across", variableNames, onChange);
  const yMenu = createBoundMenu("y", "Up", variableNames, onChange, 1);
  const getProjection = () => projections[menu.input.selectedIndex];
  const getAxes = () => {
    for (const { node } of [xMenu, yMenu])
      node.hidden = getProjection() !== variableProjection || variableNames.length < 2;
    return getProjection().getAxes(xMenu.input.selectedIndex, yMenu.input.selectedIndex);
  };
  return { nodes: [menu.node, xMenu.node, yMenu.node], getProjection, getAxes };
}

export function createGallery() {
  /** @type {import("./projection.js").Plane} */
  let plane;
  const getPlane = () => plane;
  const mainCanvas = createScatterCanvas(() => state.selected, getPlane, getHighlight);
  const thumbnails = clusterings.map((c) => createThumbnail(c, getPlane));
  const truthThumbnail = truth && createThumbnail(truth, getPlane);
  const [axes, title] = [createSVG("svg", { class: "plot" }), createHTML("h3")];
  const caption = createHTML("p", { class: "caption" });
  const zoomInput = createHTML("input", { type: "checkbox" });

  const invalidateAll = () => {
    for (const canvas of [mainCanvas, truthThumbnail, ...thumbnails]) canvas?.invalidate();
  };
  /** @param {boolean} [isZoomed] By default, if there are remote rows. */
  const updatePlane = (isZoomed) => {
    plane = createPlane(controls.getAxes(), isZoomed);
    zoomInput.checked = plane.isZoomed;
    setChildren(axes, ...plane.axes.map((axis, i) => createAxisElements(axis, plane.ranges[i], i === 1)));
    setChildren(
      caption,
      controls.getProjection().caption,
      plane.isZoomed && " The outer 1% at each end are drawn on the border.",
      view.thinned && ` The table is thinned to ${formatCount(view.rows.length, "row")}, keeping small clusters.`,
      clusterings.some((c) => c.noise) && " A grey cross is a noise row.",
    );
    invalidateAll();
  };
  const controls = createProjectionControls(() => updatePlane());
  zoomInput.addEventListener("change", () => updatePlane(zoomInput.checked));
  updatePlane();

  const frame = createContainer("frame", axes, mainCanvas.node);
  const mainPlot = createContainer("main-plot", title, frame, createClusterKey());
  const plotCount = clusterings.length + (truth ? 1 : 0);
  const grid = createContainer(`gallery ${plotCount === 1 ? "single" : plotCount <= 6 ? "few" : "many"}`, mainPlot);
  const duplicateNote = createHTML("span", { class: "caption" }, "Equal partitions are shown once. ");
  const arrangeThumbnails = () => {
    const isCollapsed = expander.limit < clusterings.length;
    duplicateNote.hidden = !isCollapsed || !clusterings.some((c) => c.same_as);
    const listed = listTopEntries(expander.limit, isCollapsed).map(({ c }) => thumbnails[c.index].node);
    for (const [i, { node }] of thumbnails.entries()) node.ariaPressed = String(i === state.selected.index);
    replaceKeepingFocus(grid, mainPlot, truthThumbnail?.node, listed);
  };
  const expander = createExpander(clusterings.length, truth ? 11 : 12, arrangeThumbnails);
  subscribe(["weights", "selected"], arrangeThumbnails);
  subscribe(["highlighted"], invalidateAll);
  subscribe(["selected"], () => {
    title.textContent = state.selected.name;
    if (controls.getProjection() === discriminantProjection) updatePlane();
    mainCanvas.invalidate();
  });
  const zoom = createHTML(
    "label",
    { class: "menu", hidden: view.rows.length < 100 },
    zoomInput,
    "Zoom past remote rows",
  );
  return [
    createContainer("controls", controls.nodes, zoom),
    grid,
    createContainer("figure-footer", caption, createHTML("div", {}, duplicateNote, expander.node)),
  ];
}
