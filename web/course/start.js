if (location.search.startsWith(FRESH_COPY) && parent !== window) {
  answerAsFreshCopy();
} else {
  startExport(startProgress(startOutline()));
  startEditors();
  startExerciseCommands();
  const map = startMap();
  startExcerpts(map);
  startSearch(map);
  for (const code of document.querySelectorAll("pre > .language-mermaid")) {
    drawMermaid(code.parentElement);
  }
  for (const block of document.querySelectorAll("main pre, main table")) {
    // What scrolls sideways has to be reachable by keyboard.
    if (block.scrollWidth > block.clientWidth) block.tabIndex = 0;
  }
  // Paper has no dropdowns, so hints and answers are printed open.
  addEventListener("beforeprint", () => {
    const closed = [...document.querySelectorAll("main details:not([open], .more)")];
    for (const details of closed) details.open = true;
    const closeAgain = () => {
      for (const details of closed) details.open = false;
    };
    addEventListener("afterprint", closeAgain, { once: true });
  });
}
