// Modal dialogs, which trap the focus and close on Escape.

import { button, h, iconButton, prose } from "./dom.js";

/** @import { Child } from "./dom.js" */

/**
 * Opens a dialog, and gives the answer that it was closed with, or undefined if it was dismissed.
 * @template Answer
 * @param {string} title
 * @param {(close: (answer?: Answer) => void) => Child[]} content
 * @returns {Promise<Answer | undefined>}
 */
export function dialog(title, content) {
  return new Promise((resolve) => {
    const close = (/** @type {Answer | undefined} */ answer = undefined) => {
      element.close();
      element.remove();
      resolve(answer);
    };
    const dismiss = () => close();
    const element = h(
      "dialog",
      {
        "aria-label": title,
        onclose: dismiss,
        onpointerdown: ({ target, currentTarget }) => target === currentTarget && dismiss(),
      },
      h("div", { class: "sheet" }, h("h2", {}, title), content(close), iconButton("close", "Close", dismiss)),
    );
    document.body.append(element);
    element.showModal();
  });
}

/**
 * Asks the user to pick one of some options.
 * @template {{ name: string, description: string }} Option
 * @param {string} title
 * @param {Option[]} options
 * @returns {Promise<Option | undefined>}
 */
export function choose(title, options) {
  return dialog(title, (close) =>
    options.map((option) =>
      h(
        "button",
        { class: "option", onclick: () => close(option) },
        h("strong", {}, option.name),
        h("span", {}, prose(option.description)),
      ),
    ),
  );
}

/**
 * Asks before something is lost.
 * @param {string} verb
 * @param {string} subject
 * @param {string} consequence
 * @returns {Promise<boolean | undefined>}
 */
export function confirmLoss(verb, subject, consequence) {
  return dialog(`${verb} ${subject}?`, (close) => [
    h("p", {}, consequence),
    h(
      "footer",
      {},
      button("Cancel", () => close(false)),
      button(verb, () => close(true), { class: "danger" }),
    ),
  ]);
}
