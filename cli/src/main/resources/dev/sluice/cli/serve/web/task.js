// One task by its id: its status if it is tracked, and the means to cancel it.

import { at, link, optional, post, request } from "./api.js";
import { h } from "./dom.js";
import { cut } from "./format.js";
import { badge, card, empty, facts, fleetLink, heading, reason, time } from "./widgets.js";

const TONES = { running: "good", succeeded: "good", retrying: "warn", dead: "bad" };
const ENDED = ["succeeded", "dead", "cancelled"];

/** Keeps every digit of a number, in browsers that can. */
const unrounded = (_, value, token) => (typeof value === "number" && token ? JSON.rawJSON(token.source) : value);

export function taskPage({ fleet, parameters: { id = "" }, attempt, draw }) {
  const path = "/tasks/" + encodeURIComponent(id);
  let task = null;
  let step = "idle";

  const move = (next) => () => {
    step = next;
    draw();
  };
  const cancel = () => attempt(async () => {
    await post(at(fleet, path + "/cancel"));
    step = "ordered";
  });
  const tools = () =>
    ENDED.includes(task?.state) ? task.state === "dead" && h("a.button", { href: link(fleet, "/dead-letter", { id }) }, "See its dead letter")
      : step === "ordered" ? badge("cancellation sent", "warn")
      : step === "asking" ? [h("button", { onclick: move("idle") }, "Keep it"), h("button.danger", { onclick: cancel }, "Cancel it for good")]
      : h("button", { onclick: move("asking") }, "Cancel task…");

  return {
    title: id,
    section: "",
    async load() {
      const json = await (await optional(request("GET", at(fleet, path))))?.text();
      task = json ? { ...JSON.parse(json), result: JSON.parse(json, unrounded).result } : null;
    },
    view: () => [
      heading([h("a", { href: "#/" }, "Queues"), fleetLink(fleet)], cut(id, 100), tools()),
      card("Status", null, task === null
        ? empty("No tracked task has this id", "Only a task published with ", h("code", "--track"), " has a status. Any task can be cancelled.")
        : facts([
            ["State", h("span.spaced", badge(task.state, TONES[task.state]), reason(task.reason))],
            ["Published", time(task.sent)],
            ["Last report", time(task.updated)],
            ["Attempt", task.attempt],
            typeof task.progress === "number" && ["Progress", h("progress", { value: task.progress, "aria-label": "Progress" })],
            task.message && ["Message", task.message],
          ])),
      (task?.result ?? null) !== null && card("Result", null, h("pre", JSON.stringify(task.result, null, 2))),
    ],
  };
}
