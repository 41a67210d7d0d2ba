// Redrive and discard: a preview, a decision, and then progress. The server acts on exactly what the preview showed.

import { at, get, link, post } from "./api.js";
import { fill, h, submitted } from "./dom.js";
import { count, cut, cutError, plural, sentence } from "./format.js";
import { fleetName } from "./widgets.js";

const POLL_MILLIS = 300;
const SHOWN_GROUPS = 5;
const WORDS = {
  redrive: { doing: "Redriving", done: "Redrove", effect: "They go back to their workers with a fresh set of attempts." },
  discard: { doing: "Discarding", done: "Discarded", effect: "They will never run, and this cannot be undone." },
};

const dialog = document.getElementById("dialog");
/** The actions that this tab saw running, whose end it has yet to show. */
const followed = new Set();
/** Stands for the dialog's present use, so that a late answer to an earlier one is dropped. */
let opening = null;
let resolved = () => {};

/** Lets the page on show hear that some of its dead letters may be gone. */
export function onResolved(listener) {
  resolved = listener;
}

/** `payload` offers that text for correction, and `started` is called once the action is under way. */
export async function preview(fleet, filter, verb, { payload, started } = {}) {
  const mine = (opening = {});
  const notify = resolved;
  const show = (step, title, ...content) => {
    if (mine === opening) fill(dialog, h("div.stack", { "data-key": step }, h("h2", { id: "dialog-title" }, title), content));
  };
  const fail = (error) => show("failed", "That did not work", h("p.bad", sentence(error.message)), footer("Close"));

  async function act(selection, fields) {
    show("starting", "Starting…");
    const body = {
      rate: fields.rate ? Number(fields.rate) : null,
      ...(payload !== undefined && { payloadBase64: base64(withLineEndsOf(payload, fields.payload)) }),
    };
    let action = await post(`selections/${selection.id}/${verb}`, body);
    started?.();
    while (action.state === "running") {
      show("running", WORDS[verb].doing + "…", progress(action),
        footer("Run in background", h("button", { onclick: () => stop(selection).catch(fail) }, "Stop")));
      await new Promise((wake) => setTimeout(wake, POLL_MILLIS));
      action = await get("selections/" + selection.id);
    }
    if (dialog.open && mine === opening) followed.delete(action.id);
    if (action.resolved + action.skipped > 0) notify();
    show("ended", outcome(action), action.error && h("p.bad", sentence(action.error)), footer("Close"));
  }

  show("counting", "Counting…", h("div.empty", h("span.spinner")), footer("Cancel"));
  dialog.showModal();
  try {
    const selection = await post(at(fleet, "/dead-letters/select", filter));
    const what = plural(selection.selected, "dead letter");
    if (selection.selected === 0) {
      show("none", "Nothing to " + verb, h("p", "No dead letter matches any more."), footer("Close"));
      return;
    }
    show("preview", `${sentence(verb)} ${what}?`,
      h("form.stack", { onsubmit: submitted((fields) => act(selection, fields).catch(fail)) },
        kinds(selection.summary),
        payload === undefined
          ? h("p.faint", WORDS[verb].effect, " Tasks that die from now on are left alone.")
          : h("label", "Payload", editor(payload)),
        verb === "redrive" && selection.selected > 1 && h("label", "At most this many a second",
          h("input", { name: "rate", type: "number", min: 1, placeholder: "No limit" })),
        footer("Cancel", h(verb === "discard" ? "button.danger" : "button.primary", sentence(verb), " ", what))));
  } catch (error) {
    fail(error);
  }
}

/** For above every page: what is running on the server, whoever started it, and how that ended. */
export function actionNotices(actions, { attempt, draw }) {
  if (dialog.open) return [];
  actions.filter((action) => action.state === "running").forEach((action) => followed.add(action.id));
  const dismiss = (action) => () => {
    followed.delete(action.id);
    draw();
  };
  return actions.filter((action) => followed.has(action.id)).map((action) => {
    const queue = h("a.strong", { href: link(action, "/dead-letters") }, fleetName(action));
    return action.state === "running"
      ? h("div.notice", h("span", WORDS[action.action].doing, " ", queue), progress(action),
          h("button.small", { onclick: () => attempt(() => stop(action)) }, "Stop"))
      : h("div.notice", { class: action.error && "bad" }, h("span", queue, ": ", outcome(action), ". ", action.error),
          h("button.small", { onclick: dismiss(action) }, "Dismiss"));
  });
}

const stop = (action) => post(`selections/${action.id}/stop`);

const footer = (leave, ...buttons) =>
  h("div.footer", h("button", { type: "button", onclick: () => dialog.close() }, leave), buttons);

function kinds({ groups, kinds: total }) {
  const shown = groups.slice(0, SHOWN_GROUPS);
  return h("ul.kinds",
    shown.map((group) => h("li", h("b", count(group.count)),
      h("span", group.type && [h("code.faint", cut(group.type, 40)), " "], cutError(group.exampleError, 140)))),
    total > shown.length && h("li.faint", h("b"), "and ", plural(total - shown.length, "more kind")));
}

/** Whether a text field can hold this with no byte lost. It has one kind of line end, and is no place for binary data. */
export const isEditable = (text) =>
  text !== null && withLineEndsOf(text, text) === text && !/[^\P{Cc}\t\r\n]/u.test(text);

/** A text field turns every line end into "\n". */
const withLineEndsOf = (original, text) => text.replace(/\r\n?|\n/g, original.includes("\r\n") ? "\r\n" : "\n");

/** Set as a value, since text nodes have their control characters spelled out. */
function editor(text) {
  return Object.assign(h("textarea", { name: "payload", rows: 12, required: true, spellcheck: "false" }), { value: text });
}

function progress({ selected, resolved: done, skipped, tooLarge }) {
  const handled = done + skipped + tooLarge;
  return h("div.load.grow", h("progress", { max: selected, value: handled }), `${count(handled)} of ${count(selected)}`);
}

function outcome(action) {
  const whole = action.resolved === action.selected;
  return (action.state === "stopped" ? "Stopped. " : "") + WORDS[action.action].done + " " +
    (whole ? "" : count(action.resolved) + " of ") + plural(action.selected, "dead letter") +
    (action.skipped ? `; someone else resolved ${count(action.skipped)}` : "");
}

const base64 = (text) => btoa(Array.from(new TextEncoder().encode(text), (byte) => String.fromCharCode(byte)).join(""));
