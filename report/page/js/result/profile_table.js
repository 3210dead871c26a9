// The profile as a table: a row for each clustering, the best first, and a shaded column for each index.
import {
  createButton,
  createContainer,
  createExpander,
  createFigure,
  createHint,
  createHTML,
  createTable,
  createTextCell,
  replaceKeepingFocus,
  setChildren,
} from "../dom.js";
import { formatFixed, formatNumber, formatSigned, getOwn, truncateName } from "../format.js";
import { findExtent } from "../scale.js";
import { createCalibrationLegend, createHeatCell, createHeatLegend, FULL_INTENSITY_Z } from "../theme.js";
import { attachTooltip, enableKeyboardNavigation } from "../tooltip.js";
import { clusterings, criteria, getClusteringTooltip, getValue, result, truth } from "./model.js";
import { listTopEntries } from "./ranking.js";
import { selectClustering, state, subscribe } from "./state.js";

/** Tells whether the values are standard deviations above random clusterings. @param {Measure} measure */
const isCalibrated = (measure) => result.calibrated && !criteria.includes(measure);

/** @param {string} value @param {number | null | undefined} standardError */
function formatEstimate(value, standardError) {
  return typeof standardError === "number" ? `≈ ${value} (standard error ${formatNumber(standardError, 2)})` : value;
}

/** @param {Clustering} c @param {Measure} measure */
function getValueTooltip(c, measure) {
  const { name, title, meaning, larger } = measure;
  const [value, raw] = [getValue(c, measure), getOwn(c.raw, name)];
  const rawText = formatEstimate(formatNumber(raw), getOwn(c.raw_se, name));
  const reason = getOwn(c.undefined, name) ?? (isCalibrated(measure) ? "it was not calibrated" : "it is not ranked");
  return [
    `${c.name}: ${title || name}`,
    result.calibrated &&
      typeof value === "number" &&
      formatEstimate(formatSigned(value), getOwn(c.calibrated_se, name)),
    typeof raw === "number" && `Raw ${name}: ${rawText}; ${larger ? "larger" : "smaller"} is better`,
    typeof value !== "number" && `No value: ${reason}`,
    meaning,
  ];
}

/**
 * Returns the factory of a column's cells. Uncalibrated values are shaded from worst to best.
 * @param {Measure} measure
 */
function createCellFactory(measure) {
  const [low, high] = findExtent(clusterings.map((c) => getValue(c, measure)));
  return (/** @type {Clustering} */ c) => {
    const value = getValue(c, measure);
    const prefix = typeof getOwn(result.calibrated ? c.calibrated_se : c.raw_se, measure.name) === "number" && "≈";
    let cell = createHTML("td", { class: "heat muted" }, "n/a");
    if (typeof value === "number" && isCalibrated(measure)) {
      cell = createHeatCell(value / FULL_INTENSITY_Z, prefix, formatSigned(value, 1));
    } else if (typeof value === "number") {
      const text = result.calibrated ? formatFixed(value) : formatNumber(value, 3);
      cell = createHeatCell((measure.larger ? value - low : high - value) / (high - low || 1), prefix, text);
    }
    return attachTooltip(cell, () => getValueTooltip(c, measure));
  };
}

/** @param {{c: Clustering, isPick: boolean, duplicateOf?: Clustering}} entry */
function createNameCell({ c, isPick, duplicateOf }) {
  const badge = isPick ? "pick" : (c.flags?.[0] ?? (c.candidate?.barred && "barred"));
  const cell = createTextCell(
    "th",
    createButton({ class: "link", "data-key": c.index }, () => selectClustering(c), c.name),
    badge && createHTML("span", { class: isPick ? "badge pick" : "badge" }, badge),
    duplicateOf && createHTML("span", { class: "duplicate" }, "= ", truncateName(duplicateOf.name, 16)),
  );
  return attachTooltip(cell, () => getClusteringTooltip(c));
}

