// The pages that are lists.
import {api} from "./api.js";
import {ago, badge, el, prose, section, span, table} from "./dom.js";

/** @typedef {import("./api.js").Data} Data */
/** @typedef {import("./app.js").Context} Context */
/** @typedef {Promise<import("./app.js").Page>} Page */

/** The choices of "Show", as the API's filters. @type {Record<string, string>} */
const VIEWS = {all: "", blocked: "gate=blocked", overridden: "gate=overridden", incomplete: "status=incomplete",
  findings: "status=findings", clean: "status=clean", failed: "state=failed", reviewing: "state=reviewing",
  merged: "state=merged", closed: "state=closed"};
/** Fewer decisions than this say nothing about a rule. */
const ENOUGH_DECISIONS = 5;

/** What matters most: a failure, else the latest scan's result, and any gate. @param {Data} review */
export function verdict(review) {
  const gate = ["blocked", "overridden", "passed"].includes(review.gate?.state) && review.gate.state;
  const result = review.status === "findings" && !openFindings(review) ? "all dismissed" : review.status;
  return [gate && badge(gate), " ", badge(review.state === "failed" ? "failed" : result ?? review.state)];
}

/** @param {Data} review */
function openFindings(review) {
  return Math.max(0, review.findings - review.dismissed.length);
}

/** @param {Data} gap */
export function describeGap({subject, reason}) {
  return subject ? `${subject}: ${reason}` : reason;
}

/** In a line, why it is in that state. @param {Data} review */
function why({error, reason, gaps, gate}) {
  if (error) return error;
  if (gate?.state === "overridden") return `by ${gate.override.by}: ${gate.override.reason}`;
  const [blocker] = gate?.state === "blocked" ? gate.findings : [];
  if (blocker) return `${blocker.rule} in ${blocker.path}:${blocker.line}`;
  return gaps.length ? describeGap(gaps[0]) : reason;
}

/** @param {Data[]} reviews @param {string} empty */
export function reviewsTable(reviews, empty) {
  return table(reviews, {
    "Pull request": (review) => [
      el("a.title", {href: `#/reviews/${review.id}`}, review.title || `#${review.number}`),
      el("div.faint", {}, `${review.repository} #${review.number}`, review.author && ` · ${review.author}`,
        ["merged", "closed"].includes(review.state) && ` · ${review.state}`)],
    Result: (review) => [...verdict(review), el("div.faint", {}, prose(why(review) ?? ""))],
    Findings: (review) => [openFindings(review) || "–",
      review.dismissed.length > 0 && el("div.faint", {}, `${review.dismissed.length} dismissed`)],
    Updated: (review) => ago(review.updated_at),
  }, empty);
}

/** What an empty list means. @param {URLSearchParams} query @param {string} unfiltered */
function nothing(query, unfiltered) {
  return String(query) ? "Nothing matches this filter." : unfiltered;
}

/** @param {string} page @param {URLSearchParams} query @param {string[]} fields */
function filters(page, query, fields) {
  /** @param {Event} event */
  const submit = (event) => {
    event.preventDefault();
    const entries = [...new FormData(/** @type {HTMLFormElement} */ (event.currentTarget))];
    const chosen = entries.map(([key, value]) => [key, String(value).trim()])
      .filter(([key, value]) => value && (key !== "show" || value !== "all"));
    location.hash = `#/${page}?${new URLSearchParams(chosen)}`;
  };
  /** @param {string} name */
  const control = (name) => (name === "show"
    ? el("select", {name}, Object.keys(VIEWS).map((view) => el("option", {selected: view === query.get(name)}, view)))
    : el("input", {name, value: query.get(name), placeholder: name === "search" && "any part of its name"}));
  return el("form.filters", {id: "filters", submit, role: "search"},
    fields.map((name) => el(`label.${name}`, {}, name === "search" ? "repository" : name, control(name))),
    el("button", {}, "Filter"));
}

/** @param {string} page @param {URLSearchParams} query @param {number | null} before */
function older(page, query, before) {
  const next = new URLSearchParams(query);
  next.set("before", String(before));
  return el("p", {}, before !== null && el("a", {href: `#/${page}?${next}`}, "Older"));
}

