// Two ways to bring this browser's ticks to curriculum.md: commands, which change those steps alone,
// and the file's current bytes, in which only the bytes of those ticks differ.
function startExport(progress) {
  const picker = ui("pick").querySelector("input");
  const changes = () => course.steps.filter(([id, was]) => progress.done.has(id) !== was);
  const bytesOf = async (blob) => new Uint8Array(await blob.arrayBuffer());

  function refuse(reason) {
    setText(ui("refused"), reason);
    // Choosing the same file again must count as a change.
    picker.value = "";
  }

  /** A page on disk cannot see a tick made by hand or by git, so it starts from the chosen file. */
  async function current(isFresh) {
    const known = await bytesOf(unpack(course.markdown));
    if (course.served) return isFresh ? known : refuse("The server is not answering.");
    const [file] = picker.files;
    if (!file) return undefined;
    const chosen = file.size === known.length ? await bytesOf(file).catch(() => null) : [];
    if (!chosen) return refuse("That file has changed or cannot be read. Choose it again.");
    const boxes = new Set(course.steps.map(([, , offset]) => offset));
    const isSame = (byte, offset) => byte === chosen[offset] || boxes.has(offset);
    if (known.every(isSame)) return chosen;
    return refuse(
      `${file.name} differs from this page in more than its ticks. ` +
        `Run "${learner("html")}", then choose curriculum.md again.`,
    );
  }

  /** Shows both ways. Gives the file, unless that might undo a tick made elsewhere. */
  async function exported() {
    setText(ui("refused"), "");
    const bytes = await current(await progress.refresh());
    const unsaved = course.served ? [] : changes();
    const commands = unsaved.map(([id, was]) => learner(`tick ${was ? "--undo " : ""}${id}`));
    ui("commands").hidden = !commands.length;
    ui("all-saved").hidden = Boolean(commands.length);
    ui("commands").lastElementChild.replaceWith(commandBlock(commands));
    offer(bytes);
    if (!bytes) return undefined;
    for (const [, was, offset] of changes()) bytes[offset] = (was ? " " : "x").charCodeAt(0);
    const encoding = course.encoding.startsWith("utf-16") ? course.encoding : "utf-8";
    const text = new TextDecoder(encoding).decode(bytes);
    ui("export").querySelector("textarea").value = text;
    return { bytes, text };
  }

  function offer(bytes) {
    setText(ui("copied"), "");
    for (const part of ui("export").querySelectorAll(".file")) part.hidden = !bytes;
  }

  async function copy(file) {
    if (!file) return;
    try {
      await navigator.clipboard.writeText(file.text);
      ui("copied").textContent = "Copied to the clipboard.";
    } catch {
      ui("copied").textContent = "Select the text to copy it.";
    }
  }

  // Nobody's ticks belong in the Markdown of a shared course.
  ui("pick").hidden = course.shared || course.served;
  ui("export-open")?.addEventListener("click", async () => {
    picker.value = "";
    const file = await exported();
    ui("export").showModal();
    await copy(file);
  });
  picker.addEventListener("change", exported);
  ui("copy").addEventListener("click", async () => copy(await exported()));
  ui("download").addEventListener("click", async () => {
    const file = await exported();
    if (!file) return;
    const href = URL.createObjectURL(new Blob([file.bytes], { type: "text/markdown" }));
    element("a", { href, download: "curriculum.md" }).click();
  });
}
