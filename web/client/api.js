// Requests to the HTTP API, and the shapes of its answers.

import { token } from "./token.js";
import { transfer } from "./transfer.js";

/**
 * @typedef {Record<string, any>} Values
 * @typedef {Record<string, string | number | boolean | null | undefined>} Query
 * @typedef {{
 *   method?: string, path: string, query?: Query, headers?: Record<string, string>, json?: unknown, body?: string | Blob
 * }} Request
 *
 * @typedef {Values & { kind: string, name: string, visible: boolean, status: LayerStatus }} Layer
 * @typedef {Values & { fields: Record<string, [number, number]> }} LayerStatus
 *
 * @typedef {object} SceneDocument
 * @property {string} id
 * @property {[number, number]} size
 * @property {number} tick_rate
 * @property {boolean} running
 * @property {number | null} ttl
 * @property {string | null} script
 * @property {number} time_scale
 * @property {boolean} touch
 * @property {Values} controls
 * @property {Layer[]} layers
 * @property {SceneStatus} status
 *
 * @typedef {object} SceneControl
 * @property {string} name
 * @property {any} default
 * @property {number} [min]
 * @property {number} [max]
 * @property {(string | number)[]} [choices]
 * @property {string} [description]
 * @property {boolean} public
 *
 * @typedef {object} SceneStatus
 * @property {number} tick
 * @property {"starting" | "live" | "failed" | "dormant"} state
 * @property {number} time
 * @property {string} backend
 * @property {number} viewers
 * @property {SceneControl[]} controls
 * @property {("pointer" | "key")[]} inputs
 * @property {boolean} saved
 * @property {string | null} save_error
 * @property {number | null} progress
 * @property {string | null} script_error
 * @property {string | null} [error]
 * @property {number | null} [pace]
 */

/** A request that did not succeed. Its message is fit to show. */
export class Refusal extends Error {
  /**
   * @param {string} detail
   * @param {number} [status] The HTTP status, if there was an answer.
   * @param {number} [column] Where the mistake is in a formula, from 1.
   * @param {number} [line] Where it is in code, from 1.
   */
  constructor(detail, status = 0, column = 0, line = 0) {
    super(detail);
    this.status = status;
    this.column = column;
    this.line = line;
  }
}

/** A request that ended early because someone asked for that. It is no failure. */
export class Cancelled extends Refusal {}

/** Hears, as `rejected`, of each request whose token the server would not take. */
export const access = new EventTarget();

/**
 * Sends a request with this page's token, and throws a {@link Refusal} unless it succeeds.
 * @param {Request} request
 */
export async function send({ method = "GET", path, query, headers: given, json, body }) {
  const headers = new Headers(given);
  // A header cannot hold every character.
  if (/[^ -~]/.test(token() ?? "")) query = { ...query, token: token() };
  else if (token()) headers.set("Authorization", `Bearer ${token()}`);
  if (json !== undefined) headers.set("Content-Type", "application/json");
  const url = address(path, query);
  const sent =
    body instanceof File
      ? transfer(url, method, headers, body)
      : fetch(url, { method, headers, body: body ?? JSON.stringify(json) });
  const answer = await sent.catch(({ name }) => {
    throw name === "AbortError"
      ? new Cancelled("The upload was cancelled.")
      : new Refusal("The server cannot be reached.");
  });
  if (answer.ok) return answer;
  if (answer.status === 401) access.dispatchEvent(new Event("rejected"));
  const problem = await answer.json().catch(() => null);
  const message = problem?.message ?? problem?.detail ?? `The server answered ${answer.status}.`;
  if (answer.status === 409 && /\bcancelled\b/.test(message))
    throw new Cancelled("Cancelled. What was done stays.", 409);
  throw new Refusal(message, answer.status, problem?.column, problem?.line);
}

/**
 * Like {@link send}, for an answer in JSON.
 * @param {Request} request
 * @returns {Promise<any>}
 */
export async function call(request) {
  const text = await (await send(request)).text();
  return text ? JSON.parse(text) : null;
}

/**
 * The full URL of a path on this server, without the options that are not set.
 * @param {string} path
 * @param {Query} [query]
 */
export function address(path, query = {}) {
  const url = new URL(path, location.origin);
  for (const [key, value] of Object.entries(query)) if (value != null) url.searchParams.set(key, String(value));
  return url.href;
}

/** @param {string} id */
export function scenePath(id) {
  return `/v1/scenes/${encodeURIComponent(id)}`;
}

/**
 * @param {string} id
 * @param {string} layer
 */
export function layerPath(id, layer) {
  return `${scenePath(id)}/layers/${encodeURIComponent(layer)}`;
}

/**
 * The same request as a shell command. It names the token's variable, never the token.
 * @param {Request} request
 * @param {string} [output] A file for the answer.
 */
export function curlLine({ method = "GET", path, query, json }, output) {
  const quoted = (/** @type {string} */ word) =>
    /^[\w./:-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;
  return [
    "curl",
    method !== "GET" && `-X ${method}`,
    token() && '-H "Authorization: Bearer $TARN_TOKEN"',
    quoted(address(path, query)),
    json !== undefined && `-d ${quoted(JSON.stringify(json))}`,
    output && `-fo ${quoted(output)}`,
  ]
    .filter(Boolean)
    .join(" ");
}

/**
 * Whether something thrown is a {@link Refusal} with one of these statuses.
 * @param {unknown} error
 * @param {number[]} statuses
 */
export function hasStatus(error, ...statuses) {
  return error instanceof Refusal && statuses.includes(error.status);
}

/**
 * The words for anything thrown.
 * @param {unknown} error
 */
export function explain(error) {
  return error instanceof Error ? error.message : String(error);
}
