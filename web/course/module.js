// One module of the map, in a sheet over the page: what it defines, what it uses, and its source.
const MOST_RELATED = 24;
const sources = lazily(course.sources);

const sectionLinks = (sections) =>
  sections.map((id) =>
    element("a", { class: "covered", href: `#s${id}`, "aria-label": `Section ${id}` }, `§${id}`),
  );

/** Each line's markup, or nothing if the page does not hold the file. */
async function sourceOf(file) {
  if (!course.served) return (await sources())[file];
  const options = { signal: AbortSignal.timeout(3 * PATIENCE_MS) };
  const asking = fetch(`${location.pathname}/source/${encoded(file)}`, options);
  return asking.then((response) => response.json()).catch(() => undefined);
}

/** Gives the function that opens a module by its number, at a line if one is given. */
function moduleSheet({ modules, prefix }) {
  const sheet = ui("module");
  const importers = modules.map(() => []);
  for (const [index, { imports }] of modules.entries()) {
    for (const used of imports) importers[used].push(index);
  }
  let opener;

  function close() {
    sheet.hidden = true;
    opener?.focus({ preventScroll: true });
  }

  function showLine(number) {
    sheet.querySelector(".line.current")?.classList.remove("current");
    const line = sheet.querySelector(`.line[data-number="${number}"]`);
    line?.classList.add("current");
    if (line) sheet.scrollTop += line.getBoundingClientRect().top - innerHeight / 4;
  }

  function facts(index) {
    const { symbols, symbolCount, imports, tests, testCount, sections } = modules[index];
    const row = (label, items, count = items.length) => {
      const more = count > items.length && muted(`and ${count - items.length} more`);
      return count ? [element("dt", {}, label), element("dd", {}, items, more)] : [];
    };
    const link = (other) => button("module", modules[other].path, () => open(other));
    const related = (label, list) => row(label, list.slice(0, MOST_RELATED).map(link), list.length);
    const symbol = ([name, line]) => button("module symbol", name, () => showLine(line));
    const test = (name) => element("code", {}, name);
    return element(
      "dl",
      {},
      row("Covered in", sectionLinks(sections)),
      row("Defines", symbols.map(symbol), symbolCount),
      related("Imports", imports),
      related("Imported by", importers[index]),
      row("Tests", tests.map(test), testCount),
    );
  }

  async function open(index, line) {
    const { path, lines, commits, entry } = modules[index];
    const figures = [
      counted(lines, "line"),
      commits && counted(commits, "recent commit"),
      entry && `entry point: ${entry}`,
    ];
    const source = element("div", { class: "source" });
    if (!sheet.contains(document.activeElement)) opener = document.activeElement;
    sheet.replaceChildren(
      element("header", {}, element("b", {}, path), editorLink(prefix + path), button("", "Close", close)),
      element("p", { class: "muted" }, figures.filter(Boolean).join(" · ")),
      facts(index),
      source,
    );
    Object.assign(sheet, { hidden: false, ariaLabel: path, scrollTop: 0 });
    sheet.focus({ preventScroll: true });
    const markup = await sourceOf(prefix + path);
    const absent = course.served
      ? "The server did not give this file."
      : `This page does not hold the file. Open it in your editor, or run: ${learner("serve")}`;
    source.append(markup ? sourceBlock(`Source of ${path}`, markup) : element("p", {}, absent));
    if (line > 1 && source.isConnected) showLine(line);
  }

  sheet.addEventListener("click", (event) => event.target.closest("a.covered") && close());
  addEventListener("hashchange", () => (sheet.hidden = true));
  addEventListener("keydown", (event) => {
    if (event.key === "Escape" && !sheet.hidden && !document.querySelector("dialog[open]")) close();
  });
  return open;
}
