// The admin API. The token lives in this tab alone and is never a cookie, so no other site can make
// the browser send it.

/** @typedef {Record<string, any>} Data an object as schema/openapi.json describes it */

const TOKEN_KEY = "bulkhead-token";
const RECONNECT_MS = 3000;
const PATIENCE_MS = 20000;

export class Unauthorized extends Error {}

export const session = {
  get token() {
    return sessionStorage.getItem(TOKEN_KEY);
  },
  set token(value) {
    if (value) sessionStorage.setItem(TOKEN_KEY, value);
    else sessionStorage.removeItem(TOKEN_KEY);
  },
};

/** @param {string} path @param {RequestInit} options */
async function send(path, options) {
  // A header can hold nothing else, and neither can a token.
  if (!/^[ -~]+$/.test(session.token ?? "")) {
    throw new Unauthorized("the token has a character that no token has, such as a curly quote");
  }
  const response = await fetch(`api/v1/${path}`, {
    ...options,
    headers: {Authorization: `Bearer ${session.token}`, "Content-Type": "application/json"},
  }).catch(() => { throw new Error("Bulkhead did not answer"); });
  if (response.ok) return response;
  const {detail = response.statusText} = await response.json().catch(() => ({}));
  throw response.status === 401 ? new Unauthorized(detail) : new Error(detail);
}

/** @param {string} path @param {Data} [body] @returns {Promise<Data>} */
export async function api(path, method = "GET", body) {
  const signal = AbortSignal.timeout(PATIENCE_MS);
  return (await send(path, {method, body: body && JSON.stringify(body), signal})).json();
}

/** Calls `changed` whenever an event arrives, or may have been missed.
 * @param {() => void} changed @param {AbortSignal} signal */
export async function watch(changed, signal) {
  while (!signal.aborted) {
    try {
      const reader = (await send("events", {signal})).body?.pipeThrough(new TextDecoderStream()).getReader();
      changed();
      for (let chunk; (chunk = await reader?.read()) && !chunk.done;) {
        if (chunk.value.includes("data:")) changed();
      }
    } catch (error) {
      // The next page load says what is wrong.
      if (!signal.aborted) changed();
      if (error instanceof Unauthorized) return;
    }
    await new Promise((resolve) => setTimeout(resolve, RECONNECT_MS));
  }
}
