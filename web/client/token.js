// The access token of this page: from its address, from this tab, or remembered on this device.

const KEY = "tarn-token";

let current = new URLSearchParams(location.search).get("token") ?? stored();

export function token() {
  return current;
}

/**
 * Uses a token from now on, or none.
 * @param {string | null} given
 * @param {boolean} [remember] Whether it outlives this tab.
 */
export function setToken(given, remember = false) {
  current = given;
  try {
    sessionStorage.removeItem(KEY);
    if (given) (remember ? localStorage : sessionStorage).setItem(KEY, given);
    else localStorage.removeItem(KEY);
  } catch {
    // An embedded page may have no storage; the token then lasts until it reloads.
  }
}

/** Moves a token out of the address bar, so that it is not bookmarked, shown or passed on. */
export function hideToken() {
  const address = new URL(location.href);
  if (!address.searchParams.has("token")) return;
  setToken(current);
  address.searchParams.delete("token");
  history.replaceState(null, "", address);
}

function stored() {
  try {
    return sessionStorage.getItem(KEY) ?? localStorage.getItem(KEY);
  } catch {
    return null;
  }
}
