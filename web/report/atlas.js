// Moving about the map. All that is in view stands in the address, so Back and a reload keep it:
// `in` is the group zoomed into, `at` the chosen place, and the rest are filters.
const trail = document.getElementById("trail");
const detail = document.getElementById("detail");
const finder = document.getElementById("find");
const agents = document.getElementById("agent");
const filters = document.querySelectorAll("main button[name]");
const places = JSON.parse(document.getElementById("places").textContent);
const keyOf = (place) => `${place.file}:${place.line}:${place.name}`;
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
const UNFILTERED = { state: "", kind: "", agent: "", find: "" };

let view, root, zoomed;

function treeFor({ state, kind, agent, find = "" }) {
  const words = find.toLowerCase().split(/\s+/);
  return treeOf(places, trail.dataset.root, (place) => {
    const text = `${place.file} ${place.name}`.toLowerCase();
    if ((state && place.state !== state) || !words.every((word) => text.includes(word))) return [0, 0];
    const own = agent ? place.agents.find(([name]) => name === agent)?.slice(2) : [place.known, place.likely];
    const [known, likely] = own ?? [0, 0];
    return [kind === "likely" ? 0 : known, kind === "known" ? 0 : likely];
  });
}

function remember(changes, how) {
  view = Object.fromEntries(Object.entries({ ...view, ...changes }).filter(([, value]) => value));
  // Safari throws after 100 changes in 10 seconds, which a held arrow key reaches.
  try {
    history[how](null, "", `#${new URLSearchParams(view)}`);
  } catch {}
}

function go(changes, how = "pushState") {
  remember({ at: "", ...changes }, how);
  show();
}

function show() {
  // The button that had the focus is about to go, and the keyboard needs somewhere to go on from.
  const hadFocus = [map, trail, detail].some((part) => part.contains(document.activeElement));
  const cameFrom = drawn.get(document.activeElement)?.key ?? zoomed?.key;
  root = treeFor(view);
  zoomed = [...everyNode(root)].find((node) => node.children && node.key === view.in) ?? root;
  trail.replaceChildren();
  for (let step = zoomed; step; step = step.parent) {
    const crumb = element("button", "", step.name);
    crumb.onclick = go.bind(null, { in: step.key }, "pushState");
    if (step === zoomed) crumb.ariaCurrent = "location";
    trail.prepend(crumb);
  }
  for (const filter of filters) filter.ariaPressed = view[filter.name] === filter.value;
  if (finder.value !== (view.find ?? "")) finder.value = view.find ?? "";
  if (agents) agents.value = view.agent ?? "";
  draw(zoomed);
  const chosen = buttonFor((node) => node.place && keyOf(node.place) === view.at);
  const entry = chosen ?? buttonFor((node) => node.key && node.key === cameFrom) ?? buttonFor(() => true);
  describe(chosen);
  if (entry) entry.tabIndex = 0;
  if (hadFocus) focusQuietly(entry);
}

const buttonFor = (test) => [...drawn].find(([, node]) => test(node))?.[0];

let isQuiet = false;
function focusQuietly(button) {
  isQuiet = true;
  button?.focus({ preventScroll: true });
  isQuiet = false;
}

function describe(tile) {
  map.querySelector(".chosen")?.classList.remove("chosen");
  detail.classList.toggle("open", Boolean(tile));
  if (!tile) {
    const size = amount(zoomed.lines - zoomed.likely, zoomed.likely);
    const dashes = zoomed.likely ? " A dashed tile is mostly likely lines." : "";
    const hint = `Area is lines: ${size}.${dashes} Choose a tile to see why, or a heading to zoom in.`;
    detail.replaceChildren(element("p", "muted", hint));
    return;
  }
  tile.classList.add("chosen");
  const { place } = drawn.get(tile);
  const shares = place.agents.map(([, title, known, likely]) => `${title}: ${amount(known, likely)}`);
  const facts = [`${place.file}:${place.line}`, STATES[place.state], ...shares];
  detail.replaceChildren(
    element("p", "", element("b", "", place.name), " ", element("small", "", facts.join(" · "))),
    element("p", "", place.reason, " ", element("q", "", place.note)),
    element("div", "command", element("code", "", place.command), element("button", "", "Copy")),
  );
}

// The detail sticks to the bottom of the window, and must not cover its own tile.
function uncover(tile) {
  const covered = tile.getBoundingClientRect().top + 28 - detail.getBoundingClientRect().top;
  if (covered > 0) scrollBy(0, covered);
}

function choose(button) {
  const { place } = drawn.get(button);
  remember({ at: place && keyOf(place) }, "replaceState");
  describe(place && button);
}

