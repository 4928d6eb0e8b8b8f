// Keeps the site for offline use. A build's files lie in a folder of their own and never change; only the page does.

const FAMILY = `uri-playground ${registration.scope} `;
const CACHE = FAMILY + {{ assets | tojson }};
const FILES = {{ files | tojson }};
const PATIENCE = 3000;

async function keep() {
  const cache = await caches.open(CACHE);
  await cache.addAll([new Request("./", { cache: "no-cache" }), ...FILES]);
  await skipWaiting();
}

async function forgetEarlierBuilds() {
  const earlier = (await caches.keys()).filter((name) => name.startsWith(FAMILY) && name !== CACHE);
  await Promise.all(earlier.map((name) => caches.delete(name)));
  await clients.claim();
}

async function newestPage(request) {
  const options = { cache: "no-cache", redirect: "manual", signal: AbortSignal.timeout(PATIENCE) };
  const reply = await fetch(request.url, options).catch(() => null);
  if (reply && reply.status < 500) return reply;
  return (await caches.match("./", { cacheName: CACHE })) ?? reply ?? Response.error();
}

addEventListener("install", (event) => event.waitUntil(keep()));
addEventListener("activate", (event) => event.waitUntil(forgetEarlierBuilds()));
addEventListener("fetch", (event) => {
  const { request } = event;
  const path = new URL(request.url).pathname.replace(/index\.html$/, "");
  if (path === new URL(registration.scope).pathname) event.respondWith(newestPage(request));
  else event.respondWith(caches.match(request, { cacheName: CACHE }).then((kept) => kept ?? fetch(request)));
});
