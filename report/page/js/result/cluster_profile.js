// The selected clustering's profile: a statistic of every column in each cluster.
import {
  allowBreaks,
  createContainer,
  createExpander,
  createFigure,
  createHTML,
  createMutedText,
  createTable,
  createTextCell,
  setChildren,
} from "../dom.js";
import { formatPercent, joinTexts, truncateDistinctly } from "../format.js";
import { createHeatCell, createHeatLegend, createSwatch } from "../theme.js";
import { result } from "./model.js";
import { formatValue } from "./units.js";

const COLLAPSED_ROW_COUNT = 16;

/** @param {ProfileRow} row @param {number | null | undefined} value */
function formatStatistic({ statistic, role }, value) {
  if (typeof value !== "number") return "n/a";
  return statistic === "share" || statistic === "missing" ? formatPercent(value) : formatValue(value, role);
}

/** @param {ProfileRow} row */
function createProfileRow(row) {
  const { column, statistic, level, unused, overall, values } = row;
  const deviations = values.map((value) => (value ?? overall ?? 0) - (overall ?? 0));
  const isShare = statistic === "share" || statistic === "missing";
  const scale = isShare ? 0.5 : Math.max(...deviations.map(Math.abs)) || 1;
  const badge = unused && createHTML("span", { class: "badge" }, "not clustered");
  return [
    createTextCell(
      "th",
      allowBreaks(column),
      " ",
      createMutedText(statistic === "share" ? (level ?? "") : statistic),
      badge,
    ),
    ...values.map((value, k) => createHeatCell(deviations[k] / scale, formatStatistic(row, value))),
    createHTML("td", { class: "muted" }, formatStatistic(row, overall)),
  ];
}

/** @param {Clustering} c */
export function createClusterProfileFigure(c) {
  const profile = c.plot.description?.profile;
  if (!profile?.length) return undefined;
  const labels = truncateDistinctly(c.names.slice(1), 14);
  const body = createContainer("ranking cluster-profile");
  const renderTable = () => {
    const headings = labels.map((label, k) =>
      createHTML("th", { class: "measure", title: c.names[k + 1] }, createSwatch(c.colours[k + 1]), " ", label),
    );
    const header = [createTextCell("th", "column"), ...headings, "all rows"];
    setChildren(body, createTable(header, profile.slice(0, expander.limit).map(createProfileRow)));
  };
  const expander = createExpander(profile.length, COLLAPSED_ROW_COUNT, renderTable);
  renderTable();
  const caption = [
    "Each column in its own units, or the share of rows with a value.",
    "The shades compare the clusters within a row, so they do not say which columns matter.",
    result.unfitted_note,
  ];
  const footer = createContainer(
    "figure-footer",
    createHeatLegend("below all rows", "the same", "above"),
    expander.node,
  );
  return createFigure("The profile", joinTexts(caption), body, footer);
}
