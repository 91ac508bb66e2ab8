// Signing in, navigation, and keeping the page current.
import {api, session, Unauthorized, watch} from "./api.js";
import {el} from "./dom.js";
import {deliveriesPage, dismissalsPage, reviewsPage, rulesPage, systemPage} from "./lists.js";
import {overviewPage} from "./overview.js";
import {reviewPage} from "./review.js";

/**
 * @typedef {object} Context
 * @property {URLSearchParams} query
 * @property {import("./api.js").Data} status
 * @property {(path: string, method: string, body?: object) => Promise<boolean>} act whether it worked
 * @typedef {{title: string, content: Node[], running?: boolean}} Page
 */

const REFRESH_MS = 400;
const TICK_MS = 1000;
const PAGES = {overview: overviewPage, reviews: reviewsPage, deliveries: deliveriesPage, rules: rulesPage,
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
let acting = false;
let failedAction = false;

/** @param {unknown} [problem] @param {boolean} [busy] when it is only a wait */
function tell(problem, busy = false) {
  alert.classList.toggle("busy", busy);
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
  document.title = "Sign in · Bulkhead";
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
  if (acting) return false;
  acting = true;
  tell("Sending…", true);
  const failure = await api(path, method, body).then(() => null, (error) => error);
  acting = false;
  // It stays until the next action, since a later load that works says nothing about it.
  unreachable = false;
  failedAction = Boolean(failure);
  tell(failure && `That was not done: ${failure.message}.`);
  await load();
  return !failure;
}

/** Redraws without losing the keyboard's place, what is typed, or what is unfolded.
 * @param {boolean} moved to another address @param {() => void} redraw */
function keepingState(moved, redraw) {
  const folds = () => [...main.querySelectorAll("details")];
  const before = document.activeElement;
  const inHeader = header.contains(before);
  const open = folds().filter((fold) => fold.open).map((fold) => fold.id);
  const forms = moved ? [] : [...main.querySelectorAll("form")];
  redraw();
  forms.forEach((form) => document.getElementById(form.id)?.replaceWith(form));
  folds().forEach((fold) => { fold.open = open.includes(fold.id); });
  // A control that is gone hands the keyboard to the page, never to a neighbour.
  const same = [...document.querySelectorAll("a, button, input, select, summary")].find((control) =>
    control === before || (before && identify(control) === identify(before)));
  const after = (moved && !inHeader) || !same ? main : same;
  if (after instanceof HTMLElement) after.focus({preventScroll: true});
}

/** @param {Element} control */
function identify(control) {
  const place = control.closest("[id]")?.id;
  return control.id || [place, control.tagName, control.getAttribute("href") ?? control.firstChild?.textContent].join();
}

/** @param {string} name @param {Page} page */
function draw(name, page) {
  document.title = `${page.title} · Bulkhead`;
  const moved = location.hash !== drawnHash;
  drawnHash = location.hash;
  keepingState(moved, () => {
    drawHeader(name);
    main.replaceChildren(...page.content);
  });
}

function isSelecting() {
  const selection = getSelection();
  return location.hash === drawnHash && selection && !selection.isCollapsed && main.contains(selection.anchorNode);
}

async function load() {
  if (!session.token) return signOut();
  const turn = ++latestLoad;
  const [path, search] = location.hash.slice(2).split("?");
  const [first, id] = path.split("/");
  const name = /** @type {keyof PAGES} */ (Object.hasOwn(PAGES, first) ? first : "overview");
  try {
    const context = {query: new URLSearchParams(search), status: await api("status"), act};
    const page = await (/^\d+$/.test(id) ? reviewPage(context, id) : PAGES[name](context));
    if (turn !== latestLoad) return;
    if (unreachable) tell();
    unreachable = false;
    if (!context.status.posting) {
      page.content.unshift(el("p.alarm", {}, "Posting is stopped: reviews run, but no forge hears of them. ",
        name !== "system" && el("a", {href: "#/system"}, "Resume it")));
    }
    // A redraw would clear what the operator is copying, so it waits.
    const waits = isSelecting();
    if (!waits) draw(name, page);
    clearTimeout(tick);
    if (page.running || waits) tick = setTimeout(refreshSoon, TICK_MS);
    if (!watching) watch(refreshSoon, (watching = new AbortController()).signal);
  } catch (error) {
    if (turn !== latestLoad) return;
    if (error instanceof Unauthorized) return signOut(error);
    if (!acting && !failedAction) {
      unreachable = true;
      tell(error);
    }
    if (location.hash !== drawnHash) {
      draw(name, {title: "Not loaded", content: [el("h1", {}, "This page could not be loaded"),
        el("p", {}, el("button", {click: navigate}, "Try again"))]});
    }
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
  failedAction = false;
  tell();
  scrollTo(0, 0);
  load();
}

addEventListener("hashchange", navigate);
navigate();
