// The service worker, which keeps the page for use offline. The network always
// comes first for the page itself, so an old version is never served while
// the host answers.

/**
 * The little of a worker's scope that is used here. TypeScript cannot mix its
 * own worker types with the page's.
 * @typedef {{request: Request, waitUntil(work: Promise<unknown>): void, respondWith(answer: Promise<Response>): void}} WorkerEvent
 * @typedef {object} Scope
 * @property {{scope: string}} registration
 * @property {{matchAll(options: {includeUncontrolled: boolean}): Promise<{url: string, postMessage(text: string): void}[]>}} clients
 * @property {() => Promise<void>} skipWaiting
 * @property {(type: string, listener: (event: WorkerEvent) => void) => void} addEventListener
 */
const worker = /** @type {Scope} */ (/** @type {unknown} */ (self));
const home = worker.registration.scope;
// Several copies of the site may share a host.
const prefix = `boardsmith ${home} `;
const cacheName = prefix + VERSION;
/** How many milliseconds the host has to answer. A network that is up but leads nowhere would take minutes to fail. */
const PATIENCE = 3000;

async function install() {
  const cache = await caches.open(cacheName);
  await cache.addAll([new Request(home, { cache: "no-cache" }), ...ASSETS]);
  await worker.skipWaiting();
}

async function activate() {
  for (const name of await caches.keys()) {
    if (name.startsWith(prefix) && name !== cacheName) await caches.delete(name);
  }
  for (const client of await worker.clients.matchAll({ includeUncontrolled: true })) {
    if (client.url.startsWith(home)) client.postMessage(VERSION);
  }
}

/** @param {RequestInfo} request */
const kept = (request) => caches.match(request, { cacheName, ignoreVary: true });

/** @param {Request} request */
async function page(request) {
  const fresh = fetch(request, { cache: "no-cache" });
  /** @type {Response | undefined} */
  const answer = await Promise.race([fresh.catch(() => undefined), new Promise((resolve) => setTimeout(resolve, PATIENCE))]);
  // A proxy answers with a status of 500 or more for a host that is down.
  return answer && answer.status < 500 ? answer : ((await kept(home)) ?? fresh);
}

worker.addEventListener("install", (event) => event.waitUntil(install()));
worker.addEventListener("activate", (event) => event.waitUntil(activate()));
worker.addEventListener("fetch", (event) => {
  const { request } = event;
  const path = request.url.slice(home.length).replace(/[?#].*/, "");
  if (path === "" || path === "index.html") {
    event.respondWith(page(request));
  } else if (ASSETS.includes(path)) {
    event.respondWith(kept(request).then((response) => response ?? fetch(request)));
  }
});

export {};
