// The checkboxes, the progress bar and "continue".
function startProgress(outline) {
  const boxes = [...document.querySelectorAll("input[data-step]")];
  const progress = { done: new Set() };
  let lastTicked, next;

  /** `saving` holds the ticks that the server has not confirmed. They do not count yet. */
  function show(done, last, saving = new Map()) {
    [progress.done, lastTicked] = [done, last];
    for (const box of boxes) {
      const { step } = box.dataset;
      box.checked = saving.get(step)?.done ?? done.has(step);
      box.classList.toggle("saving", saving.has(step));
    }
    const count = course.steps.filter(([id]) => done.has(id)).length;
    Object.assign(ui("progress"), { max: course.steps.length || 1, value: count });
    const tally = `${count} of ${counted(course.steps.length, "step")}`;
    setText(ui("count"), saving.size ? "Saving…" : tally);
    for (const { own, tally } of outline.filter(({ tally }) => tally)) {
      const ticked = own.filter((box) => done.has(box.dataset.step)).length;
      tally.classList.toggle("whole", ticked === own.length);
      tally.style.setProperty("--done", `${(100 * ticked) / own.length}%`);
      Object.assign(tally, { role: "img", ariaLabel: `${ticked} of ${own.length} done` });
    }
    showNext(count);
  }

  /** The first open step after the one ticked last, or else the first open one of all. */
  function showNext(count) {
    const from = boxes.findIndex((box) => box.dataset.step === lastTicked && box.checked);
    next = [...boxes.slice(from + 1), ...boxes].find((box) => !box.checked);
    for (const box of boxes) box.closest("li")?.classList.toggle("next", box === next);
    ui("continue").hidden = ui("resume").hidden = !next;
    setText(ui("continue"), count ? "Continue" : "Start");
    const [lead, step] = ui("resume").children;
    setText(lead, count ? "Continue where I left off" : "Start the course");
    const { link, own } = outline.find(({ own }) => own.includes(next)) ?? { own: boxes };
    const place = `Step ${own.indexOf(next) + 1} of ${own.length}`;
    setText(step, link ? `${link.textContent} · ${place}` : place);
  }

  const store = (course.served ? serverStore : browserStore)(show);

  for (const box of boxes) {
    const { step } = box.dataset;
    box.addEventListener("change", () =>
      store.save([step], box.checked, box.checked ? step : lastTicked),
    );
    // A click on a step's text ticks it. Selecting some of that text, or following a link, does not.
    let before;
    box.labels[0]?.addEventListener("click", (event) => {
      const isTick = event.detail < 2 && !event.target.closest("a") && getSelection().isCollapsed;
      if (!isTick && !event.target.closest("a[href]")) event.preventDefault();
      // Only its second click tells a double click from a tick.
      if (event.detail === 2 && before) store.save([step], ...before);
      before = isTick && [box.checked, lastTicked];
    });
  }
  for (const name of ["continue", "resume"]) ui(name).addEventListener("click", () => goTo(next));
  ui("reset")?.addEventListener("click", () => {
    if (confirm("Untick every step in this browser?")) store.save([...progress.done], false);
  });
  return Object.assign(progress, { refresh: store.refresh });
}
