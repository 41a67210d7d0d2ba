// A fleet's dead letters, by kind of error and one by one. The filter is in the address, and the ticked rows in the
// tab's storage, so both outlive a reload.

import { at, get, groupOf, isSame, link, request } from "./api.js";
import { h, submitted } from "./dom.js";
import { count, cut, cutError, plural } from "./format.js";
import { onResolved, preview } from "./resolve.js";
import { card, empty, fleetLink, heading, name, reason, table, time } from "./widgets.js";

const PAGE = 25;
const FEW_GROUPS = 8;
/** Their positions must fit in the address of a request. */
const MAX_TICKED = 200;
const REASONS = ["failed", "rejected", "invalid", "unhandled", "timeout", "expired", "crashed"];
const PERIODS = { "15m": "Last 15 minutes", "1h": "Last hour", "6h": "Last 6 hours", "1d": "Last day", "7d": "Last week" };
/** Each reading goes through every dead letter, so the page rests this many times as long as one took. */
const REST = 5;
/** The count can stay the same while as many die as are resolved. */
const OLDEST_MILLIS = 30_000;

export function deadLettersPage({ fleet, parameters, cluster, draw, attempt }) {
  const { group, page: pageText, ...filter } = parameters;
  const page = Math.max(0, parseInt(pageText, 10) || 0);
  const storage = `sluice.ticked/${fleet.queue}/${groupOf(fleet) ?? ""}`;
  const ticked = new Set(JSON.parse(sessionStorage.getItem(storage)));
  const isFiltered = Object.keys(filter).length > 0;
  let summary;
  let letters;
  let allGroups = false;
  let read = { dead: NaN, restUntil: 0 };

  const address = (changes) => link(fleet, "/dead-letters", { ...filter, ...changes });
  const deadNow = () => cluster()?.queues.find((other) => isSame(other, fleet))?.dead;
  onResolved(() => (read = { dead: NaN, restUntil: 0 }));

  function tick(positions, on) {
    for (const position of positions) {
      if (!on) ticked.delete(position);
      else if (ticked.size < MAX_TICKED) ticked.add(position);
    }
    sessionStorage.setItem(storage, JSON.stringify([...ticked]));
    draw();
  }

  const buttons = (selector, what, chosen, started) => [
    h("button" + selector, { onclick: () => preview(fleet, chosen, "redrive", { started }) }, "Redrive", what),
    h("button" + selector, { onclick: () => preview(fleet, chosen, "discard", { started }) }, "Discard", what),
  ];

  const download = () => attempt(async () => {
    const file = await (await request("GET", at(fleet, "/dead-letters/export", filter))).blob();
    const href = URL.createObjectURL(file);
    h("a", { href, download: fleet.queue + "-dead-letters.jsonl" }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60_000);
  });

  function filters() {
    const choice = (field, any, options) => h("select",
      { name: field, "aria-label": any, onchange: (event) => event.target.form.requestSubmit() },
      h("option", { value: "" }, any),
      Object.entries({ ...(filter[field] && { [filter[field]]: filter[field] }), ...options })
        .map(([value, label]) => h("option", { value, selected: value === filter[field] }, label)));
    const text = (field, placeholder) =>
      h("input", { name: field, type: "search", placeholder, "aria-label": placeholder, value: filter[field] });
    const apply = (fields) => (location.hash = address(fields));
    const others = Object.keys(filter).filter((field) => !["search", "type", "key", "reason", "since"].includes(field));
    return h("form.filters", { onsubmit: submitted(apply) },
      text("search", "Search errors, ids, keys and payloads"),
      text("type", "Type"),
      text("key", "Key"),
      choice("reason", "Any reason", Object.fromEntries(REASONS.map((label) => [label, label]))),
      choice("since", "Any time", PERIODS),
      h("button", "Search"),
      isFiltered && h("div.chips",
        others.map((field) => h("a.badge", { href: address({ [field]: null }), title: "Remove this filter" },
          field === "errorGroup" ? "one kind of error" : `${field}: ${cut(filter[field], 40)}`, " ×")),
        h("a", { href: link(fleet, "/dead-letters") }, "Clear filters")));
  }

  function groups() {
    const shown = allGroups ? summary.groups : summary.groups.slice(0, FEW_GROUPS);
    const showAll = () => {
      allGroups = true;
      draw();
    };
    return card(plural(summary.kinds, "kind") + " of error", null,
      table([
        ["Error", (g) => [
          h("a.error", { href: address({ errorGroup: g.errorGroup }) }, cutError(g.exampleError, 240)),
          h("div.spaced.under", reason(g.reason), g.type !== null && name(g.type)),
        ], "main"],
        ["Count", (g) => [h("b", count(g.count)), h("progress.bad.under", { max: summary.total, value: g.count, "aria-label": "Share" })], "num"],
        ["First", (g) => time(g.firstSeen), "num"],
        ["Last", (g) => time(g.lastSeen), "num"],
        ["", (g) => h("div.inline", buttons(".small", "", { ...filter, errorGroup: g.errorGroup })), "wide"],
      ], shown, (g) => ({ "data-key": g.errorGroup })),
      shown.length < summary.kinds && h("div.card-foot", allGroups
        ? h("span.faint", `These are the largest ${shown.length}. Narrow the search to see the others.`)
        : h("button.small", { onclick: showAll }, "Show more kinds")));
  }

  function list() {
    const rows = letters.deadLetters;
    const box = (positions, label) => h("input", {
      type: "checkbox",
      "aria-label": label,
      checked: positions.length > 0 && positions.every((position) => ticked.has(position)),
      onchange: (event) => tick(positions, event.target.checked),
    });
    const untick = () => tick([...ticked], false);
    const tools = ticked.size > 0 && [
      h("span.faint", count(ticked.size), " selected", ticked.size === MAX_TICKED && ", which is the most"),
      buttons(".small", " selected", { position: [...ticked] }, untick),
      h("button.small.plain", { onclick: untick }, "Clear"),
    ];
    const turn = (label, to, possible) => h("a.button.small", { href: possible && address({ page: to || null }) }, label);
    return card("Newest first", tools,
      table([
        [box(rows.map((row) => row.position), "Select this page"), (row) => box([row.position], "Select"), "tick"],
        ["Id", (row) => h("a", { href: link(fleet, "/dead-letter", { position: row.position }) }, name(row.id)), "lead"],
        ["Type", (row) => name(row.type)],
        ["Key", (row) => name(row.key ?? row.keyBase64)],
        ["Reason", (row) => reason(row.reason)],
        ["Error", (row) => h("span.clamp", cutError(row.error, 240)), "rest"],
        ["Died", (row) => time(row.died), "num"],
      ], rows, (row) => ({ "data-key": row.position, class: ticked.has(row.position) && "ticked" })),
      h("div.card-foot",
        h("span.faint", rows.length ? `${count(page * PAGE + 1)}–${count(page * PAGE + rows.length)}` : "None", " of ", count(letters.total)),
        h("div.inline", turn("Newer", page - 1, page > 0), turn("Older", page + 1, (page + 1) * PAGE < letters.total))));
  }

  return {
    title: "Dead letters of " + fleet.queue,
    section: "dead-letters",
    async load() {
      const dead = deadNow();
      if (Date.now() < read.restUntil + (dead === read.dead ? OLDEST_MILLIS : 0)) return;
      const [before, start] = [read, Date.now()];
      [summary, letters] = await Promise.all([
        get(at(fleet, "/dead-letters/summary", filter)),
        get(at(fleet, "/dead-letters", { ...filter, limit: PAGE, offset: page * PAGE })),
      ]);
      if (read === before) read = { dead, restUntil: Date.now() + REST * (Date.now() - start) };
    },
    view: () => [
      heading([h("a", { href: "#/dead-letters" }, "Dead letters"), fleetLink(fleet)],
        plural(summary.total, isFiltered ? "matching dead letter" : "dead letter"),
        summary.total > 0 && [
          h("button", { onclick: download }, "Export"),
          buttons("", isFiltered ? " matching" : " all", { ...filter, all: true }),
        ]),
      filters(),
      summary.total > 0 ? [groups(), list()] : h("section.card", isFiltered
        ? empty("No dead letter matches", "Try fewer filters.")
        : empty("Nothing is dead", "Every task of this queue has succeeded, is on its way, or was resolved.")),
    ],
  };
}
