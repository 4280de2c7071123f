// Short notices at the foot of the page, and the progress of uploads.

import { Cancelled, Refusal } from "../client/api.js";
import { onUpload } from "../client/transfer.js";
import { button, h, iconButton, setMessage } from "./dom.js";

const NOTICE_MS = 3500;
/** For a failure, or a notice with a button. */
const LONG_MS = 12_000;

const latest = h("div", { "aria-live": "polite" });
const shelf = h("div", { class: "toasts" }, latest);

/** From now on, uploads are shown, and so is a refusal that nobody catches: a plain button need not handle its own. */
export function showNotices() {
  document.body.append(shelf);
  onUpload(showUpload);
  addEventListener("unhandledrejection", (event) => {
    if (!(event.reason instanceof Refusal)) return;
    event.preventDefault();
    toast(event.reason.message, { failed: !(event.reason instanceof Cancelled) });
  });
}

/**
 * Shows a notice in place of the last one.
 * @param {string} text
 * @param {{ failed?: boolean, offer?: [label: string, act: () => unknown] }} [options]
 */
export function toast(text, { failed = false, offer } = {}) {
  const dismiss = () => {
    notice.remove();
  };
  const words = h("span");
  const notice = h(
    "div",
    { class: failed ? "toast failed" : "toast", role: failed && "alert" },
    words,
    offer && button(offer[0], () => (dismiss(), offer[1]())),
    failed && iconButton("close", "Dismiss", dismiss),
  );
  setMessage(words, text);
  latest.replaceChildren(notice);
  setTimeout(dismiss, failed || offer ? LONG_MS : NOTICE_MS);
}

/** Takes away a failure that is no longer news. */
export function dismissFailure() {
  latest.querySelector(".failed")?.remove();
}

/**
 * @param {File} file
 * @param {() => void} cancel
 */
function showUpload({ name }, cancel) {
  const bar = h("progress", { "aria-label": `Upload of ${name}`, value: 0 });
  const canceller = iconButton("close", `Cancel the upload of ${name}`, cancel);
  const notice = h("div", { class: "toast upload" }, h("span", {}, name), bar, canceller);
  const hold = (/** @type {Event} */ event) => event.preventDefault();
  addEventListener("beforeunload", hold);
  shelf.prepend(notice);
  return {
    progress(/** @type {number} */ share) {
      bar.value = share;
      // The server has it all, and is at work on it.
      if (share >= 1) bar.removeAttribute("value");
    },
    end() {
      removeEventListener("beforeunload", hold);
      notice.remove();
    },
  };
}
