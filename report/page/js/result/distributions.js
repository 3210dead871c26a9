// Each variable by cluster: box plots for numbers, and stacked shares for levels.
import {
  allowBreaks,
  createContainer,
  createExpander,
  createFigure,
  createHTML,
  createSVG,
  setChildren,
} from "../dom.js";
import { formatCount, formatPercent, joinTexts, truncateDistinctly } from "../format.js";
import { createPercentScale, findExtent } from "../scale.js";
import { createColourLegend, getColour } from "../theme.js";
import { attachTooltip, enableKeyboardNavigation } from "../tooltip.js";
import { formatCluster, result } from "./model.js";
import { formatValue, listLabelledTicks } from "./units.js";

/**
 * Returns vertical grid lines with labels below.
 * @param {number} low @param {number} high @param {number} targetCount @param {string} [unit]
 */
export function createGridLines(low, high, targetCount, unit) {
  return listLabelledTicks(low, high, targetCount, unit).flatMap(({ value, label }) => {
    const x = `${createPercentScale(low, high)(value)}%`;
    return [createSVG("line", { x1: x, x2: x, y2: "100%" }), createSVG("text", { x, y: "100%", dy: 15 }, label)];
  });
}

/** Returns the clusters' short names, and the gutter that they need. @param {Clustering} c */
export function getLaneLabels(c) {
  const labels = truncateDistinctly(c.names.slice(1), 14);
  return { labels, gutter: Math.max(...labels.map((label) => label.length)) };
}

/**
 * Returns a plot with a lane for each cluster.
 * @param {Clustering} c @param {SVGElement[]} grid
 * @param {(k: number, y: number, height: number) => SVGElement | undefined} createLane
 */
function createLanePlot(c, grid, createLane) {
  const laneHeight = c.k > 12 ? 13 : 22;
  const { labels, gutter } = getLaneLabels(c);
  const lanes = labels.flatMap((label, k) => [
    createSVG("text", { x: -8, y: (k + 0.5) * laneHeight, dy: 4, class: "end" }, label),
    createLane(k, (k + 0.22) * laneHeight, 0.56 * laneHeight),
  ]);
  return createSVG("svg", { class: "plot lanes", height: c.k * laneHeight, "--gutter": gutter }, grid, lanes);
}

/** @param {Clustering} c @param {Variable} variable @param {(number[] | null)[]} quantiles */
function createBoxPlot(c, { name, unit }, quantiles) {
  const [low, high] = findExtent(quantiles.flat());
  return createLanePlot(c, createGridLines(low, high, 3, unit), (k, y, height) => {
    const values = quantiles[k];
    if (!values) return undefined;
    const [p5, p25, median, p75, p95] = values.map(createPercentScale(low, high));
    const box = createSVG(
      "g",
      { class: "box", "--colour": getColour(c.colours[k + 1]) },
      createSVG("rect", { class: "hit-area", y, height, width: "100%" }),
      createSVG("line", { x1: `${p5}%`, x2: `${p95}%`, y1: y + height / 2, y2: y + height / 2 }),
      createSVG("rect", { x: `${p25}%`, y, height, rx: 2, width: `${Math.max(0, p75 - p25)}%` }),
      createSVG("line", { class: "median", x1: `${median}%`, x2: `${median}%`, y1: y - 1, y2: y + height + 1 }),
    );
    return attachTooltip(box, () => {
      const texts = values.map((value) => formatValue(value, unit));
      return [
        `${name} in ${formatCluster(c, k + 1)}`,
        `Median ${texts[2]}`,
        `Half the rows from ${texts[1]} to ${texts[3]}`,
        `Nine in ten from ${texts[0]} to ${texts[4]}`,
      ];
    });
  });
}

/** @param {Clustering} c @param {Variable} variable @param {(number[] | null)[]} shares */
function createStackedBars(c, variable, shares) {
  const levels = (variable.levels ?? []).map((level) => level || "other");
  const colours = levels.map((_, i) => {
    const percent = 80 - (68 * i) / Math.max(1, levels.length - 1);
    return `color-mix(in srgb, var(--text) ${percent}%, var(--background))`;
  });
  const plot = createLanePlot(c, [], (k, y, height) => {
    let x = 0;
    const segments = (shares[k] ?? []).map((share, level) => {
      const width = 100 * share;
      const bar = createSVG("rect", {
        class: "level",
        x: `${x}%`,
        y,
        height,
        width: `${width}%`,
        "--colour": colours[level],
      });
      const className = 2 * level < levels.length - 1 ? "inside inverted" : "inside";
      const position = { class: className, x: `${x + width / 2}%`, y: y + height / 2, dy: 3.5 };
      const text = truncateDistinctly(levels, Math.max(4, Math.floor(28 * share)))[level];
      const label = share >= 0.16 && c.k <= 12 && createSVG("text", position, text);
      x += width;
      return (
        share > 0 &&
        attachTooltip(createSVG("g", {}, bar, label), () => [
          `${variable.name} in ${formatCluster(c, k + 1)}`,
          `${levels[level]}: ${formatPercent(share)}`,
        ])
      );
    });
    return createSVG("g", {}, segments);
  });
  return [plot, createColourLegend(levels.map((level, i) => [colours[i], level]))];
}

/** @param {Clustering} c */
export function createDistributionFigure(c) {
  const [{ variables, thinned, rows }, { distributions }] = [result.view, c.plot];
  if (!variables || !distributions) return undefined;
  const title = "The variables, by cluster";
  const panels = enableKeyboardNavigation(createContainer("panels distributions"), title);
  /** @param {Distribution} distribution */
  const createPanel = ({ variable: index, explained, quantiles = [], shares }) => {
    const variable = variables[index];
    const share = c.k > 1 && createHTML("small", {}, thinned && "≈", formatPercent(explained));
    const heading = createHTML("h4", {}, createHTML("span", {}, allowBreaks(variable.name)), share);
    const plot = shares ? createStackedBars(c, variable, shares) : createBoxPlot(c, variable, quantiles);
    return createHTML("div", {}, heading, plot);
  };
  const renderPanels = () => setChildren(panels, distributions.slice(0, expander.limit).map(createPanel));
  const expander = createExpander(distributions.length, c.k > 12 ? 8 : 12, renderPanels);
  renderPanels();
  const caption = [
    distributions.some(({ quantiles }) => quantiles) &&
      "A box holds the middle half of a cluster's rows, its line nine in ten, and the tick is the median.",
    c.k > 1 && "The percentage is the share of the variable's variance that lies between the clusters, largest first.",
    distributions.length < result.variable_count && `These are ${distributions.length} of ${result.variable_count}.`,
    !!c.noise && "Noise rows are left out.",
    result.unfitted_note,
    thinned && `They are estimated from ${formatCount(rows.length, "row")}.`,
  ];
  return createFigure(title, joinTexts(caption), panels, expander.node);
}
