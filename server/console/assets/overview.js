// The first page: is Bulkhead well, and is it worth having?
import {api} from "./api.js";
import {duration, el, section, table} from "./dom.js";
import {fates, reviewsTable} from "./lists.js";

/** @typedef {import("./api.js").Data} Data */

const LISTED = 20;
const DAYS_FRESH_MS = 30000;

/** The page is redrawn at every event, and counting findings is slow. */
let counted = {at: -Infinity, days: /** @type {Data[]} */ ([])};

async function recentDays() {
  if (Date.now() - counted.at > DAYS_FRESH_MS) counted = {days: (await api("days")).days, at: Date.now()};
  return counted.days;
}

/** @param {Data} counts */
function shareFixed({fixed, dismissed, open}) {
  const total = fixed + dismissed + open;
  return total ? `${Math.round(100 * fixed / total)}%` : "–";
}

/** @param {Data[]} days */
function totals(days) {
  /** @param {(day: Data) => number} of */
  const sum = (of) => days.reduce((total, day) => total + of(day), 0);
  const [reviews, fixed, dismissed, open] = ["reviews", "fixed", "dismissed", "open"].map((key) => sum((day) => day[key]));
  const delay = reviews ? duration(sum((day) => day.reviews * day.delay_ms) / reviews) : "–";
  return el("div.figures", {}, [[reviews, "reviews"], [delay, "mean delay"],
    [shareFixed({fixed, dismissed, open}), `of ${fixed + dismissed + open} findings fixed`],
  ].map(([figure, meaning]) => el("div.card", {}, el("strong", {}, figure), meaning)));
}

/** @param {string} name @param {string} show @param {Data} found */
function attention(name, show, {reviews, next_before: more}) {
  return reviews.length ? [section(name, reviewsTable(reviews, ""),
    more !== null && el("p", {}, el("a", {href: `#/reviews?show=${show}`}, "All of them")))] : [];
}

/** @param {Data} found */
function count({reviews, next_before: more}) {
  return more === null ? reviews.length : `${reviews.length} or more`;
}

/** @param {import("./app.js").Context} context @returns {Promise<import("./app.js").Page>} */
export async function overviewPage({status}) {
  const [days, {nodes}, failed, incomplete, blocked] = await Promise.all([recentDays(), api("nodes"),
    ...["state=failed", "status=incomplete", "gate=blocked"].map(
      (filter) => api(`reviews?${filter}&open=true&limit=${LISTED}`))]);
  const down = /** @type {Data[]} */ (nodes).filter((node) => node.state === "down");
  const troubles = [!status.posting && "posting is stopped", ...down.map((node) => `the node ${node.name} is down`),
    failed.reviews.length && `${count(failed)} failed`, incomplete.reviews.length && `${count(incomplete)} incomplete`,
  ].filter(Boolean);
  return {title: "Overview", content: [
    el("h1", {}, "Overview"),
    el(`div.answer.${troubles.length ? "bad" : "good"}`, {},
      el("strong", {}, troubles.length ? `Needs attention: ${troubles.join(", ")}` : "Bulkhead is well"),
      el("div", {}, `Pull requests that the gate blocks now: ${count(blocked)}.`)),
    ...attention("Failed", "failed", failed),
    ...attention("Incomplete", "incomplete", incomplete),
    ...attention("Blocked", "blocked", blocked),
    section("The last 14 days", totals(days), table(days.filter((day) => day.reviews).reverse(), {
      "Day (UTC)": (day) => day.started_at.slice(0, 10),
      Reviews: (day) => day.reviews,
      Incomplete: (day) => day.incomplete,
      "Mean delay": (day) => duration(day.delay_ms),
      "Findings fixed": (day) => [shareFixed(day), fates(day)],
    }, "No review has finished in that time.")),
  ]};
}
