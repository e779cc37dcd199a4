// The /learning chooser. It only sets the editor's text: Pi loads the method when that is sent.

import type { ExtensionAPI, ExtensionContext } from "@earendil-works/pi-coding-agent";

// `learner methods check` compares these names with the folders in skills/.
const METHODS = [
  { name: "technical-reading", purpose: "What a text claims, shows and leaves out" },
  { name: "opensource-reading", purpose: "What a slice of code promises, and at what cost" },
  { name: "conceptualize", purpose: "The idea that outlives its source's wording" },
  { name: "patternize", purpose: "Whether repeated cases make a routine" },
  { name: "exercise", purpose: "Practice that shows you can use it" },
];
const NAMES = METHODS.map(({ name }) => name);
const LISTED = NAMES.join(", ");

// The name must end there: `/skill:exercise-plan` is somebody else's skill.
const EARLIER_PREFIX = new RegExp(`^(?:/skill:(?:${NAMES.join("|")})(?:\\s+|$))+`);

function splitFirstWord(text: string): [word: string, rest: string] {
  const trimmed = text.trimStart();
  const end = trimmed.search(/\s|$/);
  return [trimmed.slice(0, end), trimmed.slice(end).trimStart()];
}

function prepare(ctx: ExtensionContext, name: string, draft: string): void {
  // Pi expands a skill only when a space follows its name; a newline will not do.
  ctx.ui.setEditorText(`/skill:${name} ${draft.trimStart().replace(EARLIER_PREFIX, "")}`);
}

async function choose(ctx: ExtensionContext): Promise<void> {
  const width = Math.max(...NAMES.map((name) => name.length));
  const rows = METHODS.map(({ name, purpose }) => `${name.padEnd(width)}  ${purpose}`);
  const [name] = splitFirstWord((await ctx.ui.select("Choose a study method", rows)) ?? "");
  if (NAMES.includes(name)) {
    prepare(ctx, name, ctx.ui.getEditorText());
  }
}

async function runCommand(args: string, ctx: ExtensionContext): Promise<void> {
  if (!ctx.hasUI) {
    console.error(
      "/learning needs an editor, and this run has none.\n" +
        `Send /skill:NAME and your request instead. The methods are ${LISTED}.`,
    );
    return;
  }
  // Pi has emptied the editor by now, so the draft is whatever follows the name.
  const [word, draft] = splitFirstWord(args);
  const name = word.toLowerCase();
  if (name === "") {
    await choose(ctx);
  } else if (NAMES.includes(name)) {
    prepare(ctx, name, draft || ctx.ui.getEditorText());
  } else {
    ctx.ui.notify(`There is no study method "${word}". The methods are ${LISTED}.`, "warning");
  }
}

function complete(typed: string) {
  const start = typed.trimStart().toLowerCase();
  const matches = METHODS.filter(({ name }) => name.startsWith(start));
  return matches.length === 0
    ? null
    : matches.map(({ name, purpose }) => ({ value: name, label: name, description: purpose }));
}

export default function learning(pi: ExtensionAPI): void {
  pi.registerCommand("learning", {
    description: "Choose a study method (Alt+L keeps what you have typed)",
    getArgumentCompletions: complete,
    handler: runCommand,
  });
  pi.registerShortcut("alt+l", {
    description: "Choose a study method for the draft",
    handler: choose,
  });
}
