// Draws one group of the tree. A group too small to open up is one tile to zoom into.
const STATES = { shown: "Shown", fading: "Fading", missed: "Missed", never_asked: "Never asked" };
const HEADING = 20;
const SMALLEST_GROUP = { width: 64, height: 52 };
// In square pixels. What a folder holds needs room for a name.
const SMALLEST_MEAN_TILE = { file: 900, folder: 3200 };

const map = document.getElementById("map");
const counted = (lines, kind = "") => `${lines.toLocaleString("en")} ${kind}${lines === 1 ? "line" : "lines"}`;
// Each button on the map, with the node that it stands for.
const drawn = new Map();

function element(tag, className, ...children) {
  const made = document.createElement(tag);
  if (className) made.className = className;
  if (tag === "button") made.type = "button";
  made.append(...children);
  return made;
}

function amount(known, likely) {
  if (!likely) return counted(known);
  return `${known ? `${known.toLocaleString("en")} known + ` : ""}${counted(likely, "likely ")}`;
}

function draw(node) {
  drawn.clear();
  map.replaceChildren();
  if (node.lines) drawInside(node, { x: 0, y: 0, width: map.clientWidth, height: map.clientHeight });
  else map.append(element("p", "muted", "No place matches."));
}

function put(made, { x, y, width, height }) {
  const pixels = { left: x, top: y, width, height };
  for (const [side, value] of Object.entries(pixels)) made.style[side] = `${value}px`;
  map.append(made);
}

function putButton(button, node, box, label) {
  button.title = button.ariaLabel = label;
  button.tabIndex = -1;
  button.classList.toggle("sliver", button.matches(".tile") && isSliver(box));
  drawn.set(button, node);
  put(button, box);
}

function drawInside(node, box) {
  const sizes = node.children.map((child) => child.lines);
  squarify(sizes, box).forEach((inner, index) => {
    const child = node.children[index];
    (child.children ? drawGroup : drawPlace)(child, inner);
  });
}

const isSliver = (box) => box.width >= 11 && box.width < 44 && box.height >= 70;
const holdsLabel = (box) => (box.width >= 44 && box.height >= 24) || isSliver(box);

function drawPlace(node, box) {
  const { place, lines, likely } = node;
  const tile = element("button", `tile ${place.state}`);
  tile.classList.toggle("likely", 2 * likely > lines);
  Object.assign(tile.dataset, { state: place.state, lines });
  if (holdsLabel(box)) {
    const fits = place.name.length * 6.6 + 30 < box.width;
    tile.append(element("span", "label", fits ? place.name : place.name.split(".").at(-1)));
    const size = [lines - likely, likely && `${likely} likely`].filter(Boolean).join(" + ");
    if (box.height >= 46 && !isSliver(box)) tile.append(element("small", "", size));
  } else pin(node, box);
  putButton(tile, node, box, `${place.name} in ${place.file}: ${STATES[place.state]}, ${amount(lines - likely, likely)}`);
}

function drawGroup(node, box) {
  const states = Object.keys(STATES).filter((state) => node.states[state]);
  const parts = states.map((state) => `${node.states[state]} ${STATES[state].toLowerCase()}`);
  const label = `${node.name}: ${parts.join(", ")}. Zoom in`;
  const kind = node.isFile ? "file" : "folder";
  const { x, y, width, height } = box;
  const opens =
    width >= SMALLEST_GROUP.width &&
    height >= SMALLEST_GROUP.height &&
    (width * height) / node.children.length >= SMALLEST_MEAN_TILE[kind];
  if (opens) {
    put(element("div", `frame ${kind}`), box);
    const heading = element("button", `heading ${kind}`, node.name);
    putButton(heading, node, { x: x + 2, y: y + 2, width: width - 4, height: HEADING }, label);
    drawInside(node, { x: x + 4, y: y + HEADING + 1, width: width - 8, height: height - HEADING - 5 });
    return;
  }
  const button = element("button", "tile summary");
  button.classList.toggle("likely", 2 * node.likely > node.lines);
  for (const state of states) {
    const strip = button.appendChild(element("i", state));
    Object.assign(strip.dataset, { state, lines: node.states[state] });
    strip.style.flexGrow = node.states[state];
  }
  if (holdsLabel(box)) button.append(element("span", "label", node.name));
  putButton(button, node, box, label);
  pin(node, box);
}

// A miss among thousands of lines would be less than a pixel wide. Its pin leads straight to it.
function pin(node, box) {
  if (!node.states.missed) return;
  const misses = [...everyNode(node)].filter((each) => each.place?.state === "missed");
  const [{ place }] = misses;
  const size = 22;
  const within = (centre, room) => Math.max(0, Math.min(centre - size / 2, room - size));
  const x = within(box.x + Math.max(box.width / 2, box.width - 14), map.clientWidth);
  const y = within(box.y + Math.max(box.height / 2, box.height - 14), map.clientHeight);
  const more = misses.length > 1 ? `, and ${misses.length - 1} more` : "";
  const button = element("button", "pin", misses.length > 1 ? misses.length : "✕");
  putButton(button, { misses, group: node }, { x, y, width: size, height: size }, `Missed: ${place.name} in ${place.file}${more}`);
}
