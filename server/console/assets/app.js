// Signing in, navigation, and keeping the page current.
import {api, session, Unauthorized, watch} from "./api.js";
import {el} from "./dom.js";
import {deliveriesPage, dismissalsPage, reviewsPage, rulesPage, systemPage} from "./lists.js";
import {reviewPage} from "./review.js";

/**
 * @typedef {object} Context
 * @property {URLSearchParams} query
 * @property {import("./api.js").Data} status
 * @property {(path: string, method: string, body?: object) => Promise<void>} act
 * @typedef {{title: string, content: Node[], running?: boolean}} Page
 */

const REFRESH_MS = 400;
const TICK_MS = 1000;
const PAGES = {reviews: reviewsPage, deliveries: deliveriesPage, rules: rulesPage,
  dismissals: dismissalsPage, system: systemPage};
const [header, alert, main] = ["header", "alert", "main"].map(
  (id) => /** @type {HTMLElement} */ (document.getElementById(id)));

/** @type {AbortController | null} */
let watching = null;
let latestLoad = 0;
/** @type {string | null} */
let drawnHash = null;
let tick = 0;
let refreshDue = false;
let unreachable = false;

/** @param {unknown} [problem] */
function tell(problem) {
  alert.hidden = !problem;
  alert.textContent = problem instanceof Error ? problem.message : String(problem ?? "");
}

/** @param {string | null} current the page, or null when signed out */
function drawHeader(current) {
  header.replaceChildren(el("a.brand", {href: "#/"}, el("img", {src: "icon.svg", alt: ""}), "Bulkhead"));
  if (!current) return;
  header.append(
    el("nav", {"aria-label": "Pages"}, Object.keys(PAGES).map((name) =>
      el("a", {href: `#/${name}`, "aria-current": name === current && "page"}, name))),
    el("button.plain", {click: () => signOut()}, "Sign out"));
}

/** @param {unknown} [reason] */
function signOut(reason) {
  session.token = null;
  watching?.abort();
  watching = null;
  latestLoad++;
  drawnHash = null;
  tell(reason);
  drawHeader(null);
  const input = /** @type {HTMLInputElement} */ (
    el("input", {id: "token", type: "password", required: true, autocomplete: "current-password"}));
  /** @param {Event} event */
  const submit = (event) => {
    event.preventDefault();
    session.token = input.value.trim();
    navigate();
  };
  main.replaceChildren(el("form.card.sign-in", {submit},
    el("h1", {}, "Sign in"), el("label", {for: "token"}, "Admin token"), input,
    el("button.primary", {}, "Sign in"),
    el("p.faint", {}, "The secret that admin.token names, or a token made with it. It stays in this tab.")));
  input.focus();
}

/** @type {Context["act"]} */
async function act(path, method, body) {
  tell();
  await api(path, method, body).catch(tell);
  await load();
}

/** Redraws without losing the keyboard's place, what is typed, or what is unfolded.
 * @param {boolean} moved to another address @param {() => void} redraw */
function keepingState(moved, redraw) {
  const controls = () => [...document.querySelectorAll("a, button, input, select, summary")];
  const folds = () => [...main.querySelectorAll("details")];
  const before = document.activeElement;
  const place = before ? controls().indexOf(before) : -1;
  const inHeader = header.contains(before);
  const open = folds().filter((fold) => fold.open).map((fold) => fold.id);
  const form = moved ? null : main.querySelector("form.filters");
  redraw();
  if (form) main.querySelector("form.filters")?.replaceWith(form);
  folds().forEach((fold) => { fold.open = open.includes(fold.id); });
  const twins = controls().filter((control) => control.isEqualNode(before));
  const after = moved && !inHeader ? main : twins.length === 1 ? twins[0] : controls()[place];
  if (after instanceof HTMLElement) after.focus({preventScroll: true});
}

async function load() {
  if (!session.token) return signOut();
  const turn = ++latestLoad;
  const [path, search] = location.hash.slice(2).split("?");
  const [first, id] = path.split("/");
  const name = /** @type {keyof PAGES} */ (Object.hasOwn(PAGES, first) ? first : "reviews");
  try {
    const context = {query: new URLSearchParams(search), status: await api("status"), act};
    const page = await (/^\d+$/.test(id) ? reviewPage(context, id) : PAGES[name](context));
    if (turn !== latestLoad) return;
    if (unreachable) tell();
    unreachable = false;
    document.title = `${page.title} · Bulkhead`;
    const moved = location.hash !== drawnHash;
    drawnHash = location.hash;
    keepingState(moved, () => {
      drawHeader(name);
      main.replaceChildren(...page.content);
      if (!context.status.posting) {
        main.prepend(el("p.notice", {}, "Posting is stopped: reviews run, but no forge hears of them."));
      }
    });
    clearTimeout(tick);
    if (page.running) tick = setTimeout(refreshSoon, TICK_MS);
    if (!watching) watch(refreshSoon, (watching = new AbortController()).signal);
  } catch (error) {
    if (turn !== latestLoad) return;
    if (error instanceof Unauthorized) return signOut(error);
    unreachable = true;
    tell(error);
  }
}

function refreshSoon() {
  if (refreshDue) return;
  refreshDue = true;
  setTimeout(() => {
    refreshDue = false;
    if (session.token) load();
  }, REFRESH_MS);
}

function navigate() {
  tell();
  scrollTo(0, 0);
  load();
}

addEventListener("hashchange", navigate);
navigate();
