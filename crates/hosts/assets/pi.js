import { carry, revised } from "./carry.js";

/** @typedef {import("@earendil-works/pi-coding-agent").ExtensionContext} Context */

/**
 * @param {string} event
 * @param {Context} context
 * @param {object} [details]
 */
async function send(event, { cwd, hasUI, sessionManager, ui }, details) {
  const abilities = { can_ask: hasUI, can_tell_user: hasUI, can_replace_output: true, can_send_back: true };
  const answer = await carry({ event, cwd, conversation: sessionManager.getSessionId(), ...abilities, ...details });
  if (answer.for_user) {
    ui.notify(answer.for_user, "warning");
  }
  return answer;
}

/** @param {import("@earendil-works/pi-coding-agent").ExtensionAPI} pi */
export default function gateward(pi) {
  pi.on("tool_call", async ({ toolName: tool, toolCallId: id, input: args }, context) => {
    const { decision, reason } = await send("before_tool", context, { tool, id, args });
    const isStopped = decision === "deny" || (decision === "ask" && !(await context.ui.confirm("Gateward", reason)));
    return isStopped ? { block: true, reason } : undefined;
  });
  pi.on("tool_result", async ({ toolName: tool, toolCallId: id, input: args, content, isError }, context) => {
    const answer = await send("after_tool", context, { tool, id, args, output: content, failed: isError });
    return answer.decision === "note" || answer.output ? { content: revised(content, answer) } : undefined;
  });
  pi.on("before_agent_start", async (start, context) => {
    const { decision, reason } = await send("prompt", context, { prompt: "prompt" in start ? start.prompt : "" });
    return decision === "note" ? { message: { customType: "gateward", content: reason, display: true } } : undefined;
  });
  pi.on("agent_before_settle", async ({ outcome, entries, context: { llmMessages } }, context) => {
    const last = llmMessages.at(-1);
    if (outcome !== "completed" || last?.role !== "assistant") {
      return undefined;
    }
    const message = last.content.flatMap((part) => (part.type === "text" ? [part.text] : [])).join("\n");
    const { decision, reason } = await send("turn_end", context, { message });
    if (decision !== "deny") {
      return undefined;
    }
    return {
      entries: [...entries, { type: "custom_message", customType: "gateward", content: reason, display: true }],
      continue: true,
    };
  });
  pi.on("session_start", async ({ reason }, context) => {
    await send("session_start", context, { source: reason });
  });
  pi.on("session_compact", async (_event, context) => {
    await send("session_start", context, { source: "compact" });
  });
}
