// What the other scripts of the course page share. They are joined into one module.
const ui = (name) => document.getElementById(`ui-${name}`);
const course = JSON.parse(ui("course").textContent);

/** A new element. Strings among its children become text, never markup. */
function element(tag, attributes = {}, ...children) {
  const node = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...children.flat().filter(Boolean));
  return node;
}

const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;

function unpack(packed) {
  const bytes = Uint8Array.from(atob(packed), (letter) => letter.charCodeAt(0));
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate")));
}

function notify(message) {
  if (ui("notice").textContent !== message) ui("notice").textContent = message;
}

/** Bring something into view and give it the focus, opening the dropdowns around it. */
function goTo(target) {
  for (let above = target; above; above = above.parentElement) {
    if (above.tagName === "DETAILS") above.open = true;
  }
  target.scrollIntoView({ block: "center" });
  target.focus({ preventScroll: true });
}

for (const block of document.querySelectorAll("main pre, main table")) {
  // What scrolls sideways has to be reachable by keyboard.
  if (block.scrollWidth > block.clientWidth) block.tabIndex = 0;
}
