// One pull request's page.
import {api} from "./api.js";
import {ago, badge, el, prose, section, table} from "./dom.js";
import {deliveriesTable, describeGap, readOnly, verdict} from "./lists.js";
import {timeline} from "./timeline.js";
import {transcriptList} from "./transcripts.js";

/** @typedef {import("./api.js").Data} Data */
/** @typedef {import("./app.js").Context} Context */

const MAX_ROWS = 200;
const MAX_REASON_BYTES = 500;
/** The audit events that record what a person decided. */
const DECISIONS = /^(admin|command|gate|finding)\./;

/** @param {string} text @param {number} first */
function code(text, first, kind = "quoted") {
  return el(`pre.${kind}`, {}, text.split("\n").map((line, index) =>
    el("span", {"data-line": first + index}, line, "\n")));
}

/** @param {Data} finding @param {Data} [dismissal] */
function findingCard(finding, dismissal) {
  const steps = /** @type {Data[]} */ (finding.evidence);
  return el("article.card.finding", {},
    el("div.row", {}, el("h3", {}, badge(dismissal ? "dismissed" : finding.severity), " ",
      `${finding.path}:${finding.line}`),
      el("span.faint", {}, finding.rule, finding.cwe && ` · CWE-${finding.cwe}`,
        finding.origin === "model" && " · a model's finding")),
    el("p", {}, prose(finding.message)),
    dismissal && el("p", {}, el("strong", {}, `Dismissed by ${dismissal.by}`), dismissal.reason && `: ${dismissal.reason}`),
    finding.excerpt && code(finding.excerpt, finding.line),
    steps.length > 0 && el("details", {id: `evidence-${finding.fingerprint}`},
      el("summary", {}, "Evidence"),
      el("ol", {}, steps.map((step) => el("li", {},
        el("span.faint", {}, `${step.path}:${step.line} `), prose(step.note),
        step.code && code(step.code, step.line))))),
    finding.test && [el("p", {}, el("strong", {}, "Reproduced. "),
      "When this was found, the test failed on the head and passed on the base:"),
      code(finding.test, 1)],
    finding.doubt && el("p", {}, el("strong", {}, "A model doubts this: "), prose(finding.doubt)),
    finding.fix && el("p", {}, el("strong", {}, "Fix: "), prose(finding.fix)),
    finding.suggestion && code(finding.suggestion, finding.line, "suggested"));
}

/** @param {Data} review */
function findings({report, dismissed}) {
  if (!report) return [el("p.empty", {}, "The latest scan has no report.")];
  /** @param {Data} finding */
  const dismissalOf = (finding) => /** @type {Data[]} */ (dismissed).find(
    ({rule, path, line}) => rule === finding.rule && path === finding.path && line === finding.line);
  const all = [.../** @type {Data[]} */ (report.findings)].sort((a, b) => Number(!dismissalOf(b)) - Number(!dismissalOf(a)));
  return [
    ...(report.unread_files
      ? [el("p.notice", {}, `Not read: ${report.unread_files} of ${report.changed_files} changed files.`)] : []),
    .../** @type {Data[]} */ (report.settings_problems).map(({message}) => el("p.notice", {}, message)),
    ...all.slice(0, MAX_ROWS).map((finding) => findingCard(finding, dismissalOf(finding))),
    !all.length && el("p.empty", {}, report.status === "incomplete" ? "None in the part that was reviewed." : "None."),
    all.length > MAX_ROWS && el("p.faint", {}, `The API lists the other ${all.length - MAX_ROWS}.`),
  ];
}

/** @param {Context} context @param {Data} review */
function mayAct({status}, review) {
  return status.token.scope === "full" && !["merged", "closed"].includes(review.state);
}

/** @param {Context} context @param {Data} review */
function actions(context, review) {
  /** @param {string} name */
  const post = (name) => context.act(`reviews/${review.id}/${name}`, "POST");
  return mayAct(context, review) && el("div.actions", {},
    review.state === "failed" && el("button", {click: () => post("retry")}, "Retry"),
    review.state === "reviewing" && el("button", {click: () => post("cancel")}, "Cancel"),
    el("button.primary", {click: () => post("rerun")}, "Review again"));
}

