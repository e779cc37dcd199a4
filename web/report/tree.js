// Folders hold files, and files hold places. A group's `key` names it in the page's address.
const MOST_IN_A_FOLDER = 40;

// `sizeOf` gives the lines of a place that are to be drawn, as [known, likely].
function treeOf(places, rootName, sizeOf) {
  const root = { name: rootName, key: "", children: [] };
  const groups = new Map();
  for (const place of places) {
    const [known, likely] = sizeOf(place);
    if (!known && !likely) continue;
    let parent = root;
    for (const name of place.file.split("/")) {
      const key = parent === root ? name : `${parent.key}/${name}`;
      if (!groups.has(key)) {
        groups.set(key, { name, key, children: [] });
        parent.children.push(groups.get(key));
      }
      parent = groups.get(key);
    }
    parent.isFile = true;
    parent.children.push({ place, lines: known + likely, likely, states: { [place.state]: known + likely } });
  }
  shelve(root);
  total(root);
  return root;
}

// Joins a folder to its only child, as in `src/shop`, and parts a crowded one by the alphabet.
function shelve(node) {
  while (node.key && !node.isFile && node.children.length === 1) {
    const [only] = node.children;
    Object.assign(node, only, { name: `${node.name}/${only.name}` });
  }
  if (node.isFile) return;
  node.children.forEach(shelve);
  if (node.children.length <= MOST_IN_A_FOLDER) return;
  const sorted = node.children.sort((one, other) => one.name.localeCompare(other.name, "en", { numeric: true }));
  const size = Math.ceil(sorted.length / Math.ceil(Math.sqrt(sorted.length / 2)));
  node.children = [];
  for (let start = 0; start < sorted.length; start += size) {
    const children = sorted.slice(start, start + size);
    const name = `${children[0].name} … ${children.at(-1).name}`;
    node.children.push(children.length > 1 ? { name, key: `${children[0].key}/…`, children } : children[0]);
  }
}

function total(node) {
  Object.assign(node, { lines: 0, likely: 0, states: {} });
  for (const child of node.children) {
    if (child.children) total(child);
    child.parent = node;
    node.lines += child.lines;
    node.likely += child.likely;
    for (const [state, lines] of Object.entries(child.states)) {
      node.states[state] = (node.states[state] ?? 0) + lines;
    }
  }
  node.children.sort((one, other) => other.lines - one.lines);
}

function* everyNode(node) {
  yield node;
  for (const child of node.children ?? []) yield* everyNode(child);
}
