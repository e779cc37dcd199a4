// Where ticks are kept. A store calls `show(done, last, saving)` whenever those change, and has
// `save(ids, isDone, last)` and `refresh()`, which looks afresh and says whether it could.
const RECORD_PREFIX = "learner-course:";
const RECORD_VERSION = 2;
const PATIENCE_MS = 4000;
const FRESH_COPY = "?ticks=";

const inMarkdown = () => new Set(course.steps.filter(([, done]) => done).map(([id]) => id));

/**
 * What this browser knows and curriculum.md does not: `ticks` holds `[isDone, time]` for each step.
 * It is kept under the page's path, since two courses may share a title, and two clones an id.
 */
function storedRecord(key) {
  const isOurs = (record) => record.version >= RECORD_VERSION && record.ticks instanceof Object;
  // Stands in for the storage, where that is switched off, full or a later version's.
  let unsaved;
  return {
    read() {
      const own = unsaved ?? readStored(key);
      return isOurs(own) ? own : (recordFromOtherPath(isOurs) ?? recordOfFirstFormat());
    },
    write({ ticks, last }) {
      const record = { version: RECORD_VERSION, id: course.id, at: Date.now(), last, ticks };
      const isSaved = !(readStored(key).version > RECORD_VERSION) && writeStored(key, record);
      unsaved = isSaved ? undefined : record;
      return isSaved;
    },
  };
}

/** The page's folder was moved or copied: it starts from what it had there. */
function recordFromOtherPath(isOurs) {
  try {
    return Object.keys(localStorage)
      .filter((key) => key.startsWith(`${RECORD_PREFIX}/`))
      .map(readStored)
      .filter((record) => isOurs(record) && record.id === course.id)
      .sort((a, b) => b.at - a.at)[0];
  } catch {
    return undefined;
  }
}

/** Ticks stored under the title. They stay there, as another course may have that title too. */
function recordOfFirstFormat() {
  const ticked = readStored(course.storageKey);
  const { last, marked, unticked } = readStored(`${course.storageKey}:notes`);
  const has = (list, id) => Array.isArray(list) && list.includes(id);
  const ticks = {};
  for (const [id] of course.steps) {
    if (ticked[id] === true && !has(marked, id)) ticks[id] = [true, 0];
    else if (ticked[id] !== true && has(unticked, id)) ticks[id] = [false, 0];
  }
  return { ticks, last };
}

/** A page may not read files, but it may show itself in a frame, which says what it holds. */
function freshCopy() {
  const frame = element("iframe", { hidden: "", src: `${FRESH_COPY}${Math.random()}` });
  const listening = new AbortController();
  return new Promise((resolve) => {
    const hear = (event) => event.source === frame.contentWindow && resolve(event.data);
    addEventListener("message", hear, { signal: listening.signal });
    setTimeout(resolve, PATIENCE_MS);
    document.body.append(frame);
  }).finally(() => {
    listening.abort();
    frame.remove();
  });
}

function answerAsFreshCopy() {
  const { edition, steps, markdown, changed } = course;
  // Each file is an origin of its own, without a name.
  const asker = location.protocol === "file:" ? "*" : location.origin;
  parent.postMessage({ edition, steps, markdown, changed }, asker);
}

/** From disk: the Markdown's ticks, with this browser's on top. The later change of a step wins. */
function browserStore(show) {
  const stored = storedRecord(RECORD_PREFIX + location.pathname);
  const shownEdition = course.edition;

  function settled({ ticks, last }) {
    const done = inMarkdown();
    const stands = ([id, tick]) =>
      Array.isArray(tick) && tick[0] !== done.has(id) && !(course.changed[id] > tick[1]);
    const standing = Object.entries(ticks).filter(stands);
    for (const [id, [isDone]] of standing) done[isDone ? "add" : "delete"](id);
    return { ticks: Object.fromEntries(standing), last, done };
  }

  function keep(record) {
    const now = settled(record);
    const isSaved = stored.write(now);
    show(now.done, now.last);
    return isSaved;
  }

  async function refresh() {
    const fresh = await freshCopy();
    Object.assign(course, fresh);
    keep(stored.read());
    return Boolean(fresh);
  }

  keep(stored.read());
  addEventListener("storage", () => {
    const { done, last } = settled(stored.read());
    show(done, last);
  });
  addEventListener("focus", async () => {
    await refresh();
    if (course.edition !== shownEdition) notify("The course has changed. Reload to see it.");
  });
  return {
    refresh,
    save(ids, isDone, last) {
      const { ticks } = stored.read();
      for (const id of ids) ticks[id] = [isDone, Math.max(Date.now(), course.changed[id] ?? 0)];
      if (!keep({ ticks, last })) {
        notify("This browser is not keeping your ticks. Export them before you close the page.");
      }
    },
  };
}

/** When served: curriculum.md itself. Requests go one at a time, so replies arrive in order. */
function serverStore(show) {
  const UNREACHABLE =
    "The server is not answering, so ticks are not saved. Run: learner course serve";
  const key = RECORD_PREFIX + course.id;
  const saving = new Map();
  let done = inMarkdown();
  let { last } = readStored(key);
  let queue = Promise.resolve();
  let waiting = 0;
  let refusal = "";

  const showAll = () => show(done, last, saving);

  async function exchange(tick) {
    // A suspended server takes the connection and never answers.
    const options = { signal: AbortSignal.timeout(PATIENCE_MS) };
    if (tick) Object.assign(options, { method: "POST", body: JSON.stringify(tick) });
    const response = await fetch(`${location.pathname}/progress`, options).catch(() => null);
    const body = await response?.text().catch(() => "");
    if (!response?.ok || !body) {
      if (tick && body) refusal = body;
      notify(body || UNREACHABLE);
      return false;
    }
    if (tick) refusal = "";
    notify(refusal);
    const progress = JSON.parse(body);
    done = new Set(progress.done);
    if (progress.edition !== course.edition && waiting === 1) location.reload();
    return true;
  }

  function send(tick) {
    waiting += 1;
    if (tick) saving.set(tick.step, tick);
    queue = queue
      .then(() => exchange(tick))
      .finally(() => {
        waiting -= 1;
        if (tick && saving.get(tick.step) === tick) saving.delete(tick.step);
        showAll();
      });
    return queue;
  }

  const look = () => waiting || document.hidden || send();
  showAll();
  setInterval(look, 1000);
  document.addEventListener("visibilitychange", look);
  return {
    refresh: () => send(),
    save(ids, isDone, ticked) {
      last = ticked;
      writeStored(key, { version: RECORD_VERSION, last });
      for (const step of ids) send({ step, done: isDone });
      showAll();
    },
  };
}
