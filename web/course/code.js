// Source lines, links that open them in an editor, and commands to copy.
const EDITOR_KEY = "learner-editor";
const byPath = (scheme) => (path, line) => `${scheme}://file${path}:${line}`;
const byQuery = (scheme) => (path, line) => `${scheme}://open?file=${path}&line=${line}`;
const EDITORS = {
  "VS Code": byPath("vscode"),
  VSCodium: byPath("vscodium"),
  Cursor: byPath("cursor"),
  Zed: byPath("zed"),
  "IntelliJ IDEA": byQuery("idea"),
  PyCharm: byQuery("pycharm"),
  WebStorm: byQuery("webstorm"),
};

const encoded = (path) => path.split("/").map(encodeURIComponent).join("/");
const learner = (command) => `learner course ${command}${course.option}`;

/** `file` starts at the top of the repository. Only a served page is told where that is. */
function editorLink(file, line = 1) {
  const top = course.root ?? new URL(course.top, location).pathname;
  const path = top + encoded(file);
  const link = element("a", { "data-path": path, "data-line": line }, "Open in editor");
  link.hidden = !course.served && location.protocol !== "file:";
  return pointAtEditor(link);
}

function pointAtEditor(link) {
  link.href = EDITORS[ui("editor").value](link.dataset.path, link.dataset.line);
  return link;
}

function startEditors() {
  const { name } = readStored(EDITOR_KEY);
  ui("editor").append(...Object.keys(EDITORS).map((each) => new Option(each, each, false, each === name)));
  ui("editor").addEventListener("change", () => {
    writeStored(EDITOR_KEY, { name: ui("editor").value });
    document.querySelectorAll("a[data-path]").forEach(pointAtEditor);
  });
}

function sourceBlock(label, lines, first = 1) {
  const code = element("code");
  lines.forEach((markup, index) => {
    const line = element("span", { class: "line", "data-number": first + index });
    // The executable escaped the source; the only markup in it is the spans that colour it.
    line.innerHTML = `${markup}\n`;
    code.append(line);
  });
  return element("pre", { tabindex: 0, role: "group", "aria-label": label }, code);
}

/** An exercise's commands, made to find this course from anywhere in the repository. */
function startExerciseCommands() {
  const COMMAND = /^learner course ((?:start|check|watch) \d+)(?: --learn-dir .+)?$/;
  for (const code of document.querySelectorAll("main pre > .language-sh")) {
    const lines = code.textContent.trim().split("\n");
    const asked = lines.map((line) => COMMAND.exec(line)?.[1]);
    if (!asked.every(Boolean)) continue;
    code.parentElement.replaceWith(...asked.map((each) => commandBlock([learner(each)])));
  }
}

function commandBlock(commands) {
  const text = element("pre", { tabindex: 0 }, commands.join("\n"));
  const copy = button("copy", "Copy", async () => {
    try {
      await navigator.clipboard.writeText(text.textContent);
      copy.textContent = "Copied";
    } catch {
      getSelection().selectAllChildren(text);
    }
  });
  copy.ariaLabel = `Copy ${commands.length > 1 ? "these commands" : "this command"}`;
  return element("div", { class: "commands" }, text, copy);
}
