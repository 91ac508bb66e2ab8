// What agents said to the model, and what they ran. Each is fetched when it is first unfolded.
import {api} from "./api.js";
import {ago, el} from "./dom.js";

/** @typedef {import("./api.js").Data} Data */

/** @type {Record<string, string>} */
const SPEAKERS = {system: "Instructions", user: "Agent", assistant: "Model", call: "Model calls",
  tool: "Result", command: "Command", output: "Output", note: "Note"};
const FOLDED_LINES = 12;

/** So that a redraw of the page neither fetches nor flickers. @type {Map<number, Data[]>} */
let fetched = new Map();

/** @param {Data} entry @param {string} id */
function turn({role, text}, id) {
  const lines = text.trimEnd().split("\n");
  const rest = lines.splice(FOLDED_LINES);
  return el(`div.turn.${role}`, {}, el("span.faint", {}, SPEAKERS[role]),
    el("div", {}, el("pre", {}, lines.join("\n")),
      rest.length > 0 && el("details", {id}, el("summary.faint", {}, `${rest.length} more lines`),
        el("pre", {}, rest.join("\n")))));
}

/** @param {Data} transcript */
function transcriptFold({id, agent, kind, generation, entries, started_at: started}) {
  const body = el("div");
  const draw = () => body.replaceChildren(
    ...(fetched.get(id) ?? []).map((entry, index) => turn(entry, `turn-${id}-${index}`)));
  const toggle = async () => {
    if (!fold.hasAttribute("open") || (fetched.get(id)?.length ?? 0) >= entries) return;
    try {
      fetched.set(id, (await api(`transcripts/${id}`)).entries);
      draw();
    } catch (error) {
      body.replaceChildren(el("p.notice", {}, String(error)));
    }
  };
  const fold = el("details.transcript", {id: `transcript-${id}`, toggle},
    el("summary", {}, kind === "model" ? `${agent} and the model` : `${agent}'s commands`,
      el("span.faint", {}, ` ${generation ? `scan ${generation}` : "question"} · ${entries} entries · `, ago(started))),
    body);
  draw();
  return fold;
}

/** @param {Data[]} transcripts newest first */
export function transcriptList(transcripts) {
  fetched = new Map([...fetched].filter(([id]) => transcripts.some((one) => one.id === id)));
  if (!transcripts.length) return el("p.empty", {}, "None is kept for this review.");
  return [...transcripts].sort((a, b) => b.generation - a.generation || a.id - b.id).map(transcriptFold);
}
