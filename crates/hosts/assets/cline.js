import { carry } from "./carry.js";

/** Cline gives up on a plugin's hook after three seconds. */
const TIMEOUT_MS = 2800;

/**
 * What Cline said of the session when it set the plugin up.
 * @type {import("@cline/shared").PluginSetupContext}
 */
let host = {};

/**
 * @param {string} event
 * @param {import("@cline/shared").AgentRuntimeStateSnapshot} snapshot
 * @param {object} [details]
 */
function send(event, { agentId, parentAgentId, conversationId }, details) {
  const cwd = host.cwd ?? host.workspaceInfo?.rootPath ?? process.cwd();
  const subagent = parentAgentId ? { id: agentId } : undefined;
  const conversation = host.session?.sessionId ?? conversationId;
  return carry({ event, cwd, conversation, subagent, ...details }, TIMEOUT_MS);
}

/** @param {{ decision: string, reason: string }} answer */
function note({ decision, reason }) {
  return decision === "note" ? reason : undefined;
}

/** @type {Partial<import("@cline/shared").AgentRuntimeHooks>} */
const hooks = {
  async beforeTool({ snapshot, toolCall: { toolName: tool, toolCallId: id }, input: args }) {
    // An unattended run ends through this tool, and refusing it sends the agent back.
    const answer = await (tool === "submit_and_exit"
      ? send("turn_end", snapshot, { message: Object(args).summary, can_send_back: true })
      : send("before_tool", snapshot, { tool, id, args }));
    return answer.decision === "deny" ? { skip: true, reason: answer.reason } : { appendContext: note(answer) };
  },
  async afterTool({ snapshot, toolCall: { toolName: tool, toolCallId: id }, input: args, result }) {
    if (tool === "submit_and_exit") {
      return undefined;
    }
    const call = { tool, id, args, output: result.output, failed: result.isError, can_replace_output: true };
    const answer = await send("after_tool", snapshot, call);
    return { result: { ...result, output: answer.output ?? result.output }, appendContext: note(answer) };
  },
  // The run's start comes before its prompt is known.
  async beforeModel({ snapshot }) {
    if (snapshot.iteration > 1) {
      return undefined;
    }
    const texts = snapshot.messages
      .flatMap(({ role, content }) => (role === "user" ? content : []))
      .flatMap((part) => (part.type === "text" ? [part.text] : []));
    // Cline adds its own reminders as the user.
    const prompt = texts.findLast((text) => !text.startsWith("[SYSTEM]"))?.replace(/<\/?user_input[^>]*>/g, "");
    await send(snapshot.parentAgentId ? "subagent_start" : "prompt", snapshot, { prompt });
    return undefined;
  },
  async afterRun({ snapshot, result: { status, outputText: message } }) {
    if (snapshot.parentAgentId) {
      await send("subagent_stop", snapshot, { message, failed: status !== "completed" });
    } else if (status === "completed" && snapshot.messages.at(-1)?.role === "assistant") {
      const { decision, reason } = await send("turn_end", snapshot, { message, can_send_back: !!host.emitEvent });
      if (decision === "deny") {
        host.emitEvent?.("queue_message", { prompt: reason });
      }
    }
  },
};

export default {
  name: "gateward",
  manifest: { capabilities: ["hooks"] },
  /**
   * @param {unknown} _api
   * @param {import("@cline/shared").PluginSetupContext} context
   */
  setup(_api, context) {
    host = context;
  },
  hooks,
};
