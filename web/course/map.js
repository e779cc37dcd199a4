// The map: the reading order as a tree, then the folders, with an arc from each to each that it uses.
const FIRST_READS = 8;
const MODULES_IN_A_ROW = 5;
const SVG = "http://www.w3.org/2000/svg";

function drawReadingOrder({ modules, order }, open) {
  function stop([index, why], place) {
    const { path, lines, sections, symbols } = modules[index];
    const cut = path.lastIndexOf("/") + 1;
    const label = [muted(path.slice(0, cut)), element("b", {}, path.slice(cut))];
    const names = symbols.slice(0, 3).map(([name]) => name).filter((name) => !why.endsWith(` ${name}`));
    return element(
      "li",
      {},
      element(
        "div",
        { class: "stop" },
        element("span", { class: "place" }, `${place + 1}`),
        button("module", label, () => open(index)),
        sectionLinks(sections.slice(0, 1)),
        element("small", {}, [why, names.join(", "), counted(lines, "line")].filter(Boolean).join(" · ")),
      ),
    );
  }

  // Each of the first reads hangs below the one that leads to it.
  const top = element("ol");
  const items = new Map();
  order.slice(0, FIRST_READS).forEach(([index, why, from], place) => {
    const above = items.get(from);
    const list = above ? (above.querySelector("ol") ?? above.appendChild(element("ol"))) : top;
    items.set(index, list.appendChild(stop([index, above ? "" : why], place)));
  });
  const later = order.slice(FIRST_READS).map((each, place) => stop(each, FIRST_READS + place));
  const summary = element("summary", {}, `Then ${later.length} more`);
  ui("order").append(top);
  if (later.length) ui("order").append(element("details", {}, summary, element("ol", {}, later)));
}

function drawFolders({ modules, folders, uses, order }, open) {
  const diagram = ui("diagram");
  const canvas = document.createElementNS(SVG, "svg");
  const firstReads = new Set(order.slice(0, FIRST_READS).map(([index]) => index));
  let pointedAt = 0;

  function chip(index, folder) {
    const { path, sections } = modules[index];
    const label = path.slice(folder ? folder.length + 1 : 0);
    const opens = button(`module${firstReads.has(index) ? " first" : ""}`, label, () => open(index));
    opens.title = path;
    return element("li", {}, opens, sectionLinks(sections.slice(0, 1)));
  }

  function usesOf(index) {
    const links = uses
      .filter(([user]) => user === index)
      .map(([, used, count]) => {
        const link = button("used", folders[used].title, () => goTo(rows[used]));
        link.title = counted(count, "import");
        return link;
      });
    return links.length && element("p", { class: "uses" }, muted("Uses"), links);
  }

  const rows = folders.map(({ name, title, count, modules: held }, index) => {
    const list = (members) => element("ul", {}, members.map((module) => chip(module, name)));
    const wanted = Math.max(MODULES_IN_A_ROW, held.filter((each) => firstReads.has(each)).length);
    const shown = wanted + (held.length === wanted + 1);
    const rest = held.slice(shown);
    const summary = element("summary", {}, `${rest.length} more`);
    const row = element(
      "div",
      { class: "card folder", role: "group", "aria-label": title },
      count && element("p", { class: "title" }, element("b", {}, title), muted(counted(count, "module"))),
      list(held.slice(0, shown)),
      rest.length && element("details", { class: "more" }, summary, list(rest)),
      usesOf(index),
    );
    for (const kind of ["pointerenter", "focusin"]) row.addEventListener(kind, () => pointAt(index));
    return row;
  });

  function pointAt(folder) {
    pointedAt = folder;
    const used = new Set(uses.filter(([user]) => user === folder).map(([, other]) => other));
    rows.forEach((row, index) => {
      row.classList.toggle("pointed", index === folder);
      row.classList.toggle("needed", used.has(index));
    });
    drawArcs();
  }

  /** In the margin, so that none crosses a folder. The further it goes, the wider it swings. */
  function drawArcs() {
    const origin = diagram.getBoundingClientRect();
    const places = rows.map((row) => row.getBoundingClientRect());
    const edge = (places[0]?.left ?? 0) - origin.left - 1;
    const arcs = uses.map(([user, used, count]) => {
      const [y1, y2] = [places[user].top + 30 - origin.top, places[used].top + 16 - origin.top];
      const x = edge - (edge - 4) * (0.25 + 0.75 * Math.sqrt(Math.abs(user - used) / rows.length));
      const bend = Math.sign(y2 - y1) * Math.min(Math.abs(y2 - y1) / 2, edge - x);
      const path = document.createElementNS(SVG, "path");
      path.setAttribute(
        "d",
        `M${edge} ${y1}Q${x} ${y1} ${x} ${y1 + bend}V${y2 - bend}Q${x} ${y2} ${edge} ${y2}m-6 -4l6 4l-6 4`,
      );
      path.setAttribute("stroke-width", Math.min(1 + Math.log10(count), 3));
      path.classList.toggle("lit", user === pointedAt);
      return path;
    });
    canvas.replaceChildren(...arcs.sort((a, b) => a.classList.length - b.classList.length));
  }

  canvas.ariaHidden = true;
  diagram.append(canvas);
  folders.forEach(({ part }, index) => {
    if (part !== folders[index - 1]?.part) diagram.append(element("p", { class: "eyebrow" }, part));
    diagram.append(rows[index]);
  });
  pointAt(0);
  const watcher = new ResizeObserver(drawArcs);
  for (const watched of [diagram, ...rows]) watcher.observe(watched);
}

/** Gives the modules, and ways to open one by its path from the top of the repository. */
async function startMap() {
  const map = await unpack(course.map).json();
  const numbers = new Map(map.modules.map(({ path }, index) => [map.prefix + path, index]));
  const open = moduleSheet(map);
  if (ui("diagram")) {
    drawReadingOrder(map, open);
    drawFolders(map, open);
  }
  return {
    modules: map.modules,
    openNumber: open,
    has: (file) => numbers.has(file),
    open: (file, line) => open(numbers.get(file), line),
  };
}
