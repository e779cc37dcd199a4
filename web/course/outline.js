// The outline beside the course, or over it on a phone. Gives each entry's link and steps.
function startOutline() {
  const list = ui("outline");
  const entries = [...list.querySelectorAll("a[href^='#']")].flatMap((link) => {
    const chapter = document.getElementById(link.getAttribute("href").slice(1))?.closest(".chapter");
    if (!chapter) return [];
    const own = [...chapter.querySelectorAll("input[data-step]")];
    const tally = own.length ? link.appendChild(element("span", { class: "tally" })) : null;
    return [{ link, chapter, own, tally }];
  });

  function show(open) {
    ui("menu").setAttribute("aria-expanded", open);
    list.classList.toggle("open", open);
  }
  ui("menu").addEventListener("click", () => show(ui("menu").ariaExpanded !== "true"));
  for (const name of ["continue", "search-open"]) {
    ui(name).addEventListener("click", () => show(false));
  }
  list.addEventListener("click", (event) => event.target.closest("a") && show(false));
  addEventListener("keydown", (event) => {
    if (event.key !== "Escape" || ui("menu").ariaExpanded !== "true" || ui("export").open) return;
    show(false);
    ui("menu").focus();
  });

  function markCurrentChapter() {
    const atEnd = scrollY > 0 && innerHeight + scrollY >= document.body.scrollHeight - 2;
    const line = atEnd ? innerHeight : innerHeight / 3;
    const current = entries.findLast(({ chapter }) => chapter.getBoundingClientRect().top < line);
    for (const { link } of entries) link.ariaCurrent = link === current?.link ? "location" : null;
    const offset = current && current.link.offsetTop - list.scrollTop;
    if (offset < 0 || offset > list.clientHeight - 40) {
      list.scrollTop += offset - list.clientHeight / 2;
    }
  }
  addEventListener("scroll", markCurrentChapter, { passive: true });
  markCurrentChapter();
  return entries;
}
