// The profile as parallel coordinates, in front of the random clusterings.
import { createChart, createTextStyle } from "../chart.js";
import { createButton, createContainer, createFigure, createHint, createHTML, setChildren } from "../dom.js";
import { formatSigned, getOwn } from "../format.js";
import { findExtent } from "../scale.js";
import { createColourLegend, resolveColour } from "../theme.js";
import { showTooltip } from "../tooltip.js";
import { clusterings, getClusteringTooltip, getValue, hasValues, result } from "./model.js";
import { selectClustering, state, subscribe, updateState } from "./state.js";

const Z_LIMIT = 4; // A calibrated value beyond it is drawn at the end of its axis.
const indexes = (result.indexes ?? []).filter(hasValues);
const plotted = clusterings.filter((c) => indexes.some((index) => typeof getValue(c, index) === "number"));

/** The ranges marked on each axis. @type {Map<Measure, number[][]>} */
const filterRanges = new Map();

/** @param {number | null | undefined} value */
function clampValue(value) {
  return typeof value === "number" && result.calibrated ? Math.max(-Z_LIMIT, Math.min(Z_LIMIT, value)) : value;
}

/** @param {string} text @param {number} lineLength In characters. */
function wrapText(text, lineLength) {
  return text.replace(new RegExp(`(\\S.{0,${Math.floor(lineLength) - 1}}|\\S+)(?: |$)`, "g"), "$1\n").trim();
}

/** @param {number} width */
const hasVerticalAxes = (width) => width > 52 * indexes.length;

/** @param {boolean} isVertical @param {number} spacing In pixels, from one axis to the next. */
function createAxes(isVertical, spacing) {
  return indexes.map((index, dim) => {
    const [low, high] = result.calibrated ? [-Z_LIMIT, Z_LIMIT] : findExtent(plotted.map((c) => getValue(c, index)));
    const inverse = !result.calibrated && !index.larger;
    return {
      dim,
      id: String(dim),
      name: wrapText(index.title || index.name, isVertical ? Math.min(76, spacing) / 5.6 : 15),
      min: low,
      max: high > low ? high : low + 1,
      interval: result.calibrated ? 2 : high - low || 1,
      inverse,
      triggerEvent: true,
      nameLocation: isVertical === inverse ? "start" : "end",
      nameGap: isVertical ? 14 : 8,
      nameTextStyle: { ...createTextStyle("--text"), lineHeight: 12 },
      axisLine: { lineStyle: { color: resolveColour("--line") } },
      axisTick: { show: false },
      axisLabel: {
        ...createTextStyle(),
        margin: isVertical ? (result.calibrated ? -26 : -36) : 8,
        formatter: (/** @type {number} */ value) => {
          if (dim !== (isVertical ? 0 : indexes.length - 1)) return "";
          if (result.calibrated) return formatSigned(value, 0).replace("+0", "0");
          return value > (low + high) / 2 === index.larger ? "best" : "worst";
        },
      },
      areaSelectStyle: { color: resolveColour("--accent"), borderColor: resolveColour("--accent"), opacity: 0.2 },
    };
  });
}

/** @param {Clustering[]} members @param {string} colour @param {number} width @param {number} opacity */
function createSeries(members, colour, width, opacity) {
  return {
    type: "parallel",
    data: members.map((c) => ({
      value: indexes.map((index) => clampValue(getValue(c, index))),
      getTooltip: () => getClusteringTooltip(c),
      onActivate: () => selectClustering(c),
    })),
    lineStyle: { color: resolveColour(colour), width, opacity },
    emphasis: { lineStyle: { color: resolveColour("--text"), width: 2.5, opacity: 1 } },
    activeOpacity: Math.min(1, 2 * opacity),
    inactiveOpacity: 0.05,
    progressive: 0,
  };
}

/**
 * Shades the random clusterings between two of their quantiles.
 * @param {number[]} quantileIndexes @param {(dim: number, value: number) => number[]} toPixel
 */
function createBand(quantileIndexes, toPixel) {
  const quantiles = result.view.random?.[state.selected.k];
  const [lower, upper] = quantileIndexes.map((quantileIndex) =>
    indexes.flatMap(({ name }, dim) => {
      const value = getOwn(quantiles, name)?.[quantileIndex];
      return value === undefined ? [] : [toPixel(dim, value)];
    }),
  );
  const style = { fill: resolveColour("--noise"), opacity: 0.2 };
  return { type: "polygon", silent: true, z: -1, shape: { points: [...lower, ...upper.reverse()] }, style };
}

