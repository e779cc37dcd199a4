// Search over the course, the cheatsheet, and the modules with what they define.
const MOST_RESULTS = 40;
const BLOCKS = "h1, h2, h3, h4, h5, h6, p, li, tr, pre";

const folded = (text) => text.normalize("NFD").replace(/\p{M}/gu, "").toLowerCase();

/** Hints and answers are left out: a search must not give them away. */
function passages() {
  const walker = document.createTreeWalker(ui("main"), NodeFilter.SHOW_TEXT);
  const texts = new Map();
  while (walker.nextNode()) {
    const above = walker.currentNode.parentElement;
    const block = !above.closest("details, .excerpt, #ui-map") && above.closest(BLOCKS);
    if (block) texts.set(block, (texts.get(block) ?? "") + walker.currentNode.data);
  }
  return [...texts].map(([block, text]) => ({
    text: text.replace(/\s+/g, " ").trim(),
    where: block.closest(".chapter")?.querySelector("h2, h3, h4")?.textContent ?? "",
    isName: /^H\d$/.test(block.tagName),
    go() {
      ui("module").hidden = true;
      goTo(block);
      block.animate({ background: ["var(--warn-wash)", "#0000"] }, 2000);
    },
  }));
}

const definitions = ({ modules, openNumber }) =>
  modules.flatMap(({ path, symbols }, index) => [
    { text: path, where: "Module", go: () => openNumber(index) },
    ...symbols.map(([text, line]) => ({ text, where: path, go: () => openNumber(index, line) })),
  ]);

function startSearch(map) {
  const dialog = ui("search");
  const [field, results] = [dialog.querySelector("input"), dialog.querySelector("ol")];
  let entries;

  function result({ text, key, where, go }, word) {
    // Folding may change a text's length, and a mark in the wrong place is worse than none.
    const at = key.length === text.length ? key.indexOf(word) : -1;
    const [from, end] = [Math.max(at - 50, 0), at + word.length];
    const marked = at >= 0 && [
      `${from ? "…" : ""}${text.slice(from, at)}`,
      element("mark", {}, text.slice(at, end)),
      text.slice(end, end + 110),
    ];
    const label = [element("span", {}, marked || text.slice(0, 160)), element("small", {}, where)];
    const choose = () => {
      dialog.close();
      go();
    };
    return element("li", {}, button("", label, choose));
  }

  async function look() {
    entries ??= map.then((ready) =>
      [...passages(), ...definitions(ready)].map((each) => ({ ...each, key: folded(each.text) })),
    );
    const all = await entries;
    const words = folded(field.value).split(/\s+/).filter(Boolean);
    const found = words.length ? all.filter(({ key }) => words.every((w) => key.includes(w))) : [];
    const standing = ({ key, isName }) => (key === words.join(" ") ? 0 : isName ? 1 : 2);
    found.sort((a, b) => standing(a) - standing(b));
    results.replaceChildren(...found.slice(0, MOST_RESULTS).map((each) => result(each, words[0])));
    const cut = found.length > MOST_RESULTS ? `, of which these are the first ${MOST_RESULTS}` : "";
    setText(ui("found"), words.length ? counted(found.length, "result") + cut : "");
  }

  ui("search-open").addEventListener("click", () => {
    dialog.showModal();
    field.select();
  });
  field.addEventListener("input", look);
  dialog.addEventListener("click", (event) => event.target === dialog && dialog.close());
  dialog.addEventListener("keydown", (event) => {
    const stops = [field, ...results.querySelectorAll("button")];
    const move = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (move) stops[stops.indexOf(event.target) + move]?.focus();
    else if (event.key === "Enter" && event.target === field) stops[1]?.click();
    else return;
    event.preventDefault();
  });
  addEventListener("keydown", (event) => {
    const isAsked = event.ctrlKey || event.metaKey ? event.key === "k" : event.key === "/";
    if (!isAsked || document.querySelector("dialog[open]")) return;
    event.preventDefault();
    ui("search-open").click();
  });
}
