// The checkboxes, the progress bar, the outline and "continue".
const boxes = [...document.querySelectorAll("input[data-step]")];
const outline = [...ui("outline").querySelectorAll("a[href^='#']")].flatMap((link) => {
  const chapter = document.getElementById(link.getAttribute("href").slice(1))?.closest(".chapter");
  if (!chapter) return [];
  const own = [...chapter.querySelectorAll("input[data-step]")];
  const tally = own.length ? link.appendChild(element("span", { class: "tally" })) : null;
  return [{ link, chapter, own, tally }];
});
let doneSteps = new Set();

/** The first open step after the one ticked last, or else the first open one of all. */
function nextBox() {
  const { last } = notes.read();
  const from = boxes.findIndex((box) => box.dataset.step === last && box.checked);
  return [...boxes.slice(from + 1), ...boxes].find((box) => !box.checked);
}

function setText(node, text) {
  // A screen reader would announce even an unchanged count.
  if (node.textContent !== text) node.textContent = text;
}

function showProgress(done) {
  doneSteps = done;
  for (const box of boxes) box.checked = done.has(box.dataset.step);
  const count = course.steps.filter(([id]) => done.has(id)).length;
  Object.assign(ui("progress"), { max: course.steps.length || 1, value: count });
  setText(ui("count"), `${count} of ${counted(course.steps.length, "step")}`);
  for (const { own, tally } of outline.filter(({ tally }) => tally)) {
    const ticked = own.filter((box) => box.checked).length;
    tally.classList.toggle("whole", ticked === own.length);
    tally.style.setProperty("--done", `${(100 * ticked) / own.length}%`);
    Object.assign(tally, { role: "img", ariaLabel: `${ticked} of ${own.length} done` });
  }
  const next = nextBox();
  for (const box of boxes) box.closest("li")?.classList.toggle("next", box === next);
  ui("continue").hidden = ui("resume").hidden = !next;
  setText(ui("continue"), count ? "Continue" : "Start");
  const [lead, step] = ui("resume").children;
  setText(lead, count ? "Continue where I left off" : "Start the course");
  const { link, own } = outline.find(({ own }) => own.includes(next)) ?? { own: boxes };
  const place = `Step ${own.indexOf(next) + 1} of ${own.length}`;
  setText(step, link ? `${link.textContent} · ${place}` : place);
}

const saveTicks = (course.served ? serverStore : browserStore)(showProgress);

for (const box of boxes) {
  box.addEventListener("change", () => {
    if (box.checked) notes.update({ last: box.dataset.step });
    saveTicks([box.dataset.step], box.checked);
  });
  // Selecting a command in a step, to copy it, is not a tick.
  box.labels[0]?.addEventListener("click", (event) => {
    if (!event.target.closest("a") && !getSelection().isCollapsed) event.preventDefault();
  });
}
for (const name of ["continue", "resume"])
  ui(name).addEventListener("click", () => goTo(nextBox()));
ui("reset")?.addEventListener("click", () => {
  if (confirm("Untick every step in this browser?")) saveTicks([...doneSteps], false);
});

function showOutline(open) {
  ui("menu").setAttribute("aria-expanded", open);
  ui("outline").classList.toggle("open", open);
}
ui("menu").addEventListener("click", () => showOutline(ui("menu").ariaExpanded !== "true"));
ui("continue").addEventListener("click", () => showOutline(false));
ui("outline").addEventListener("click", (event) => event.target.closest("a") && showOutline(false));
addEventListener("keydown", (event) => {
  if (event.key !== "Escape" || ui("menu").ariaExpanded !== "true" || ui("export").open) return;
  showOutline(false);
  ui("menu").focus();
});

function markCurrentChapter() {
  const atEnd = scrollY > 0 && innerHeight + scrollY >= document.body.scrollHeight - 2;
  const line = atEnd ? innerHeight : innerHeight / 3;
  const current = outline.findLast(({ chapter }) => chapter.getBoundingClientRect().top < line);
  for (const { link } of outline) link.ariaCurrent = link === current?.link ? "location" : null;
  const list = ui("outline");
  const offset = current && current.link.offsetTop - list.scrollTop;
  if (offset < 0 || offset > list.clientHeight - 40)
    list.scrollTop += offset - list.clientHeight / 2;
}
addEventListener("scroll", markCurrentChapter, { passive: true });
markCurrentChapter();

// Paper has no dropdowns, so hints and answers are printed open.
addEventListener("beforeprint", () => {
  const closed = [...document.querySelectorAll("main details:not([open], .more)")];
  for (const details of closed) details.open = true;
  addEventListener("afterprint", () => closed.forEach((d) => (d.open = false)), { once: true });
});
