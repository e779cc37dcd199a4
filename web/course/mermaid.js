// A Mermaid diagram as a list of its arrows. Mermaid itself would outweigh the rest of the page.
const LONGEST_STATEMENT = 500;
const NODE = /^\s*(\[\*\]|[\p{L}\d_.]+(?:-[\p{L}\d_]+)*)(?:[[({>]+[/\\]?("[^"]*"|.*?)[/\\]?[\])}]+)?(?::::\w+)?\s*/u;
const LINK = /^(<?)(?:(?:--|==|-\.)\s+(.+?)\s+)?[-=.]{2,}([>ox]?)\s*(?:\|(.*?)\|)?/;
const MESSAGE = /^(.+?)\s*--?(?:>>|[>x)])[+-]?\s*(.+?)\s*:\s*(.*)$/;
const STYLING = /^(?:%%|(?:classDef|class|style|linkStyle|click|direction|autonumber|(?:de)?activate|end)(?:\s|$))/;

const plainLabel = (label = "") => label.replace(/^"|"$/g, "").replace(/<br\s*\/?>/g, " ");

/** `a[Cart] & b -->|pays| c --> d`. Gives nothing if it is some other statement. */
function flowArrows(statement, names) {
  const [arrows, found] = [[], {}];
  let [rest, from, link] = [statement, []];
  const take = (pattern) => {
    found.match = pattern.exec(rest);
    rest = rest.slice(found.match?.[0].length);
    return found.match;
  };
  do {
    const nodes = [];
    do {
      if (!take(NODE)) return;
      const [, id, label] = found.match;
      if (label || !names.has(id)) names.set(id, plainLabel(label) || id);
      nodes.push(id);
    } while (take(/^&/));
    const sign = link?.[1] ? "↔" : link?.[3] ? "→" : "—";
    for (const a of from) arrows.push(...nodes.map((b) => [a, sign, b, link[2] ?? link[4]]));
    from = nodes;
    link = take(LINK);
  } while (link);
  if (take(/^:(.*)/) && arrows.length) arrows.at(-1)[3] = found.match[1];
  return rest ? undefined : arrows;
}

function sequenceArrows(statement, names) {
  const [, id, name] = /^(?:participant|actor)\s+(.+?)(?:\s+as\s+(.+))?$/.exec(statement) ?? [];
  if (id) return names.set(id, name ?? id) && [];
  const [, from, to, text] = MESSAGE.exec(statement) ?? [];
  return from && [[from, "→", to, text]];
}

function drawMermaid(block) {
  const lines = block.textContent.split(/\n|;\s*$/m).map((line) => line.trim());
  const [head = "", ...rest] = lines.filter((line) => line && !STYLING.test(line));
  const isSequence = head.startsWith("sequenceDiagram");
  if (!isSequence && !/^(?:graph|flowchart|stateDiagram)/.test(head)) return;
  const names = new Map();
  const read = (line) =>
    line.length < LONGEST_STATEMENT && (isSequence ? sequenceArrows : flowArrows)(line, names);
  // What is no arrow, such as a loop or a subgraph, stays in its place as a remark.
  const parts = [...head.split(";").slice(1), ...rest].flatMap((line) => read(line) || [line]);
  const linked = new Set(parts.filter(Array.isArray).flatMap(([from, , to]) => [from, to]));
  const node = (id) => element("b", {}, names.get(id) ?? id);
  const item = (part) =>
    Array.isArray(part)
      ? [node(part[0]), ` ${part[1]} `, node(part[2]), " ", muted(plainLabel(part[3]))]
      : muted(part.replace(/^subgraph\s+(?:\w+\s*\["?(.*?)"?\]$)?/, "$1"));
  const items = [...[...names.keys()].filter((id) => !linked.has(id)).map(node), ...parts.map(item)];
  const list = element(isSequence ? "ol" : "ul", {}, items.map((each) => element("li", {}, each)));
  const source = element("details", {}, element("summary", {}, "Mermaid source"));
  block.replaceWith(element("figure", { class: "flow" }, list, source));
  source.append(block);
}
