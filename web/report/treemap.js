// Folders hold files, and files hold places. A group too small to open up is one tile to zoom into.
const STATES = { shown: "Shown", fading: "Fading", missed: "Missed", never_asked: "Never asked" };
const HEADING = 20;
const SMALLEST_GROUP = { width: 64, height: 52 };
const SMALLEST_MEAN_TILE = 260;

const map = document.getElementById("map");
const trail = document.getElementById("trail");
const detail = document.getElementById("detail");
const counted = (lines) => `${lines.toLocaleString("en")} ${lines === 1 ? "line" : "lines"}`;

function element(tag, className, ...children) {
  const made = document.createElement(tag);
  if (className) made.className = className;
  if (tag === "button") made.type = "button";
  made.append(...children);
  return made;
}

function group(name, parent) {
  return { name, parent, lines: 0, states: {}, children: [], named: new Map() };
}

function treeOf(places) {
  const root = group(trail.dataset.root, null);
  for (const place of places) {
    const path = [root];
    for (const name of place.file.split("/")) {
      const parent = path.at(-1);
      if (!parent.named.has(name)) {
        parent.named.set(name, group(name, parent));
        parent.children.push(parent.named.get(name));
      }
      path.push(parent.named.get(name));
    }
    path.at(-1).children.push(place);
    for (const node of path) {
      node.lines += place.lines;
      node.states[place.state] = (node.states[place.state] ?? 0) + place.lines;
    }
  }
  tidy(root);
  return root;
}

// Sorts by size, and joins a folder to its only child, as in `src/shop`.
function tidy(node) {
  while (node.parent && node.children.length === 1 && node.children[0].children) {
    const [only] = node.children;
    Object.assign(node, { name: `${node.name}/${only.name}`, children: only.children });
  }
  node.children.sort((one, other) => other.lines - one.lines);
  for (const child of node.children.filter((each) => each.children)) {
    child.parent = node;
    tidy(child);
  }
}

function put(made, { x, y, width, height }, label) {
  const pixels = { left: x, top: y, width, height };
  for (const [side, value] of Object.entries(pixels)) made.style[side] = `${value}px`;
  if (label) made.title = made.ariaLabel = label;
  map.append(made);
  return made;
}

function drawInside(node, box) {
  const sizes = node.children.map((child) => child.lines);
  squarify(sizes, box).forEach((inner, index) => {
    const child = node.children[index];
    (child.children ? drawGroup : drawPlace)(child, inner);
  });
}

function drawPlace(place, box) {
  const tile = element("button", `tile ${place.state}`);
  Object.assign(tile.dataset, { state: place.state, lines: place.lines });
  if (box.width >= 44 && box.height >= 24) {
    const fits = place.name.length * 6.6 + 30 < box.width;
    tile.append(element("span", "label", fits ? place.name : place.name.split(".").at(-1)));
    if (box.height >= 46) tile.append(element("small", "", String(place.lines)));
  }
  put(tile, box, `${place.name} in ${place.file}: ${STATES[place.state]}, ${counted(place.lines)}`);
  tile.onfocus = tile.onclick = () => describe(place, tile);
}

function drawGroup(node, box) {
  const states = Object.keys(STATES).filter((state) => node.states[state]);
  const parts = states.map((state) => `${node.states[state]} ${STATES[state].toLowerCase()}`);
  const label = `${node.name}: ${parts.join(", ")}. Zoom in`;
  const opens =
    box.width >= SMALLEST_GROUP.width &&
    box.height >= SMALLEST_GROUP.height &&
    (box.width * box.height) / node.children.length >= SMALLEST_MEAN_TILE;
  const isFile = !node.children[0].children;
  const button = element("button", opens ? `heading ${isFile ? "file" : ""}` : "tile summary");
  button.onclick = () => zoom(node);
  if (opens) {
    const { x, y, width, height } = box;
    put(element("div", `frame ${isFile ? "file" : ""}`), box);
    button.append(node.name);
    put(button, { x: x + 2, y: y + 2, width: width - 4, height: HEADING }, label);
    const inner = { x: x + 4, y: y + HEADING + 1, width: width - 8, height: height - HEADING - 5 };
    drawInside(node, inner);
    return;
  }
  for (const state of states) {
    const strip = button.appendChild(element("i", state));
    Object.assign(strip.dataset, { state, lines: node.states[state] });
    strip.style.flexGrow = node.states[state];
  }
  if (box.width >= 44 && box.height >= 24) button.append(element("span", "label", node.name));
  put(button, box, label);
}

function describe(place, tile) {
  map.querySelector(".chosen")?.classList.remove("chosen");
  tile.classList.add("chosen");
  const where = `${place.file}:${place.line} · ${STATES[place.state]} · ${counted(place.lines)}`;
  detail.replaceChildren(
    element("p", "", element("b", "", place.name), " ", element("small", "", where)),
    element("p", "", place.reason, " ", element("q", "", place.note)),
    element("div", "command", element("code", "", place.command), element("button", "", "Copy")),
  );
}

let zoomed;

function draw() {
  map.replaceChildren();
  drawInside(zoomed, { x: 0, y: 0, width: map.clientWidth, height: map.clientHeight });
}

function zoom(node) {
  const isFirst = !zoomed;
  zoomed = node;
  trail.replaceChildren(element("small", "", counted(node.lines)));
  for (let step = node; step; step = step.parent) {
    const crumb = element("button", "", step.name);
    crumb.onclick = zoom.bind(null, step);
    if (step === node) crumb.ariaCurrent = "location";
    trail.prepend(crumb);
  }
  const hint = "Area is Claude’s lines. Choose a tile to see why, or a heading to zoom in.";
  detail.replaceChildren(element("p", "muted", hint));
  draw();
  // The button that was pressed is gone, and the keyboard needs somewhere to go on from.
  if (!isFirst) trail.querySelector("[aria-current]").focus({ preventScroll: true });
}

if (map) {
  zoom(treeOf(JSON.parse(document.getElementById("places").textContent)));
  const size = () => `${map.clientWidth} ${map.clientHeight}`;
  let drawnAt = size();
  const redraw = () => {
    if (drawnAt !== size()) draw();
    drawnAt = size();
  };
  new ResizeObserver(redraw).observe(map);
  matchMedia("print").addEventListener("change", redraw);
}
