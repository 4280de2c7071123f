// Sends a file, and tells how far it has got. `fetch` cannot.

/**
 * @typedef {object} Onlooker
 * @property {(share: number) => void} progress
 * @property {() => void} end
 */

/** @type {(file: File, cancel: () => void) => Onlooker | void} */
let announce = () => {};

/** @param {typeof announce} listener Hears of each upload as it begins. */
export function onUpload(listener) {
  announce = listener;
}

/**
 * It fails as `fetch` does.
 * @param {string} url
 * @param {string} method
 * @param {Headers} headers
 * @param {File} file
 * @returns {Promise<Response>}
 */
export function transfer(url, method, headers, file) {
  const request = new XMLHttpRequest();
  const onlooker = announce(file, () => request.abort());
  const answer = new Promise((resolve, reject) => {
    request.open(method, url);
    request.responseType = "blob";
    headers.forEach((value, name) => request.setRequestHeader(name, value));
    request.upload.onprogress = ({ loaded, total }) => onlooker?.progress(loaded / (total || 1));
    request.onabort = () => reject(new DOMException("cancelled", "AbortError"));
    request.onerror = () => reject(new TypeError("no answer"));
    request.onload = () => resolve(responseOf(request));
    request.send(file);
  });
  return answer.finally(() => onlooker?.end());
}

/** @param {XMLHttpRequest} request */
function responseOf(request) {
  const lines = request.getAllResponseHeaders().matchAll(/^(.+?): (.*)$/gm);
  const headers = Object.fromEntries([...lines].map(([, name, value]) => [name, value]));
  return new Response(request.response?.size ? request.response : null, { status: request.status, headers });
}
