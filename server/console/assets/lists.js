// The pages that are lists.
import {api} from "./api.js";
import {ago, badge, el, prose, section, span, table} from "./dom.js";

/** @typedef {import("./api.js").Data} Data */
/** @typedef {import("./app.js").Context} Context */
/** @typedef {Promise<import("./app.js").Page>} Page */

const STATES = ["reviewing", "waiting", "failed", "approved", "merged", "closed"];
/** Fewer decisions than this say nothing about a rule. */
const ENOUGH_DECISIONS = 5;

/** What matters most: a failure, else the latest scan's result. @param {Data} review */
export function verdict(review) {
  return badge(review.state === "failed" ? "failed" : review.status ?? review.state);
}

/** @param {string} page @param {URLSearchParams} query @param {string[]} fields */
function filters(page, query, fields) {
  /** @param {Event} event */
  const submit = (event) => {
    event.preventDefault();
    const entries = [...new FormData(/** @type {HTMLFormElement} */ (event.currentTarget))];
    const chosen = entries.map(([key, value]) => [key, String(value).trim()]).filter(([, value]) => value);
    location.hash = `#/${page}?${new URLSearchParams(chosen)}`;
  };
  /** @param {string} name */
  const control = (name) => (name === "state"
    ? el("select", {name}, el("option", {value: ""}, "any"), STATES.map((state) =>
      el("option", {selected: state === query.get(name)}, state)))
    : el("input", {name, value: query.get(name), placeholder: name === "repository" && "owner/name"}));
  return el("form.filters", {submit, role: "search"},
    fields.map((name) => el(`label.${name}`, {}, name, control(name))), el("button", {}, "Filter"));
}

/** @param {string} page @param {URLSearchParams} query @param {number | null} before */
function older(page, query, before) {
  const next = new URLSearchParams(query);
  next.set("before", String(before));
  return el("p", {}, before !== null && el("a", {href: `#/${page}?${next}`}, "Older"));
}

/** @param {Context} context @returns {Page} */
export async function reviewsPage({query}) {
  const found = await api(`reviews?${query}`);
  return {title: "Reviews", content: [
    el("h1", {}, "Reviews"),
    filters("reviews", query, ["repository", "number", "state"]),
    table(/** @type {Data[]} */ (found.reviews), {
      "Pull request": (review) => [
        el("a.title", {href: `#/reviews/${review.id}`}, review.title || `#${review.number}`),
        el("div.faint", {}, `${review.repository} #${review.number}`, review.author && ` · ${review.author}`)],
      Result: (review) => [verdict(review), el("div.faint", {}, review.error ?? review.reason)],
      Findings: (review) => review.findings || "–",
      State: (review) => review.state,
      Updated: (review) => ago(review.updated_at),
    }, "No reviews here. If you expected one, the Deliveries page says what became of its webhook."),
    older("reviews", query, found.next_before),
  ]};
}

/** @param {Data[]} deliveries */
export function deliveriesTable(deliveries) {
  return table(deliveries, {
    "Pull request": (row) => [row.repository ?? row.forge, row.number > 0 && ` #${row.number}`],
    Event: (row) => el("code", {title: `Delivery ${row.delivery}`}, row.event),
    Outcome: (row) => row.outcome,
    Received: (row) => ago(row.received_at),
  }, "No webhook with a valid signature has arrived for this. Check the hook's address and secret.");
}

/** @param {Context} context @returns {Page} */
export async function deliveriesPage({query}) {
  const found = await api(`deliveries?${query}`);
  return {title: "Deliveries", content: [
    el("h1", {}, "Deliveries"),
    el("p.faint", {}, "Each webhook, and why it did or did not start a review."),
    filters("deliveries", query, ["repository", "number"]),
    deliveriesTable(found.deliveries),
    older("deliveries", query, found.next_before),
  ]};
}

/** @param {Context} context @returns {Page} */
export async function dismissalsPage({query, status, act}) {
  const found = await api(`dismissals?${query}`);
  return {title: "Dismissals", content: [
    el("h1", {}, "Dismissals"),
    el("p.faint", {}, "The model's second check is told these reasons, so that it does not make the same " +
      "complaint again in that repository. Deleting one leaves its finding dismissed."),
    filters("dismissals", query, ["repository"]),
    table(/** @type {Data[]} */ (found.dismissals), {
      Finding: (row) => [...prose(row.message),
        el("div.faint", {}, `${row.repository} #${row.number} · ${row.path} · ${row.rule}`)],
      Reason: (row) => [row.reason, el("div.faint", {}, row.actor)],
      Given: (row) => [ago(row.created_at), status.token.scope === "full" && el("div", {},
        el("button", {click: () => act(`dismissals/${row.id}`, "DELETE")}, "Delete"))],
    }, "No maintainer has dismissed a finding with a reason."),
    older("dismissals", query, found.next_before),
  ]};
}

