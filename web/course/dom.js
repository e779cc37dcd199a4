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

function button(className, label, onClick) {
  const node = element("button", { type: "button", class: className }, label);
  node.addEventListener("click", onClick);
  return node;
}

const muted = (text) => element("span", { class: "muted" }, text);
const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;

/** A function that gives the packed JSON, and unpacks it when it is first wanted. */
function lazily(packed) {
  let value;
  return () => (value ??= unpack(packed).json());
}

function unpack(packed) {
  const bytes = Uint8Array.from(atob(packed), (letter) => letter.charCodeAt(0));
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate")));
}

function setText(node, text) {
  // A screen reader would announce even an unchanged count.
  if (node.textContent !== text) node.textContent = text;
}

const notify = (message) => setText(ui("notice"), message);

/** Bring something into view and give it the focus, opening the dropdowns around it. */
function goTo(target) {
  for (let above = target; above; above = above.parentElement) {
    if (above.tagName === "DETAILS") above.open = true;
  }
  if (target.tabIndex < 0) target.tabIndex = -1;
  target.scrollIntoView({ block: "center" });
  target.focus({ preventScroll: true });
}

function readStored(key) {
  try {
    const value = JSON.parse(localStorage.getItem(key));
    return value && typeof value === "object" && !Array.isArray(value) ? value : {};
  } catch {
    return {};
  }
}

function writeStored(key, value) {
  try {
    localStorage.setItem(key, JSON.stringify(value));
    return true;
  } catch {
    return false;
  }
}
