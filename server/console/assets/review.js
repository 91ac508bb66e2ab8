// One pull request's page.
import {api} from "./api.js";
import {ago, badge, el, prose, section, table} from "./dom.js";
import {deliveriesTable, verdict} from "./lists.js";
import {timeline} from "./timeline.js";
import {transcriptList} from "./transcripts.js";

/** @typedef {import("./api.js").Data} Data */
/** @typedef {import("./app.js").Context} Context */

const MAX_ROWS = 200;

/** @param {string} text @param {number} first */
function code(text, first, kind = "quoted") {
  return el(`pre.${kind}`, {}, text.split("\n").map((line, index) =>
    el("span", {"data-line": first + index}, line, "\n")));
}

/** @param {Data} finding */
function findingCard(finding) {
  const steps = /** @type {Data[]} */ (finding.evidence);
  return el("article.card.finding", {},
    el("div.row", {}, el("h3", {}, badge(finding.severity), " ", `${finding.path}:${finding.line}`),
      el("span.faint", {}, finding.rule, finding.cwe && ` · CWE-${finding.cwe}`,
        finding.origin === "model" && " · a model's finding")),
    el("p", {}, prose(finding.message)),
    finding.excerpt && code(finding.excerpt, finding.line),
    steps.length > 0 && el("details", {id: `evidence-${finding.fingerprint}`},
      el("summary", {}, "Evidence"),
      el("ol", {}, steps.map((step) => el("li", {},
        el("span.faint", {}, `${step.path}:${step.line} `), prose(step.note),
        step.code && code(step.code, step.line))))),
    finding.test && [el("p", {}, el("strong", {}, "Reproduced. "), "This test fails on the head and passes on the base:"),
      code(finding.test, 1)],
    finding.doubt && el("p", {}, el("strong", {}, "A model doubts this: "), prose(finding.doubt)),
    finding.fix && el("p", {}, el("strong", {}, "Fix: "), prose(finding.fix)),
    finding.suggestion && code(finding.suggestion, finding.line, "suggested"));
}

/** @param {Data | null} report */
function findings(report) {
  if (!report) return [el("p.empty", {}, "The latest scan has no report.")];
  const all = /** @type {Data[]} */ (report.findings);
  return [
    ...(report.unread_files
      ? [el("p.notice", {}, `Not read: ${report.unread_files} of ${report.changed_files} changed files.`)] : []),
    .../** @type {Data[]} */ (report.settings_problems).map(({message}) => el("p.notice", {}, message)),
    ...all.slice(0, MAX_ROWS).map(findingCard),
    !all.length && el("p.empty", {}, "None."),
    all.length > MAX_ROWS && el("p.faint", {}, `The API lists the other ${all.length - MAX_ROWS}.`),
  ];
}

/** @param {Context} context @param {Data} review */
function actions({status, act}, review) {
  if (status.token.scope !== "full" || ["merged", "closed"].includes(review.state)) return null;
  /** @param {string} name @param {object} [body] */
  const post = (name, body) => act(`reviews/${review.id}/${name}`, "POST", body);
  const override = () => {
    const reason = prompt("Pass this commit whatever its findings. Why?");
    if (reason) post("override", {reason});
  };
  return el("div.actions", {},
    review.state === "failed" && el("button", {click: () => post("retry")}, "Retry"),
    review.state === "reviewing" && el("button", {click: () => post("cancel")}, "Cancel"),
    el("button", {click: override}, "Override"),
    el("button.primary", {click: () => post("rerun")}, "Review again"));
}

/** @param {string} title @param {number | null} count @param {...import("./dom.js").ChildOrList} content */
function fold(title, count, ...content) {
  return el("details.card.fold", {id: title.toLowerCase().replaceAll(" ", "-")},
    el("summary", {}, title, count !== null && el("span.faint", {}, ` ${count}`)), ...content);
}

