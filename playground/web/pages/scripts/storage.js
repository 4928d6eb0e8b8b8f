// The app's state folder, kept file by file in IndexedDB and shared with the site's other tabs.

export const STATE = "/state";
const FILES = "files";
const RELOAD_TAKES = 700;
const FOR_EVER = new Promise(() => {});

const done = (request) =>
  new Promise((resolve, reject) => {
    request.onsuccess = request.oncomplete = () => resolve(request.result);
    request.onerror = request.onabort = () => reject(request.error);
  });

// Give the database and its files, or no database where the browser blocks it.
export async function openStorage(site) {
  try {
    const opening = indexedDB.open(`uri-playground ${new URL(site).pathname}`);
    opening.onupgradeneeded = () => opening.result.createObjectStore(FILES, { keyPath: "path" });
    const database = await done(opening);
    return { database, files: await done(database.transaction(FILES).objectStore(FILES).getAll()) };
  } catch {
    return { database: null, files: [] };
  }
}

// Hold a tab's name until this worker ends, unless another tab holds it. The request has no time limit, which would
// pass while Python's start keeps the worker busy. Without locks, as on plain http, the answer is `otherwise`.
function claim(name, { otherwise }) {
  if (!navigator.locks) return otherwise;
  return new Promise((resolve) => {
    const hold = (lock) => {
      resolve(Boolean(lock));
      return lock && FOR_EVER;
    };
    navigator.locks.request(`uri-playground ${name}`, { ifAvailable: true }, hold).catch(() => resolve(otherwise));
  });
}

// After a reload, the worker of the last page may hold the name for a moment. A duplicated tab never gets it.
async function reclaim(name) {
  if (await claim(name, { otherwise: true })) return true;
  await new Promise((resolve) => setTimeout(resolve, RELOAD_TAKES));
  return claim(name, { otherwise: true });
}

// A tab keeps its name. A new one goes on from the latest that is closed.
export async function chooseTab(own, files) {
  if (own && (await reclaim(own))) return own;
  for (const { path } of files.toSorted((one, other) => other.time - one.time)) {
    const name = /\/(tab-\w+)\.json$/.exec(path)?.[1];
    if (name && !own && (await claim(name, { otherwise: false }))) return name;
  }
  const name = `tab-${crypto.getRandomValues(new BigUint64Array(1))[0].toString(16)}`;
  await claim(name, { otherwise: true });
  return name;
}

// The app writes a file by renaming a finished one, so renames and removals are all that needs watching.
export function mirror(FS, { database, files }, report) {
  const { rename, unlink } = FS;
  const apply = ({ path, content, time }) => {
    if (content) {
      FS.mkdirTree(path.slice(0, path.lastIndexOf("/")));
      FS.writeFile(path, content);
      FS.utime(path, time, time);
    } else if (FS.analyzePath(path).exists) {
      unlink.call(FS, path);
    }
  };
  FS.mkdirTree(STATE);
  files.forEach(apply);
  if (!database) return report("blocked");

  const tabs = new BroadcastChannel(database.name);
  tabs.onmessage = ({ data }) => data.forEach(apply);
  const unkept = new Map();
  const keep = async (...changes) => {
    for (const change of changes.filter(({ path }) => path.startsWith(`${STATE}/`) && !path.endsWith(".tmp"))) {
      unkept.set(change.path, change);
    }
    const batch = [...unkept.values()];
    try {
      const transaction = database.transaction(FILES, "readwrite");
      const store = transaction.objectStore(FILES);
      for (const change of batch) change.content ? store.put(change) : store.delete(change.path);
      transaction.commit();
      await done(transaction);
    } catch (error) {
      return report(error?.name === "QuotaExceededError" ? "full" : "blocked");
    }
    for (const change of batch.filter((each) => unkept.get(each.path) === each)) unkept.delete(change.path);
    tabs.postMessage(batch);
    report("");
  };
  FS.rename = (from, to) => {
    rename.call(FS, from, to);
    keep({ path: from }, { path: to, content: FS.readFile(to), time: Date.now() });
  };
  FS.unlink = (path) => {
    unlink.call(FS, path);
    keep({ path });
  };
}
