// All there is to know about one dead letter.

import { at, get, link, optional } from "./api.js";
import { h } from "./dom.js";
import { NONE, cut, indented, plural } from "./format.js";
import { isEditable, onResolved, preview } from "./resolve.js";
import { card, empty, facts, fleetLink, heading, name, reason, table, time } from "./widgets.js";

const MAX_SHOWN = 200_000;

const bytes = (text, base64) => text ?? (base64 === undefined ? NONE : "base64:" + base64);

export function deadLetterPage({ fleet, parameters: { id, position } }) {
  /** Undefined until it is read, and null if it is not there. */
  let letter;
  onResolved(() => (letter = null));

  const trail = [h("a", { href: link(fleet, "/dead-letters") }, "Dead letters"), fleetLink(fleet)];
  const act = (verb, options) => () => preview(fleet, { position: letter.position }, verb, options);

  function view() {
    const text = "payload" in letter ? indented(letter.payloadText) : letter.payloadText;
    const payload = bytes(text, letter.payloadBase64);
    return [
      heading(trail, cut(letter.id, 100),
        isEditable(letter.payloadText) &&
          h("button", { onclick: act("redrive", { payload: letter.payloadText }) }, "Correct payload"),
        h("button", { onclick: act("discard") }, "Discard"),
        h("button.primary", { onclick: act("redrive") }, "Redrive")),
      card("Error", h("a", { href: link(fleet, "/dead-letters", { errorGroup: letter.errorGroup }) }, "Others like it"),
        h("pre.bad", letter.error || "(no error text)")),
      h("div.pair",
        card("Task", letter.matches > 1 &&
          h("a", { href: link(fleet, "/dead-letters", { id }) }, `The newest of ${letter.matches} with this id`),
          facts([
            ["Reason", reason(letter.reason) ?? NONE],
            ["Type", name(letter.type)],
            ["Key", h("code", cut(bytes(letter.key, letter.keyBase64), 2000))],
            ["Attempts", letter.attempts + (letter.redrives ? `, after ${plural(letter.redrives, "redrive")}` : "")],
            ["Published", time(letter.published)],
            ["Died", time(letter.died)],
            ["Origin", name(letter.origin)],
          ])),
        card("Payload", payload.length > MAX_SHOWN && h("span.faint", "Cut short; an export has it all"),
          h("pre", cut(payload, MAX_SHOWN) || "(empty)"))),
      letter.headers.length > 0 && card("Headers", null,
        facts(letter.headers.map((header) => [header.name, h("code", cut(bytes(header.value, header.valueBase64), 2000))]))),
      letter.history.length > 0 && card("Failed attempts", null, table([
        ["Attempt", (failure) => failure.attempt],
        ["When", (failure) => time(failure.at)],
        ["Error", (failure) => failure.error, "rest"],
      ], letter.history)),
      letter.stack && card("Stack", null, h("pre.unwrapped", letter.stack)),
    ];
  }

  return {
    title: "Dead letter",
    section: "dead-letters",
    async load() {
      if (letter !== undefined) return;
      letter = await optional(get(at(fleet, "/dead-letters/show", { id, position })));
    },
    view: () => (letter ? view() : [
      heading(trail, "Dead letter"),
      h("section.card", empty("It is not a dead letter now", "It was redriven or discarded, or there never was one.")),
    ]),
  };
}
