// The map: a card for each folder, a button for each module, and arrows between the cards.
const MODULES_ON_A_CARD = 4;
const MOST_RELATED = 24;

function drawMap({ modules, folders, rows, uses, arrows, order }) {
  const diagram = ui("diagram");
  const canvas = document.createElementNS("http://www.w3.org/2000/svg", "svg");
  const isByModule = folders.every(({ count }) => count === 1);
  const importers = modules.map(() => []);
  modules.forEach(({ imports }, index) => imports.forEach((used) => importers[used].push(index)));
  const chips = new Map();
  let panel, pointedAt, chosen;

  const folderName = (index) => `${folders[index].name || "."}/`;
  const sectionLinks = (sections) =>
    sections.map((id) =>
      element("a", { class: "covered", href: `#s${id}`, "aria-label": `Section ${id}` }, `§${id}`),
    );

  function folderTitle(index) {
    const parts = folderName(index).split(/(?<=\/)/);
    const last = parts.pop();
    return element(
      "span",
      {},
      parts.flatMap((part) => [part, element("wbr")]),
      element("b", {}, last),
    );
  }

  function moduleButton(index, label, onClick) {
    const button = element("button", { type: "button", class: "module" }, label);
    button.addEventListener(
      "click",
      onClick ?? (() => (choose(index), goTo(chips.get(index) ?? panel))),
    );
    return button;
  }

  function chip(index, folder) {
    const { path, entry, sections } = modules[index];
    const label = path.slice(folder ? folder.length + 1 : 0);
    const button = moduleButton(index, label, () => choose(chosen === index ? undefined : index));
    Object.assign(button, { title: path, ariaExpanded: false });
    chips.set(index, button);
    const start =
      entry && element("span", { class: "entry", title: `Entry point: ${entry}` }, "entry");
    return element("li", {}, button, start, sectionLinks(sections.slice(0, 1)));
  }

  const cards = folders.map(({ name, count, modules: held }, index) => {
    const isCovered = (module) => modules[module].sections.length > 0;
    const sorted = [...held.filter(isCovered), ...held.filter((module) => !isCovered(module))];
    const shown = sorted.splice(0, MODULES_ON_A_CARD + (sorted.length === MODULES_ON_A_CARD + 1));
    const list = (members) =>
      element(
        "ul",
        {},
        members.map((module) => chip(module, name)),
      );
    const used = uses.filter(([user]) => user === index).map(([, other]) => other);
    const nameOf = (other) =>
      isByModule ? modules[folders[other].modules[0]].path : folderName(other);
    const card = element(
      "div",
      { class: "card folder", role: "group", "aria-label": nameOf(index) },
      element(
        "p",
        { class: "title" },
        folderTitle(index),
        !isByModule && element("span", { title: counted(count, "module") }, `${count}`),
      ),
      list(shown),
      sorted.length &&
        element(
          "details",
          { class: "more" },
          element("summary", {}, `${sorted.length} more`),
          list(sorted),
        ),
      used.length &&
        element("p", { class: "uses" }, `Uses ${used.slice(0, 5).map(nameOf).join(", ")}`),
    );
    for (const kind of ["pointerenter", "focusin"])
      card.addEventListener(kind, () => pointAt(index));
    for (const kind of ["pointerleave", "focusout"]) card.addEventListener(kind, () => pointAt());
    return card;
  });

  function details(index) {
    const {
      path,
      lines,
      commits,
      entry,
      symbols,
      symbolCount,
      imports,
      tests,
      testCount,
      sections,
    } = modules[index];
    const row = (label, items, count = items.length) => {
      const more =
        count > items.length &&
        element("span", { class: "muted" }, `and ${count - items.length} more`);
      return count ? [element("dt", {}, label), element("dd", {}, items, more)] : [];
    };
    const related = (label, list) =>
      row(
        label,
        list.slice(0, MOST_RELATED).map((other) => moduleButton(other, modules[other].path)),
        list.length,
      );
    const asCode = (name) => element("code", {}, name);
    const facts = [
      counted(lines, "line"),
      commits && counted(commits, "recent commit"),
      entry && `entry point: ${entry}`,
    ];
    return element(
      "div",
      { class: "card chosen", role: "region", "aria-label": path, tabindex: -1 },
      element(
        "p",
        {},
        element("b", {}, path),
        " ",
        element("span", { class: "muted" }, facts.filter(Boolean).join(" · ")),
      ),
      element(
        "dl",
        {},
        row("Covered in", sectionLinks(sections)),
        row("Defines", symbols.map(asCode), symbolCount),
        related("Imports", imports),
        related("Imported by", importers[index]),
        row("Tests", tests.map(asCode), testCount),
      ),
    );
  }

  function choose(index) {
    chosen = index;
    panel?.remove();
    const related = new Set(
      index === undefined ? [] : [...modules[index].imports, ...importers[index]],
    );
    for (const [other, button] of chips) {
      button.ariaExpanded = other === index;
      button.classList.toggle("related", related.has(other));
    }
    if (index === undefined) return;
    panel = details(index);
    (chips.get(index)?.closest(".row") ?? diagram.lastElementChild).after(panel);
  }

  function pointAt(folder) {
    pointedAt = folder;
    const near = uses
      .filter(([user, used]) => user === folder || used === folder)
      .flatMap((use) => use.slice(0, 2));
    cards.forEach((card, index) =>
      card.classList.toggle("far", near.length > 0 && !near.includes(index)),
    );
    drawArrows();
  }

  function drawArrows() {
    const origin = diagram.getBoundingClientRect();
    const places = cards.map((card) => card.getBoundingClientRect());
    const paths = arrows.map(([user, used, count]) => {
      const [from, to] = [places[user], places[used]];
      // Leaning each end towards the other keeps the arrows of one card apart.
      const middle = (box) => box.left + box.width / 2 - origin.left;
      const lean = (box, other) =>
        middle(box) + box.width * 0.42 * Math.tanh((middle(other) - middle(box)) / 500);
      const [x1, y1, x2, y2] = [
        lean(from, to),
        from.bottom - origin.top,
        lean(to, from),
        to.top - origin.top - 2,
      ];
      const bend = y2 - 34;
      const path = document.createElementNS(canvas.namespaceURI, "path");
      path.setAttribute(
        "d",
        `M${x1} ${y1}V${Math.max(y1, y2 - 54)}C${x1} ${bend + 10} ${x2} ${bend} ${x2} ${y2}m-4 -6l4 6l4 -6`,
      );
      path.setAttribute("stroke-width", Math.min(1 + Math.log10(count), 3));
      path.classList.toggle("lit", user === pointedAt || used === pointedAt);
      return path;
    });
    canvas.replaceChildren(...paths);
  }

  canvas.ariaHidden = true;
  diagram.classList.toggle("by-module", isByModule);
  diagram.append(
    canvas,
    ...rows.map((row) =>
      element(
        "div",
        { class: "row" },
        row.map((index) => cards[index]),
      ),
    ),
  );
  const stops = order.map(([index, why]) =>
    element(
      "li",
      {},
      moduleButton(index, modules[index].path),
      " ",
      element("span", { class: "muted" }, why),
    ),
  );
  ui("order").lastElementChild.append(...stops);
  const watcher = new ResizeObserver(drawArrows);
  for (const watched of [diagram, ...cards]) watcher.observe(watched);
}

if (ui("diagram")) unpack(course.map).json().then(drawMap);
