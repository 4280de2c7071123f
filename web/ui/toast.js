// Short notices at the foot of the page.

import { Refusal } from "../client/api.js";
import { h, iconButton } from "./dom.js";

const NOTICE_MS = 3500;
const FAILURE_MS = 12_000;

const shelf = h("div", { class: "toasts", "aria-live": "polite" });

/** From now on, a refusal that nobody catches is shown, so that a plain button need not handle its own. */
export function showRefusals() {
  document.body.append(shelf);
  addEventListener("unhandledrejection", (event) => {
    if (!(event.reason instanceof Refusal)) return;
    event.preventDefault();
    toast(event.reason.message, true);
  });
}

/**
 * Shows a notice in place of the last one.
 * @param {string} text
 * @param {boolean} [failed]
 */
export function toast(text, failed = false) {
  const dismiss = () => {
    notice.remove();
  };
  const notice = h(
    "div",
    { class: failed ? "toast failed" : "toast", role: failed && "alert" },
    h("span", {}, text),
    failed && iconButton("close", "Dismiss", dismiss),
  );
  shelf.replaceChildren(notice);
  setTimeout(dismiss, failed ? FAILURE_MS : NOTICE_MS);
}
