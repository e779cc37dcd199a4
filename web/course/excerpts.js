// Cited lines, and the way to open a notebook, appear below the text that links to them.
const DRIFT_NOTES = {
  moved: "This code has moved since it was cited. It is shown where it stands now.",
  changed: "This code has changed since it was cited, so the text about it may be out of date.",
  gone: "The code that was cited is no longer here.",
};
let excerpts;

async function excerptFor(link) {
  const { places, lines } = await (excerpts ??= unpack(course.excerpts).json());
  const [file, first, last, status] = places[link.dataset.excerpt];
  const code = element("code");
  let number = first;
  for (; number <= last && number in lines[file]; number += 1) {
    const line = element("span", { class: "line", "data-number": number });
    // The executable escaped the source; the only markup in it is the spans that colour it.
    line.innerHTML = `${lines[file][number]}\n`;
    code.append(line);
  }
  const range = first === last ? `line ${first}` : `lines ${first}–${last}`;
  const place = first <= last ? `${file}, ${range}` : file;
  const cut = number <= last && `The file has ${counted(last - number + 1, "more cited line")}.`;
  return element(
    "figure",
    { class: "excerpt" },
    element(
      "figcaption",
      {},
      element("span", {}, place),
      element("a", { href: link.href }, "Whole file"),
    ),
    DRIFT_NOTES[status] && element("p", { class: "drift" }, DRIFT_NOTES[status]),
    number > first && element("pre", { tabindex: 0, role: "group", "aria-label": place }, code),
    cut && element("p", { class: "muted" }, cut),
  );
}

/** A browser would show a notebook as raw JSON, solution and all. */
function directionsFor(link) {
  const name = element("code", {}, decodeURIComponent(link.pathname.split("/").pop()));
  const commands = (...lines) => element("pre", { tabindex: 0 }, lines.join("\n"));
  return element(
    "figure",
    { class: "excerpt directions" },
    element("p", {}, "Open ", name, " in JupyterLab. From the top of the repository:"),
    commands(...course.lab),
    element("p", {}, "When you have saved your answer, this grades it and ticks the step:"),
    commands(`learner course check ${link.dataset.exercise}`),
  );
}

for (const link of document.querySelectorAll("a.cite, a.notebook")) {
  let figure;
  const toggle = async (event) => {
    if (event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    const open = link.ariaExpanded !== "true";
    link.ariaExpanded = open;
    const shown = await (figure ??= (link.dataset.exercise ? directionsFor : excerptFor)(link));
    const block =
      link.closest("table") ?? link.closest("p, li, summary, h2, h3, h4, h5, h6") ?? link;
    if (!open) shown.remove();
    else if (block.tagName === "LI") block.append(shown);
    else block.after(shown);
  };
  Object.assign(link, { role: "button", ariaExpanded: false });
  link.addEventListener("click", toggle);
  link.addEventListener("keydown", (event) => event.key === " " && toggle(event));
}
