// One scan over time: a lane for the host's own steps, and one for each VM.
import {badge, duration, el, span} from "./dom.js";

/** @typedef {import("./api.js").Data} Data */

/** @param {Data} step */
function interval(step) {
  const start = Date.parse(step.started_at);
  const unfinished = step.state === "running" ? Date.now() : start;
  return {start, end: Math.max(start, step.finished_at ? Date.parse(step.finished_at) : unfinished)};
}

/** @param {Data} model */
function cost({tokens, cached_tokens: cached = 0, cost: money, currency}) {
  return `${tokens} tokens (${cached} cached${currency ? `, ${money.toFixed(4)} ${currency}` : ""})`;
}

/** @param {Data} review @param {Data[]} events of its latest scan */
export function timeline(review, events) {
  const steps = /** @type {Data[]} */ (review.steps).filter(
    (step) => step.generation === review.generation && step.name !== "reconcile").reverse();
  const begun = steps.filter((step) => step.started_at);
  if (!review.generation || !begun.length) return el("p.empty", {}, "No scan has started.");
  const origin = Math.min(...begun.map((step) => interval(step).start));
  const total = Math.max(1, ...begun.map((step) => interval(step).end - origin));

  /** @param {Data} step @param {string} state */
  const bar = (step, state) => {
    const {start, end} = interval(step);
    const tone = {running: "busy", done: "host", ok: "good", cancelled: "host"}[state] ?? "bad";
    return span(el(`span.bar.${tone}`, {title: `${step.name}: ${duration(end - start)}`}),
      (start - origin) / total, (end - start) / total);
  };
  /** @param {string} name @param {import("./dom.js").Child[]} bars @param {...import("./dom.js").Child} note */
  const lane = (name, bars, ...note) => el("div.lane", {},
    el("strong", {}, name), el("div.track", {}, bars), el("div.faint", {}, ...note));

  /** @param {Data} step */
  const vmLane = (step) => {
    const outcome = /** @type {Data[]} */ (review.report?.agents ?? []).find(({name}) => name === step.subject);
    if (step.name === "model") {
      return lane(`${step.subject}'s model`, [step.started_at && bar(step, step.state)], badge(step.state),
        outcome?.model && ` ${cost(outcome.model)}. ${outcome.model.missed ?? ""}`);
    }
    const state = outcome?.status ?? step.state;
    const start = events.find(({type, data}) => /^vm\.(start|resume)$/.test(type) && data.agent === step.subject);
    const how = start?.type === "vm.resume" ? "resumed" : "started";
    return lane(step.subject, [step.started_at && bar(step, state)], badge(state),
      start && ` ${start.data.backend} (${start.data.accel}) ${how} in ${duration(start.data.start_ms)}`,
      outcome && `, ended after ${duration(outcome.ms)}`, outcome?.error && `: ${outcome.error}`);
  };

  /** @param {Data} step */
  const hasVm = (step) => step.name === "agent" || step.name === "model";
  const own = begun.filter((step) => !hasVm(step));
  return el("div.card.timeline", {},
    lane("host", own.map((step) => bar(step, step.state)),
      own.map((step) => `${step.name} ${duration(interval(step).end - interval(step).start)}`).join(" · ")),
    steps.filter(hasVm).map(vmLane),
    el("div.axis.faint", {}, el("span", {}, "0"), el("span", {}, duration(total))));
}