/** @param {Measure[]} measures */
function createHeader(measures) {
  const headings = measures.map(({ name, title, meaning }) => {
    const className = getOwn(state.weights, name) ? "measure weighted" : "measure";
    const heading = createHTML("th", { class: className }, title || name, createHTML("small", {}, name));
    return attachTooltip(heading, () => [title || name, meaning]);
  });
  const ariHeading = createHTML("th", { class: "measure" }, "known classes", createHTML("small", {}, "ARI"));
  attachTooltip(ariHeading, () => [
    `Agreement with ${truth?.name}`,
    "The adjusted Rand index: 1 if the clusters are the known classes, about 0 by chance. It is no part of the score.",
  ]);
  const scoreHeading = !!result.advice && createHTML("th", { class: "score" }, "score");
  return [
    !!result.advice && "",
    createTextCell("th", "clustering"),
    "K",
    scoreHeading,
    ...headings,
    !!truth && ariHeading,
  ];
}

/** @param {Measure[]} measures @param {number} limit */
function createProfileTable(measures, limit) {
  const [entries, cellFactories] = [listTopEntries(limit), measures.map(createCellFactory)];
  const rows = entries.map((entry) => {
    const { c, score, rank } = entry;
    return [
      !!result.advice && createHTML("td", { class: "rank muted" }, score !== undefined && rank),
      createNameCell(entry),
      c.k,
      !!result.advice && createHTML("td", { class: "score" }, score === undefined ? "–" : formatSigned(score)),
      ...cellFactories.map((createCell) => createCell(c)),
      !!truth && createHTML("td", { class: "heat" }, formatFixed(c.external?.ari)),
    ];
  });
  const table = createTable(createHeader(measures), rows);
  table.style.setProperty("--columns", String(measures.length));
  for (const [i, row] of table.querySelectorAll("tbody tr").entries()) {
    row.classList.toggle("selected", entries[i].c === state.selected);
    row.classList.toggle("dimmed", state.filtered?.has(entries[i].c) === false);
  }
  return table;
}

export function createProfileFigure() {
  const title = "What each clustering is good and bad at";
  const body = enableKeyboardNavigation(createContainer("ranking"), title);
  const [explanation, legend] = [createHTML("span"), createHTML("div")];
  let showsCriteria = false;
  const renderTable = () => {
    const showsCalibrated = result.calibrated && !showsCriteria;
    replaceKeepingFocus(body, createProfileTable(showsCriteria ? criteria : (result.indexes ?? []), expander.limit));
    setChildren(
      legend,
      showsCalibrated ? createCalibrationLegend() : createHeatLegend("the worst in its column", "the best"),
    );
    for (const [i, tab] of tabs.entries()) tab.ariaPressed = String(showsCriteria === (i === 1));
    explanation.textContent = showsCalibrated
      ? "Higher is better in every column: +1 is one standard deviation above random clusterings with as many clusters."
      : showsCriteria
        ? "What an aim can weigh besides the indexes. Higher is better, and each column has its own scale."
        : "These are raw values, each on its own scale.";
  };
  const tabs = ["Indexes", "Other evidence"].map((name, i) => {
    const showTab = () => {
      showsCriteria = i === 1;
      renderTable();
    };
    return createButton({}, showTab, name);
  });
  const expander = createExpander(clusterings.length, 12, renderTable);
  subscribe(["weights", "selected", "filtered"], renderTable);
  const hasUnranked = result.advice && clusterings.some((c) => !c.candidate);
  const caption = [
    explanation,
    !!result.screened_count && ` This is a shortlist of the ${result.screened_count} clusterings that were tried.`,
    result.sampling && " ≈ marks an estimate from samples.",
    hasUnranked && " Only those with as many clusters as an overall winner or the default pick are ranked.",
    createHint("Point at a heading or a cell for its meaning, and click a name to select that clustering."),
  ];
  const tabList = criteria.length > 0 && createContainer("tabs", tabs);
  return createFigure(title, caption, tabList, body, createContainer("figure-footer", legend, expander.node));
}
