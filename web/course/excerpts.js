// Cited lines, a folder's files and the way to do an exercise appear below the text that links to them.
const DRIFT_NOTES = {
  moved: "This code has moved since it was cited. It is shown where it stands now.",
  cosmetic: "Only the comments or the layout of this code have changed since it was cited.",
  changed: "This code has changed since it was cited, so the text about it may be out of date.",
  gone: "The code that was cited is no longer here.",
};
const excerpts = lazily(course.excerpts);

const figure = (className, ...parts) => element("figure", { class: className }, ...parts);
const caption = (title, ...links) => element("figcaption", {}, element("span", {}, title), links);

/** A browser would download many a source file, so a module opens in the page instead. */
function fileLink(map, file, label, href, line) {
  const link = element("a", { href }, label);
  link.addEventListener("click", (event) => {
    if (!isPlain(event) || !map.has(file)) return;
    event.preventDefault();
    map.open(file, line);
  });
  return link;
}

const isPlain = (event) => !(event.ctrlKey || event.metaKey || event.shiftKey);

async function excerptFor(link, map) {
  const { places, lines } = await excerpts();
  const [file, first, last, status] = places[link.dataset.excerpt];
  const held = [];
  for (let number = first; number <= last && number in lines[file]; number += 1) {
    held.push(lines[file][number]);
  }
  const range = first === last ? `line ${first}` : `lines ${first}–${last}`;
  const place = first <= last ? `${file}, ${range}` : file;
  const rest = last - first + 1 - held.length;
  return figure(
    "excerpt",
    caption(place, fileLink(map, file, "Whole file", link.href, first), editorLink(file, first)),
    DRIFT_NOTES[status] && element("p", { class: "drift" }, DRIFT_NOTES[status]),
    held.length && sourceBlock(place, held, first),
    rest > 0 && element("p", { class: "muted" }, `The file has ${counted(rest, "more cited line")}.`),
  );
}

async function listingFor(link, map) {
  const [folder, names, count] = (await excerpts()).folders[link.dataset.folder];
  const entry = (name) => {
    const file = folder + name;
    const opens = map.has(file) && button("module", name, () => map.open(file));
    return element("li", {}, opens || element("span", {}, name));
  };
  return figure(
    "excerpt listing",
    caption(folder || "./"),
    element("ul", {}, names.map(entry)),
    count > names.length && element("p", { class: "muted" }, `and ${count - names.length} more`),
  );
}

/** A browser would show a notebook as raw JSON, solution and all. */
function directionsFor({ dataset }) {
  const parts = course.exercises[dataset.exercise].flatMap(([text, commands]) => [
    element("p", {}, text),
    commandBlock(commands),
  ]);
  return figure("excerpt directions", parts);
}

function startExcerpts(map) {
  for (const link of document.querySelectorAll("a.cite, a.exercise")) {
    const { exercise, folder } = link.dataset;
    const make = exercise ? directionsFor : folder ? listingFor : excerptFor;
    let made;
    const toggle = async (event) => {
      if (!isPlain(event)) return;
      event.preventDefault();
      const open = link.ariaExpanded !== "true";
      link.ariaExpanded = open;
      made ??= map.then((ready) => make(link, ready));
      const shown = await made;
      if (!open) return shown.remove();
      const block =
        link.closest("table") ?? link.closest("p, li, summary, h2, h3, h4, h5, h6") ?? link;
      if (block.tagName === "LI") block.append(shown);
      else block.after(shown);
      shown.querySelectorAll("a[data-path]").forEach(pointAtEditor);
      // Below a long table or paragraph, it would open out of sight.
      if (shown.getBoundingClientRect().top > innerHeight - 120) {
        shown.scrollIntoView({ block: "nearest" });
      }
    };
    Object.assign(link, { role: "button", ariaExpanded: false });
    link.addEventListener("click", toggle);
    link.addEventListener("keydown", (event) => event.key === " " && toggle(event));
  }
}