/** @param {number} width @param {number} height */
function buildOption(width, height) {
  const isVertical = hasVerticalAxes(width);
  const margin = isVertical
    ? { left: 38, right: 38, top: 50, bottom: 10 }
    : { left: 100, right: 16, top: 10, bottom: 26 };
  const [innerWidth, innerHeight] = [width - margin.left - margin.right, height - margin.top - margin.bottom];
  /** @param {number} dim @param {number} value */
  const toPixel = (dim, value) => {
    const [across, along] = [dim / (indexes.length - 1), ((clampValue(value) ?? 0) + Z_LIMIT) / (2 * Z_LIMIT)];
    const [x, y] = isVertical ? [across, 1 - along] : [along, across];
    return [margin.left + x * innerWidth, margin.top + y * innerHeight];
  };
  return {
    graphic: [createBand([0, 3], toPixel), createBand([1, 2], toPixel)],
    parallel: { layout: isVertical ? "horizontal" : "vertical", ...margin },
    parallelAxis: createAxes(isVertical, (width - 76) / indexes.length),
    series: [
      createSeries(plotted, "--accent", 1, plotted.length > 20 ? 0.2 : 0.55),
      { ...createSeries([state.selected], "--selection", 3, 1), z: 4, inactiveOpacity: 0.4 },
    ],
  };
}

/** @param {Clustering} c */
function passesFilter(c) {
  return [...filterRanges].every(([index, ranges]) => {
    const value = clampValue(getValue(c, index)) ?? Number.NaN;
    return ranges.some(([low, high]) => low <= value && value <= high);
  });
}

/** Links the marked ranges to the state, and gives the axes tooltips. @param {import("echarts").ECharts} chart */
function addListeners(chart) {
  chart.on("axisareaselected", (event) => {
    const { parallelAxisId, intervals } = /** @type {{parallelAxisId: string, intervals: number[][]}} */ (event);
    const index = indexes[Number(parallelAxisId)];
    if (intervals.length) filterRanges.set(index, intervals);
    else filterRanges.delete(index);
    updateState({ filtered: filterRanges.size ? new Set(plotted.filter(passesFilter)) : undefined });
  });
  chart.on("mousemove", "parallelAxis", (event) => {
    const { name, meaning } = indexes[event.componentIndex];
    showTooltip(/** @type {MouseEvent} */ (event.event?.event), [name, meaning]);
  });
}

/** Marks the ranges again, because drawing clears them. @param {import("echarts").ECharts} chart */
function restoreRanges(chart) {
  for (const [index, intervals] of filterRanges) {
    chart.dispatchAction({ type: "axisAreaSelect", parallelAxisId: String(indexes.indexOf(index)), intervals });
  }
  if (filterRanges.size === 0) return;
  // The action only filters the lines. Resizing draws the marks, but ECharts then ignores areaSelectStyle.
  chart.resize();
  const style = { fill: resolveColour("--accent"), stroke: resolveColour("--accent"), lineWidth: 1, opacity: 0.2 };
  for (const shape of chart.getZr().storage.getDisplayList(true)) if (shape.name === "main") shape.setStyle(style);
}

export function createParallelFigure() {
  if (indexes.length < 2) return undefined;
  const title = "The same, as lines";
  const getHeight = (/** @type {number} */ width) => (hasVerticalAxes(width) ? 340 : 36 + 40 * indexes.length);
  const chart = createChart({ label: title, getHeight, buildOption, onInit: addListeners, onDraw: restoreRanges });
  const legend = createHTML("div");
  subscribe(["selected"], () => {
    const { name, k } = state.selected;
    const entries = [
      ["var(--selection)", name],
      ["var(--accent)", "the others"],
    ];
    if (result.view.random?.[k]) {
      entries.push(["var(--line)", `random clusterings with K = ${k}: the middle half, and nine in ten`]);
    }
    setChildren(legend, createColourLegend(entries, "legend strokes"));
    chart.invalidate();
  });
  const clearButton = createButton({ class: "clear-filter" }, () => {
    filterRanges.clear();
    updateState({ filtered: undefined });
    chart.invalidate();
  });
  subscribe(["filtered"], () => {
    clearButton.hidden = !state.filtered;
    clearButton.textContent = `Clear the filter, which keeps ${state.filtered?.size ?? 0} of ${plotted.length}`;
  });
  const explanation = result.calibrated
    ? "A line on the high side of the grey band does better there than random clusterings. " +
      `Values beyond ±${Z_LIMIT} are drawn at the end.`
    : "Each axis runs from the worst value to the best.";
  const caption = [explanation, createHint("With a mouse, drag along an axis to keep only the lines in that range.")];
  return createFigure(title, caption, chart.node, createContainer("figure-footer", legend, clearButton));
}
