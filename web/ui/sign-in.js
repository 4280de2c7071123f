// Asks for a token when the server wants one.

import { access, call, explain, hasStatus } from "../client/api.js";
import { setToken, token } from "../client/token.js";
import { button, h, icon } from "./dom.js";

/**
 * Runs a first request, asking for a token until it is let through.
 * @template Result
 * @param {() => Promise<Result>} attempt
 * @returns {Promise<Result>}
 */
export async function signedIn(attempt) {
  for (;;) {
    try {
      return await attempt();
    } catch (error) {
      if (!hasStatus(error, 401, 403)) throw error;
      await askForToken(hasStatus(error, 403) ? explain(error) : token() && "That token was not accepted.");
    }
  }
}

/** From now on, asks again if the server stops taking the token. The page stays, with whatever is typed in it. */
export function askWhenRejected() {
  const ask = async () => {
    await signedIn(() => call({ path: "/v1/info" })).catch(() => {});
    askWhenRejected();
  };
  access.addEventListener("rejected", ask, { once: true });
}

/** Nothing if there is no token to forget. */
export function signOutButton() {
  const signOut = () => {
    setToken(null);
    location.reload();
  };
  return token() !== null && button("Sign out", signOut, { class: "bare" });
}

/** @param {string | null} complaint */
function askForToken(complaint) {
  const input = h("input", { type: "password", required: true, autocomplete: "current-password" });
  const remember = h("input", { type: "checkbox" });
  const form = h(
    "form",
    { class: "sheet sign-in" },
    h("h1", { class: "brand" }, icon("tarn"), "Tarn"),
    h("p", {}, "This server needs a token: the one that it was started with."),
    h("label", { class: "stacked" }, "Token", input),
    complaint && h("p", { class: "problem", role: "alert" }, complaint),
    h("label", { class: "check" }, remember, "Remember on this device"),
    h("button", { class: "primary" }, "Continue"),
  );
  document.body.append(form);
  input.focus();
  return new Promise((resolve) => {
    form.addEventListener("submit", (event) => {
      event.preventDefault();
      setToken(input.value.trim(), remember.checked);
      form.remove();
      resolve(undefined);
    });
  });
}
