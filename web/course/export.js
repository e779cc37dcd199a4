// The export is the file's own bytes, in which only the bytes of changed ticks differ.
async function exportedBytes() {
  const bytes = new Uint8Array(await unpack(course.markdown).arrayBuffer());
  for (const [id, was, offset] of course.steps) {
    if (doneSteps.has(id) !== was) bytes[offset] = (was ? " " : "x").charCodeAt(0);
  }
  return bytes;
}

async function exportedText() {
  const encoding = course.encoding.startsWith("utf-16") ? course.encoding : "utf-8";
  return new TextDecoder(encoding).decode(await exportedBytes());
}

async function copyExport() {
  try {
    await navigator.clipboard.writeText(await exportedText());
    ui("copied").textContent = "Copied to the clipboard.";
  } catch {
    ui("copied").textContent = "Select the text to copy it.";
  }
}

ui("export-open").addEventListener("click", async () => {
  ui("export").querySelector("textarea").value = await exportedText();
  ui("export").showModal();
  await copyExport();
});
ui("copy").addEventListener("click", copyExport);
ui("download").addEventListener("click", async () => {
  const href = URL.createObjectURL(new Blob([await exportedBytes()], { type: "text/markdown" }));
  element("a", { href, download: "curriculum.md" }).click();
});