/** @param {Context} context @returns {Page} */
export async function reviewsPage({query}) {
  const found = await api(`reviews?${query}&${VIEWS[query.get("show") ?? "all"] ?? ""}`);
  return {title: "Reviews", content: [
    el("h1", {}, "Reviews"),
    filters("reviews", query, ["search", "number", "show"]),
    reviewsTable(found.reviews, nothing(query,
      "No reviews yet. If you expected one, the Deliveries page says what became of its webhook.")),
    older("reviews", query, found.next_before),
  ]};
}

/** @param {Data} row */
function pullOfDelivery({repository, number, review}) {
  const name = `${repository ?? "–"}${number > 0 ? ` #${number}` : ""}`;
  return review ? el("a", {href: `#/reviews/${review}`}, name) : name;
}

/** @param {Data[]} deliveries @param {string} empty */
export function deliveriesTable(deliveries, empty) {
  return table(deliveries, {
    "Pull request": pullOfDelivery,
    Forge: (row) => row.forge,
    Event: (row) => el("code", {title: `Delivery ${row.delivery}`}, row.event),
    Outcome: (row) => row.outcome,
    Received: (row) => ago(row.received_at),
  }, empty);
}

/** @param {Context} context @returns {Page} */
export async function deliveriesPage({query}) {
  const found = await api(`deliveries?${query}`);
  return {title: "Deliveries", content: [
    el("h1", {}, "Deliveries"),
    el("p.faint", {}, "Each webhook, and why it did or did not start a review."),
    filters("deliveries", query, ["search", "number"]),
    deliveriesTable(found.deliveries,
      nothing(query, "No webhook with a valid signature has arrived. Check the hook's address and secret.")),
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
    filters("dismissals", query, ["search", "rule"]),
    table(/** @type {Data[]} */ (found.dismissals), {
      Finding: (row) => [...prose(row.message),
        el("div.faint", {}, `${row.repository} #${row.number} · ${row.path} · ${row.rule}`)],
      Reason: (row) => [row.reason, el("div.faint", {}, row.actor)],
      Given: (row) => [ago(row.created_at), status.token.scope === "full" && el("div", {},
        el("button", {id: `delete-${row.id}`, click: () => act(`dismissals/${row.id}`, "DELETE")}, "Delete"))],
    }, nothing(query, "No maintainer has dismissed a finding with a reason.")),
    readOnly(status),
    older("dismissals", query, found.next_before),
  ]};
}

/** Says why there are no buttons. @param {Data} status */
export function readOnly({token}) {
  return el("p.faint", {}, token.scope !== "full" && `The token ${token.name} can only read, so no actions are offered.`);
}

/** @param {Data} rule */
function noise(rule) {
  return rule.dismissed / (rule.dismissed + rule.fixed || 1);
}

/** @param {Data} rule */
function isNoisy(rule) {
  return rule.dismissed + rule.fixed >= ENOUGH_DECISIONS && noise(rule) >= 0.5;
}

/** @param {Data} rule or any other count of findings */
export function fates(rule) {
  const total = rule.fixed + rule.dismissed + rule.open || 1;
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
    filters("rules", query, ["search"]),
    table(rules, {
      Rule: (rule) => [el("code", {}, rule.rule), " ", isNoisy(rule) && el("span.badge.bad", {}, "noisy"),
        el("div.faint", {}, prose(rule.finds ?? ""))],
      Fixed: (rule) => el("span.good-text", {}, rule.fixed),
      Dismissed: (rule) => (rule.dismissed
        ? el("a", {href: `#/dismissals?${new URLSearchParams({rule: rule.rule})}`}, rule.dismissed) : 0),
      Open: (rule) => rule.open,
      Shares: fates,
    }, nothing(query, "No findings yet.")),
  ]};
}

/** @param {Context} context */
function postingSwitch({status, act}) {
  return el("div.card.row", {},
    el("div", {}, el("strong", {}, status.posting ? "Posting is on." : "Posting is stopped."),
      el("div.faint", {}, "While it is stopped, no node writes a comment or a check to any forge.")),
    status.token.scope === "full" && el("button",
      {id: "posting", click: () => act("posting", "PUT", {enabled: !status.posting})},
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
    postingSwitch(context),
    readOnly(context.status),
    ...gaps.filter(Boolean).map((gap) => el("p.notice", {}, gap)),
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
