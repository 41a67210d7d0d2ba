// Talks to the server, and names the dashboard's own pages. Addresses are relative, so a proxy may add a prefix.

const TOKEN = "sluice.token";

export class ApiError extends Error {
  constructor(status, message) {
    super(message);
    this.status = status;
  }
}

export const hasToken = () => sessionStorage.getItem(TOKEN) !== null;
export const useToken = (token) => sessionStorage.setItem(TOKEN, token);

/** "?a=1&b=2&b=3" from {a: 1, b: [2, 3]}, without the empty ones. */
export function queryOf(parameters) {
  const pairs = Object.entries(parameters)
    .flatMap(([name, values]) => [values].flat().map((value) => [name, value]))
    .filter(([, value]) => value !== undefined && value !== null && value !== "");
  return pairs.length ? "?" + new URLSearchParams(pairs) : "";
}

export async function request(method, path, body) {
  const headers = hasToken() ? { Authorization: "Bearer " + sessionStorage.getItem(TOKEN) } : {};
  let response;
  try {
    response = await fetch("api/" + path, { method, headers, body: body && JSON.stringify(body) });
  } catch {
    throw new ApiError(0, "cannot reach the server; is “sluice serve” running?");
  }
  if (!response.ok) {
    const answer = await response.json().catch(() => ({}));
    throw new ApiError(response.status, answer.error ?? `the server answered ${response.status}`);
  }
  return response;
}

export const get = async (path) => (await request("GET", path)).json();
export const post = async (path, body) => (await request("POST", path, body)).json();

/** Null if there is no such thing. */
export const optional = (answer) => answer.catch((error) => (error.status === 404 ? null : Promise.reject(error)));

/** Undefined for a queue's default fleet. */
export const groupOf = (fleet) => (fleet.group === "sluice." + fleet.queue ? undefined : fleet.group);

/** A path under a fleet, which reads the same in the API and after the # of a page. */
export const at = (fleet, rest = "", parameters = {}) =>
  `queues/${encodeURIComponent(fleet.queue)}${rest}${queryOf({ group: groupOf(fleet), ...parameters })}`;

export const link = (fleet, rest, parameters) => "#/" + at(fleet, rest, parameters);
export const isSame = (a, b) => a.queue === b.queue && groupOf(a) === groupOf(b);