/** @param {Data} rule */
function noise(rule) {
  return rule.dismissed / (rule.dismissed + rule.fixed || 1);
}

/** @param {Data} rule */
function isNoisy(rule) {
  return rule.dismissed + rule.fixed >= ENOUGH_DECISIONS && noise(rule) >= 0.5;
}

/** @param {Data} rule */
function fates(rule) {
  const total = rule.fixed + rule.dismissed + rule.open;
  return el("div.track.fates", {"aria-hidden": "true"},
    span(el("span.bar.good"), 0, rule.fixed / total),
    span(el("span.bar.bad"), rule.fixed / total, rule.dismissed / total));
}

/** @param {Context} context @returns {Page} */
export async function rulesPage({query}) {
  const rules = /** @type {Data[]} */ ((await api(`rules?${query}`)).rules);
  rules.sort((a, b) => Number(isNoisy(b)) - Number(isNoisy(a)) || b.dismissed - a.dismissed ||
    a.rule.localeCompare(b.rule));
  return {title: "Rules", content: [
    el("h1", {}, "Rules"),
    el("p.faint", {}, "What became of each rule's findings in the latest 2,000 pull requests. " +
      "A rule that is dismissed more than it is fixed is worth regrading or switching off."),
    filters("rules", query, ["repository"]),
    table(rules, {
      Rule: (rule) => [el("code", {}, rule.rule), " ", isNoisy(rule) && el("span.badge.bad", {}, "noisy")],
      Fixed: (rule) => el("span.good-text", {}, rule.fixed),
      Dismissed: (rule) => el("span.bad-text", {}, rule.dismissed),
      Open: (rule) => rule.open,
      Shares: fates,
    }, "No findings yet."),
  ]};
}

/** @param {Context} context */
function postingSwitch({status, act}) {
  return el("div.card.row", {},
    el("div", {}, el("strong", {}, status.posting ? "Posting is on." : "Posting is stopped."),
      el("div.faint", {}, "While it is stopped, no node writes a comment or a check to any forge.")),
    status.token.scope === "full" && el("button", {click: () => act("posting", "PUT", {enabled: !status.posting})},
      status.posting ? "Stop all posting" : "Resume posting"));
}

/** @param {Context} context @returns {Page} */
export async function systemPage(context) {
  const {sandbox, version, node} = context.status;
  const [nodes, sandboxes, repositories] = await Promise.all(["nodes", "sandboxes", "repositories"].map(
    async (name) => /** @type {Data[]} */ ((await api(name))[name])));
  const gaps = [sandbox.accel === "tcg" && "VMs are emulated, which is no hardware boundary.", ...sandbox.missing_layers];
  return {title: "System", content: [
    el("h1", {}, "System"),
    el("p.faint", {}, `Bulkhead ${version} on ${node}, with ${sandbox.backend} (${sandbox.accel}).`),
    ...gaps.filter(Boolean).map((gap) => el("p.notice", {}, gap)),
    postingSwitch(context),
    section("Nodes", table(nodes, {
      Name: (row) => row.name,
      State: (row) => badge(row.state),
      Labels: (row) => row.labels.join(", ") || "–",
      "Running steps": (row) => row.running,
    }, "None.")),
    section("Sandboxes", table(sandboxes, {
      "Pull request": (row) => el("a", {href: `#/reviews/${row.review}`}, `${row.repository} #${row.number}`),
      State: (row) => badge(row.state),
      Agent: (row) => row.agent ?? "all",
      Node: (row) => row.node,
      Since: (row) => ago(row.started_at),
    }, "No VM is running or paused.")),
    section("Newest repositories", table(repositories, {
      Name: (row) => el("a", {href: `#/reviews?${new URLSearchParams({repository: row.name})}`}, row.name),
      Forge: (row) => row.forge,
      Reviews: (row) => row.reviews,
      Connected: (row) => ago(row.connected_at),
    }, "None yet.")),
  ]};
}