/** The form outlives redraws, so it names the commit that the operator saw while typing.
 * @param {Context} context @param {Data} review */
function overrideForm({act}, {id, gate}) {
  const input = /** @type {HTMLInputElement} */ (el("input", {name: "reason", required: true, input: () => {
    const reason = input.value.trim();
    const tooLong = new TextEncoder().encode(reason).length > MAX_REASON_BYTES;
    input.setCustomValidity(tooLong ? `Shorten this to ${MAX_REASON_BYTES} bytes.` : reason ? "" : "Give a reason.");
  }}));
  /** @param {Event} event */
  const submit = (event) => {
    event.preventDefault();
    act(`reviews/${id}/override`, "POST", {reason: input.value.trim(), commit: gate.commit});
  };
  return el("form.override", {id: `override-${gate.commit}`, submit},
    el("label", {}, `To let ${gate.commit.slice(0, 10)} merge anyway, say why`, input), el("button", {}, "Override"));
}

/** May it merge, and if not, why not? @param {Context} context @param {Data} review */
function gateCard(context, review) {
  const {gate} = review;
  if (!gate || gate.state === "off") return el("p.faint", {}, gate && "Gating is off, so this review blocks nothing.");
  const blockers = /** @type {Data[]} */ (gate.findings);
  const [tone, headline] = {
    blocked: ["bad", "Merging is blocked"],
    overridden: ["warn", `Overridden by ${gate.override?.by}: ${gate.override?.reason}`],
    passed: ["good", "The merge gate passes"],
  }[/** @type {string} */ (gate.state)] ?? ["quiet", `The merge gate: ${gate.title}`];
  return el(`div.answer.${tone}`, {}, el("strong", {}, headline),
    gate.state === "blocked" && !blockers.length && el("div", {}, gate.title),
    gate.refusal && el("div", {}, `The gate is not in force, because the forge refused the check: ${gate.refusal}`),
    blockers.length > 0 && el("ul", {}, blockers.slice(0, MAX_ROWS).map((finding) =>
      el("li", {}, badge(finding.severity), ` ${finding.rule} in ${finding.path}:${finding.line}`))),
    ["blocked", "pending"].includes(gate.state) && mayAct(context, review) && overrideForm(context, review));
}

/** @param {Data} review */
function gapsCard({status, gaps}) {
  return status === "incomplete" ? [el("div.answer.bad", {}, el("strong", {}, "This review is incomplete"),
    el("ul", {}, /** @type {Data[]} */ (gaps).map((gap) => el("li", {}, prose(describeGap(gap))))))] : [];
}

/** @param {Data[]} events @param {string} empty */
function eventsTable(events, empty) {
  /** @param {Data} event */
  const details = ({data}) => Object.entries(data).filter(([key, value]) => key !== "policy" && value !== null)
    .map(([key, value]) => `${key}: ${typeof value === "object" ? JSON.stringify(value) : value}`).join(" · ");
  return table(events, {
    Time: (event) => el("time", {}, new Date(event.at).toLocaleString()),
    Type: (event) => el("strong.type", {}, event.type),
    Details: details,
  }, empty);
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
    fold("Deliveries", deliveries.length, deliveriesTable(deliveries, "None is on record.")),
    fold("Audit events", events.length, eventsTable(events, "None.")),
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
  const decisions = /** @type {Data[]} */ (events).filter(({type}) => DECISIONS.test(type));
  const why = review.error ?? review.reason;
  return {title: name, running: review.state === "reviewing", content: [
    el("div.row", {},
      el("div", {}, el("h1", {}, review.title || name),
        el("p.faint", {}, ...verdict(review), " ", el("a", {href: review.url}, name),
          review.author && ` by ${review.author}`, review.target_branch && ` into ${review.target_branch}`,
          review.head && [" at ", el("code", {}, review.head.slice(0, 10))])),
      actions(context, review)),
    ...(why ? [el("p.notice", {}, why)] : []),
    gateCard(context, review),
    ...gapsCard(review),
    readOnly(context.status),
    section("Findings", findings(review)),
    ...(decisions.length ? [section("Decisions", eventsTable(decisions, ""))] : []),
    section("Timeline", timeline(review, current)),
    section("Records", records(review, events, current, deliveries, transcripts)),
  ]};
}
