// Two ways to bring this browser's ticks to curriculum.md: commands, which change those steps alone,
// and the file's own bytes, in which only the bytes of those ticks differ.
function startExport(progress) {
  const changes = () => course.steps.filter(([id, was]) => progress.done.has(id) !== was);

  /** A tick made elsewhere since the page was opened must be in the file too, so look again. */
  async function exported() {
    ui("stale").hidden = await progress.refresh();
    const bytes = new Uint8Array(await unpack(course.markdown).arrayBuffer());
    for (const [, was, offset] of changes()) bytes[offset] = (was ? " " : "x").charCodeAt(0);
    const encoding = course.encoding.startsWith("utf-16") ? course.encoding : "utf-8";
    const text = new TextDecoder(encoding).decode(bytes);
    ui("export").querySelector("textarea").value = text;
    const unsaved = course.served ? [] : changes();
    const commands = unsaved.map(([id, was]) => learner(`tick ${was ? "--undo " : ""}${id}`));
    ui("commands").hidden = !commands.length;
    ui("all-saved").hidden = Boolean(commands.length);
    ui("commands").lastElementChild.replaceWith(commandBlock(commands));
    return { bytes, text };
  }

  async function copy({ text }) {
    try {
      await navigator.clipboard.writeText(text);
      ui("copied").textContent = "Copied to the clipboard.";
    } catch {
      ui("copied").textContent = "Select the text to copy it.";
    }
  }

  // Nobody's ticks belong in the Markdown of a shared course.
  for (const part of ui("export").querySelectorAll(".file")) part.hidden = course.shared;
  ui("export-open")?.addEventListener("click", async () => {
    const file = await exported();
    ui("export").showModal();
    if (!course.shared) await copy(file);
  });
  ui("copy").addEventListener("click", async () => copy(await exported()));
  ui("download").addEventListener("click", async () => {
    const file = new Blob([(await exported()).bytes], { type: "text/markdown" });
    element("a", { href: URL.createObjectURL(file), download: "curriculum.md" }).click();
  });
}
