// Passes Pi's events to the hooks in the hooks.json beside this file, which `learner install` writes,
// and acts on their replies. Every decision is Learner's. A hook that fails changes nothing.

import { spawn } from "node:child_process";
import { readFileSync, statSync } from "node:fs";
import { homedir } from "node:os";
import { resolve } from "node:path";
import type { ExtensionAPI, ExtensionContext } from "@earendil-works/pi-coding-agent";

type Hook = { command: string; timeout: number };
type Group = { matcher?: string; hooks: Hook[] };
type Reply = {
  reason?: string;
  systemMessage?: string;
  hookSpecificOutput?: {
    additionalContext?: string;
    permissionDecision?: "ask" | "deny";
    permissionDecisionReason?: string;
  };
};

const LARGEST_SOURCE = 4 * 1024 * 1024;
const UNAPPROVED = "This needs the developer's approval, and did not get it.";
const SOURCES: Record<string, string> = { new: "clear", reload: "compact" };

function run(hook: Hook, payload: object, cwd: string): Promise<Reply> {
  return new Promise((done) => {
    let printed = "";
    const child = spawn("/bin/sh", ["-c", hook.command], {
      cwd,
      stdio: ["pipe", "pipe", "ignore"],
    });
    const timer = setTimeout(() => {
      child.kill("SIGKILL");
      done({});
    }, hook.timeout * 1000);
    const finish = () => {
      clearTimeout(timer);
      try {
        done(JSON.parse(printed) ?? {});
      } catch {
        done({});
      }
    };
    child.stdout.setEncoding("utf8").on("data", (text) => {
      printed += text;
    });
    child.on("error", finish).on("close", finish);
    // The shell may answer without reading the payload.
    child.stdin.on("error", () => {}).end(JSON.stringify(payload));
  });
}

// Pi does not report what a write replaced.
function textAt(path: unknown, cwd: string): string {
  try {
    const written = String(path).replace(/^@/, "");
    const file = resolve(cwd, written.replace(/^~(?=\/)/, homedir));
    const status = statSync(file);
    return status.isFile() && status.size <= LARGEST_SOURCE ? readFileSync(file, "utf8") : "";
  } catch {
    return "";
  }
}

export default function companion(pi: ExtensionAPI): void {
  const wiring = readFileSync(new URL("hooks.json", import.meta.url), "utf8");
  const groups: Record<string, Group[]> = JSON.parse(wiring).hooks;
  const originals = new Map<string, string>();
  let untold: string[] = [];
  let lastMessage = "";
  let continued = false;

  async function fire(name: string, ctx: ExtensionContext, fields: Record<string, unknown> = {}) {
    const tool = String(fields.tool_name);
    const hook = groups[name]?.find((group) => group.matcher?.split("|").includes(tool) ?? true)
      ?.hooks[0];
    const session = { session_id: ctx.sessionManager.getSessionId(), cwd: ctx.cwd };
    const payload = { ...session, attended: ctx.hasUI, ...fields };
    const reply = hook ? await run(hook, payload, ctx.cwd) : {};
    if (reply.systemMessage && ctx.hasUI) {
      ctx.ui.notify(reply.systemMessage, "info");
    }
    if (reply.hookSpecificOutput?.additionalContext) {
      untold.push(reply.hookSpecificOutput.additionalContext);
    }
    return reply;
  }

  function takeUntold(): string {
    const text = untold.join("\n");
    untold = [];
    return text;
  }

  pi.on("session_start", async (event, ctx) => {
    await fire("SessionStart", ctx, { source: SOURCES[event.reason] ?? event.reason });
  });

  pi.on("session_compact", async (_event, ctx) => {
    await fire("SessionStart", ctx, { source: "compact" });
  });

  pi.on("before_agent_start", async (event, ctx) => {
    if ("prompt" in event) {
      await fire("UserPromptSubmit", ctx, { prompt: event.prompt });
    }
    const content = takeUntold();
    return content ? { message: { customType: "learner", content, display: false } } : undefined;
  });

  pi.on("tool_call", async (event, ctx) => {
    const call = { tool_name: event.toolName, tool_use_id: event.toolCallId };
    const reply = await fire("PreToolUse", ctx, { ...call, tool_input: event.input });
    const { permissionDecision, permissionDecisionReason: reason = "" } =
      reply.hookSpecificOutput ?? {};
    if (permissionDecision) {
      const { command, path } = event.input as Record<string, unknown>;
      const mayAsk = permissionDecision === "ask" && ctx.hasUI;
      if (!(mayAsk && (await ctx.ui.confirm(reason, String(command ?? path))))) {
        return { block: true, reason: permissionDecision === "ask" ? UNAPPROVED : reason };
      }
    }
    if (event.toolName === "write") {
      originals.set(event.toolCallId, textAt(event.input.path, ctx.cwd));
    }
    return undefined;
  });

  pi.on("tool_result", async (event, ctx) => {
    const original = originals.get(event.toolCallId);
    originals.delete(event.toolCallId);
    // A command that fails may have edited a file first.
    if (event.toolName === "bash" || !event.isError) {
      const call = { tool_name: event.toolName, tool_use_id: event.toolCallId };
      const patch = (event.details as { patch?: string } | undefined)?.patch;
      await fire("PostToolUse", ctx, { ...call, tool_input: event.input, original, patch });
    }
    const text = event.parentToolCallId ? "" : takeUntold();
    return text ? { content: [...event.content, { type: "text", text }] } : undefined;
  });

  pi.on("agent_end", async (event) => {
    const said = event.messages.findLast((message) => message.role === "assistant");
    const blocks = said?.role === "assistant" ? said.content : [];
    lastMessage = blocks.map((block) => (block.type === "text" ? block.text : "")).join("");
  });

  pi.on("agent_before_settle", async (event, ctx) => {
    if (event.outcome !== "completed") {
      return undefined;
    }
    const facts = { stop_hook_active: continued, last_assistant_message: lastMessage };
    const { reason } = await fire("Stop", ctx, facts);
    if (!reason) {
      return undefined;
    }
    continued = true;
    const entry = { customType: "learner", content: reason, display: true };
    return { entries: [...event.entries, { type: "custom_message", ...entry }], continue: true };
  });

  pi.on("agent_settled", async () => {
    continued = false;
  });

  pi.on("session_shutdown", async (event, ctx) => {
    if (event.reason !== "reload") {
      await fire("SessionEnd", ctx);
    }
  });
}
