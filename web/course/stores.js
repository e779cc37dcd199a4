// Where ticks are kept. A store calls `show` with the set of done steps whenever that changes.
const inMarkdown = new Set(course.steps.filter(([, done]) => done).map(([id]) => id));
const NOTES_KEY = `${course.storageKey}:notes`;
const NOTES_VERSION = 1;

function readStored(key) {
  try {
    const value = JSON.parse(localStorage.getItem(key));
    return value && typeof value === "object" && !Array.isArray(value) ? value : {};
  } catch {
    return {};
  }
}

function writeStored(key, value) {
  try {
    localStorage.setItem(key, JSON.stringify(value));
    return true;
  } catch {
    return false;
  }
}

/** Beside the ticks: `last` ticked, what the Markdown had `marked`, what was `unticked` here. */
const notes = {
  read() {
    const { last, marked, unticked } = readStored(NOTES_KEY);
    const list = (value) => (Array.isArray(value) ? value : []);
    return { last, marked: list(marked), unticked: list(unticked) };
  },
  update(changes) {
    if (readStored(NOTES_KEY).version > NOTES_VERSION) return;
    writeStored(NOTES_KEY, { version: NOTES_VERSION, ...this.read(), ...changes });
  },
};

/** From disk: the Markdown's ticks, plus `{"1.2:slug": true}` in the browser's storage. */
function browserStore(show) {
  const { marked, unticked } = notes.read();
  const stored = readStored(course.storageKey);
  // A step that was unticked in the Markdown since the last visit is unticked here too.
  for (const [id] of course.steps)
    if (marked.includes(id) && !inMarkdown.has(id)) delete stored[id];
  writeStored(course.storageKey, stored);
  notes.update({ marked: [...inMarkdown], unticked: unticked.filter((id) => inMarkdown.has(id)) });

  let done;
  function load() {
    const ticks = readStored(course.storageKey);
    const cleared = new Set(notes.read().unticked);
    const isDone = (id) => ticks[id] === true || (inMarkdown.has(id) && !cleared.has(id));
    done = new Set(course.steps.map(([id]) => id).filter(isDone));
    show(done);
  }
  load();
  addEventListener("storage", load);

  return function save(ids, isDone) {
    const ticks = readStored(course.storageKey);
    for (const id of ids) {
      if (isDone) ticks[id] = true;
      else delete ticks[id];
      done[isDone ? "add" : "delete"](id);
    }
    notes.update({ unticked: [...inMarkdown].filter((id) => !done.has(id)) });
    if (!writeStored(course.storageKey, ticks)) {
      notify("This browser is not keeping your ticks. Export them before you close the page.");
    }
    show(done);
  };
}

/** When served: curriculum.md itself. Requests go one at a time, so replies arrive in order. */
function serverStore(show) {
  const UNREACHABLE =
    "The server is not answering, so ticks are not saved. Run: learner course serve";
  let done = inMarkdown;
  let queue = Promise.resolve();
  let waiting = 0;
  let refusal = "";

  async function exchange(tick) {
    const options = tick && { method: "POST", body: JSON.stringify(tick) };
    const response = await fetch(`${location.pathname}/progress`, options).catch(() => null);
    const body = await response?.text().catch(() => "");
    if (!response?.ok || !body) {
      if (tick && body) refusal = body;
      return notify(body || UNREACHABLE);
    }
    if (tick) refusal = "";
    notify(refusal);
    const progress = JSON.parse(body);
    done = new Set(progress.done);
    if (progress.edition !== course.edition && waiting === 1) location.reload();
  }

  function send(tick) {
    waiting += 1;
    queue = queue.then(() => exchange(tick)).finally(() => --waiting || show(done));
  }

  const look = () => waiting || document.hidden || send();
  show(done);
  setInterval(look, 1000);
  document.addEventListener("visibilitychange", look);
  return (ids, isDone) => ids.forEach((step) => send({ step, done: isDone }));
}
