// Picks the page for the address, and keeps it fresh. A page is a function of its context that returns
// {title, section, load, view}: load() fetches what it needs, and view() turns that into elements.

import { get, hasToken, useToken } from "./api.js";
import { deadLetterPage } from "./dead-letter.js";
import { deadLettersPage } from "./dead-letters.js";
import { fill, h, submitted } from "./dom.js";
import { brief, duration, sentence, sum } from "./format.js";
import { deadQueuesPage, overviewPage, workersPage } from "./overview.js";
import { queuePage } from "./queue.js";
import { actionNotices } from "./resolve.js";
import { taskPage } from "./task.js";
import { card, empty } from "./widgets.js";

const REFRESH_MILLIS = 2000;
const STALE_SECONDS = 25;
const THEME = "sluice.theme";
const PAGES = {
  "": overviewPage,
  workers: workersPage,
  "dead-letters": deadQueuesPage,
  "queues/*": queuePage,
  "queues/*/dead-letters": deadLettersPage,
  "queues/*/dead-letter": deadLetterPage,
  "queues/*/task": taskPage,
};

/** The page on show, with what went wrong in loading it and in acting on it. */
let visit;
let cluster = null;
let actions = [];
let clusterError = null;
let locked = false;
let live = true;

function open() {
  const [, path, query] = location.hash.match(/^#?\/?([^?]*)\??(.*)$/s);
  const parts = path.split("/");
  const queue = parts[0] === "queues" && parts.splice(1, 1, "*")[0];
  const parameters = Object.fromEntries(new URLSearchParams(query));
  const context = {
    parameters,
    fleet: { queue, group: parameters.group },
    cluster: () => cluster,
    draw,
    attempt,
    refresh,
  };
  const page = Object.hasOwn(PAGES, parts.join("/")) ? PAGES[parts.join("/")] : missingPage;
  if (visit?.path !== path) scrollTo(0, 0);
  visit = { path, page: page(context), loaded: false, loading: false, error: null, refusal: null };
  document.title = visit.page.title + " · Sluice";
  document.getElementById("dialog").close();
  draw();
  refresh();
}

const missingPage = () => ({
  title: "Not found",
  view: () => empty("There is no such page", h("a", { href: "#/" }, "Go to the overview")),
});

/** The page and the cluster load apart, so that one that Kafka keeps waiting does not hide the other's news. */
const refresh = () => Promise.all([loadCluster(), loadPage(visit)]);

async function loadCluster() {
  try {
    [cluster, { selections: actions }] = await Promise.all([get("queues"), get("selections")]);
    clusterError = null;
    locked = false;
  } catch (error) {
    clusterError = error;
    locked = error.status === 401;
  }
  draw();
}

async function loadPage(mine) {
  if (mine.loading) return;
  mine.loading = true;
  try {
    await mine.page.load?.();
    Object.assign(mine, { loaded: true, error: null });
  } catch (error) {
    mine.error = error;
  }
  mine.loading = false;
  draw();
}

/** Does what a button asks, and shows why if it fails. */
async function attempt(work) {
  const mine = visit;
  mine.refusal = await work().then(() => null, (error) => error);
  draw();
  await refresh();
}

function draw() {
  fill(document.getElementById("top"), header());
  const body = locked ? signIn()
    : visit.loaded && cluster ? visit.page.view()
    : visit.error || clusterError ? null
    : h("div.empty", h("span.spinner"), "Loading…");
  fill(document.getElementById("page"),
    h("div.notices", { role: "status" }, !locked && notices()),
    h("div.stack", { "data-key": location.hash }, body));
}

function notices() {
  const stale = cluster && (cluster.problem || cluster.ageSeconds > STALE_SECONDS);
  const problems = new Set([
    stale && `these numbers are ${duration(cluster.ageSeconds)} old: ${cluster.problem ?? "Kafka is slow to answer"}`,
    ...[clusterError, visit.error, visit.refusal].map((error) => error?.message),
  ]);
  return [
    [...problems].filter(Boolean).map((problem) => h("div.notice.bad", sentence(problem))),
    actionNotices(actions, { attempt, draw }),
  ];
}

function header() {
  const dead = sum(cluster?.queues ?? [], "dead");
  const tab = (section, ...label) =>
    h("a", { href: "#/" + section, "aria-current": visit.page.section === section && "page" }, label);
  const toggleLive = () => {
    live = !live;
    draw();
  };
  return h("div.bar",
    h("a.brand", { href: "#/" }, h("img", { src: "assets/icon.svg", alt: "" }), "Sluice"),
    h("nav.tabs",
      tab("", "Overview"),
      tab("workers", "Workers"),
      tab("dead-letters", "Dead letters", dead > 0 && h("span.badge.bad", brief(dead))),
      h("a", { href: "openapi.json" }, "API")),
    h("div.tools",
      h("button.plain", { onclick: toggleLive, "aria-pressed": String(live), title: "Refresh every 2 seconds" },
        h("span.dot", { class: live && (clusterError ? "bad" : "good") }), live ? "Live" : "Frozen"),
      h("button.plain", { onclick: toggleTheme, "aria-label": "Switch between light and dark" }, h("span.theme"))));
}

function signIn() {
  const enter = ({ token }) => {
    useToken(token.trim());
    refresh();
  };
  return h("div.narrow", card("This server needs its token", null,
    h("form.padded.stack", { onsubmit: submitted(enter) },
      h("label", "The value of SLUICE_TOKEN or SLUICE_READ_TOKEN. It is kept until this tab closes.",
        h("input", { name: "token", type: "password", required: true, pattern: "[ -~]+", autocomplete: "off" })),
      hasToken() && h("p.bad", "That token was refused."),
      h("button.primary", "Sign in"))));
}

function toggleTheme() {
  const root = document.documentElement;
  const dark = root.dataset.theme ? root.dataset.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  root.dataset.theme = dark ? "light" : "dark";
  localStorage.setItem(THEME, root.dataset.theme);
}

document.documentElement.dataset.theme = localStorage.getItem(THEME) ?? "";
addEventListener("hashchange", open);
setInterval(() => live && !locked && !document.hidden && refresh(), REFRESH_MILLIS);
open();