/** @param {unknown} value */
function json(value) {
  return el("pre.json", {}, JSON.stringify(value, null, 2));
}

/** @param {Data} review @param {Data[]} events @param {Data[]} current of the latest scan
 * @param {Data[]} deliveries @param {Data[]} transcripts */
function records(review, events, current, deliveries, transcripts) {
  /** @param {RegExp} type */
  const dataOf = (type) => current.filter((event) => type.test(event.type)).map(({data}) => data);
  const [egress, commands, starts] = [/^egress$/, /^vm\.command$/, /^vm\.(start|resume)$/].map(dataOf);
  const skipped = /** @type {Data[]} */ (review.report?.skipped ?? []);
  /** @param {Data} row */
  const decision = (row) => [badge(row.allowed ? "allowed" : "refused"), " ", row.reason];
  return [
    fold("Not read", skipped.length, table(skipped.slice(0, MAX_ROWS), {
      File: (row) => row.path || "–",
      Reason: (row) => [row.blocking && badge("incomplete"), " ", row.reason],
    }, "Nothing was left out.")),
    fold("Egress", egress.length, table(egress, {
      Agent: (row) => row.agent,
      Destination: (row) => `${row.kind} ${row.name ?? ""}${row.port ? `:${row.port}` : ""}`,
      Decision: decision,
    }, "No guest tried to reach anything.")),
    fold("Commands", commands.length, table(commands, {
      Agent: (row) => row.agent,
      Command: (row) => el("code", {}, row.script),
      On: (row) => (row.on_head ? "head" : "base"),
      Decision: decision,
    }, "No agent ran a command.")),
    fold("Transcripts", transcripts.length, transcriptList(transcripts)),
    fold("Policy", null, starts.flatMap((start) => [el("h3", {}, `The ${start.agent} VM`), json(start.policy)]),
      review.report && [el("h3", {}, "The repository's settings"), json(review.report.settings)]),
    fold("Scans", review.scans.length, table(/** @type {Data[]} */ (review.scans), {
      Commit: (scan) => el("code", {}, scan.head.slice(0, 10)),
      Cause: (scan) => scan.cause,
      Result: (scan) => [badge(scan.status), " ", scan.reason],
      Started: (scan) => ago(scan.started_at),
    }, "None.")),
    fold("Deliveries", deliveries.length, deliveriesTable(deliveries)),
    fold("Audit events", events.length, table(events, {
      Time: (event) => el("time", {}, new Date(event.at).toLocaleTimeString()),
      Type: (event) => el("strong", {}, event.type),
      Details: (event) => el("code", {}, JSON.stringify({...event.data, policy: undefined})),
    }, "None.")),
  ];
}

/** @param {Context} context @param {string} id @returns {Promise<import("./app.js").Page>} */
export async function reviewPage(context, id) {
  const [review, {events}, {transcripts}] = await Promise.all(
    ["", "/events?limit=500", "/transcripts?limit=500"].map((part) => api(`reviews/${id}${part}`)));
  const {forge, repository, number} = review;
  const {deliveries} = await api(`deliveries?${new URLSearchParams({forge, repository, number})}`);
  const current = /** @type {Data[]} */ (events).filter(({data}) => data.generation === review.generation).reverse();
  const name = `${repository} #${number}`;
  const why = review.error ?? review.reason;
  return {title: name, running: review.state === "reviewing", content: [
    el("div.row", {},
      el("div", {}, el("h1", {}, review.title || name),
        el("p.faint", {}, verdict(review), " ", el("a", {href: review.url}, name),
          review.author && ` by ${review.author}`, review.target_branch && ` into ${review.target_branch}`,
          review.head && [" at ", el("code", {}, review.head.slice(0, 10))])),
      actions(context, review)),
    ...(why ? [el("p.notice", {}, why)] : []),
    section("Timeline", timeline(review, current)),
    section("Findings", findings(review.report)),
    section("Records", records(review, events, current, deliveries, transcripts)),
  ]};
}