function leadTo(place, changes = {}) {
  const leaf = [...everyNode(treeFor({ ...view, ...changes }))].find((node) => node.place === place);
  go({ ...changes, in: leaf.parent.key, at: keyOf(place) });
  const tile = map.querySelector(".chosen");
  focusQuietly(tile);
  document.getElementById("atlas").scrollIntoView({ block: "nearest" });
  uncover(tile);
}

function press(button) {
  const node = drawn.get(button);
  if (node.children) go({ in: node.key });
  else if (node.misses?.length === 1) leadTo(node.misses[0].place);
  else if (node.misses) go({ in: node.group.key, state: "missed" });
  else {
    choose(button);
    uncover(button);
  }
}

// The nearest button that way. A tile too small to see is reached with Page Up and Page Down.
function neighbour(button, [dx, dy]) {
  const from = button.getBoundingClientRect();
  const [near, far, low, high] = dx ? ["left", "right", "top", "bottom"] : ["top", "bottom", "left", "right"];
  let best, least = Infinity;
  for (const other of drawn.keys()) {
    const to = other.getBoundingClientRect();
    const ahead = (dx + dy) * (to[near] + to[far] - from[near] - from[far]);
    const gap = dx + dy > 0 ? to[near] - from[far] : from[near] - to[far];
    const aside = Math.max(0, Math.max(to[low], from[low]) - Math.min(to[high], from[high]) + 2);
    const isBeyond = gap > -2 || other.matches(".pin") || button.matches(".pin");
    const cost = Math.max(gap, 0) + 8 * aside + Math.abs(to[low] - from[low]) / 100;
    if (ahead > 1 && isBeyond && cost < least) [best, least] = [other, cost];
  }
  return best;
}

function onMapKey(event) {
  const buttons = [...drawn.keys()];
  const at = buttons.indexOf(event.target);
  const inOrder = { Home: 0, End: -1, PageUp: at - 1, PageDown: (at + 1) % buttons.length }[event.key];
  if (event.altKey || event.ctrlKey || event.metaKey || !(event.key in ARROWS || inOrder !== undefined)) return;
  event.preventDefault();
  const next = event.key in ARROWS ? neighbour(event.target, ARROWS[event.key]) : buttons.at(inOrder);
  next?.focus();
  if (next) uncover(next);
}

// Each Escape undoes one thing: the choice, then a level of zoom, then the filters.
function stepBack() {
  if (view.at) {
    const tile = map.querySelector(".chosen");
    remember({ at: "" }, "replaceState");
    describe(null);
    focusQuietly(tile);
  } else if (zoomed.parent) go({ in: zoomed.parent.key });
  else if (Object.keys(UNFILTERED).some((name) => view[name])) go(UNFILTERED);
}

function showAddress() {
  view = Object.fromEntries(new URLSearchParams(location.hash.slice(1)));
  show();
}

if (map) {
  showAddress();
  addEventListener("popstate", showAddress);
  map.addEventListener("click", ({ target }) => target.closest("button") && press(target.closest("button")));
  map.addEventListener("keydown", onMapKey);
  // The map is one stop for Tab, so Tab leads from the chosen tile to its own Copy.
  map.addEventListener("focusin", ({ target }) => {
    for (const stop of map.querySelectorAll('[tabindex="0"]')) stop.tabIndex = -1;
    target.tabIndex = 0;
    // A pointer chooses when it is let go. The detail would otherwise open under it.
    if (!isQuiet && !target.matches(":active")) choose(target);
  });
  addEventListener("keydown", ({ key, target }) => key === "Escape" && target !== finder && stepBack());
  finder.oninput = () => go({ in: "", find: finder.value }, view.find ? "replaceState" : "pushState");
  if (agents) agents.onchange = () => go({ in: "", agent: agents.value });
  for (const filter of filters) {
    filter.onclick = () => go({ in: "", [filter.name]: view[filter.name] === filter.value ? "" : filter.value });
  }
  for (const button of document.querySelectorAll(".lead-to")) {
    button.onclick = () => leadTo(places[button.value], UNFILTERED);
  }
  // Following these would put their target in the address, in place of the view.
  for (const link of document.querySelectorAll('a[href^="#"]')) {
    link.onclick = (event) => {
      event.preventDefault();
      const target = document.querySelector(link.hash);
      target.focus({ preventScroll: true });
      target.scrollIntoView({ block: "nearest" });
    };
  }
  const size = () => `${map.clientWidth} ${map.clientHeight}`;
  let drawnAt = size();
  const redraw = () => {
    if (drawnAt !== size()) show();
    drawnAt = size();
  };
  new ResizeObserver(redraw).observe(map);
  matchMedia("print").addEventListener("change", redraw);
}
