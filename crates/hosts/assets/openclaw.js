import { carry, revised } from "./carry.js";
import { homedir } from "node:os";
import { resolve as absolute } from "node:path";

const MAX_DESCRIPTION_LENGTH = 512;

/** @typedef {{ agentId?: string, sessionKey?: string, sessionId?: string }} Session */

/**
 * @typedef {object} State
 * @property {Map<string | undefined, { conversation?: string, subagent?: { id: string } }>} sessions The conversation
 *   of each session. A subagent's session belongs to that of its lead.
 * @property {Set<string | undefined>} seen The calls whose result has passed the middleware, which alone can change it
 *   but doesn't see every call.
 */

// OpenClaw loads a plugin several times, and takes the hooks from one copy and the middleware from another.
const shared = /** @type {{ gateward?: State }} */ (globalThis);
const { sessions, seen } = (shared.gateward ??= { sessions: new Map(), seen: new Set() });

/** @param {import("openclaw/plugin-sdk/plugin-entry").OpenClawPluginApi} api */
function register(api) {
  /**
   * Where a session's tools run: in its own folder, or its agent's, or the workspace.
   * @param {string} agentId
   * @param {string} [sessionKey]
   */
  function folder(agentId, sessionKey) {
    const { agents } = api.config;
    const session = sessionKey ? api.runtime.agent.session.getSessionEntry({ agentId, sessionKey }) : undefined;
    const chosen = session?.spawnedCwd ?? agents?.entries?.[agentId]?.cwd ?? agents?.defaults?.cwd;
    return chosen
      ? absolute(chosen.replace(/^~(?=$|[/\\])/, () => homedir()))
      : (session?.spawnedWorkspaceDir ?? api.runtime.agent.resolveAgentWorkspaceDir(api.config, agentId));
  }

  /**
   * @param {string} event
   * @param {Session} session
   * @param {object} [details]
   */
  function send(event, { agentId = "main", sessionKey, sessionId }, details) {
    if (sessionId && !sessions.get(sessionKey)?.subagent) {
      sessions.set(sessionKey, { conversation: sessionId });
    }
    const cwd = folder(agentId, sessionKey);
    return carry({ event, cwd, conversation: sessionKey, ...sessions.get(sessionKey), ...details });
  }

  api.on("before_tool_call", async ({ toolName, toolKind, toolCallId, params }, session) => {
    // Without a person on a channel, OpenClaw refuses the call itself and drops the reason.
    const call = { toolName, toolKind, toolCallId, params, unattended: !session.requester?.channel };
    const { decision, reason } = await send("before_tool", session, call);
    if (decision === "ask") {
      const description = reason.slice(0, MAX_DESCRIPTION_LENGTH);
      return { requireApproval: { title: "Gateward", description, allowedDecisions: ["allow-once", "deny"] } };
    }
    return decision === "deny" ? { block: true, blockReason: reason } : undefined;
  });
  api.registerAgentToolResultMiddleware(
    async ({ toolName, toolCallId, args, isError, result }, session) => {
      seen.add(toolCallId);
      const call = { toolName, toolCallId, args, failed: isError, output: result.content, can_replace_output: true };
      return { result: { ...result, content: revised(result.content, await send("after_tool", session, call)) } };
    },
    { runtimes: ["openclaw"] },
  );
  api.on("after_tool_call", async ({ toolName, toolCallId, params, result, error }, session) => {
    if (!seen.delete(toolCallId)) {
      await send("after_tool", session, { toolName, toolCallId, params, failed: !!error, output: error ?? result });
    }
  });
  // OpenClaw ignores a request to revise once a tool has changed anything, so the findings wait for the next prompt.
  api.on("before_agent_finalize", async ({ lastAssistantMessage: message }, session) => {
    if (!sessions.get(session.sessionKey)?.subagent) {
      await send("turn_end", session, { message });
    }
  });
  api.on("before_prompt_build", async ({ prompt }, session) => {
    const { decision, reason } = await send("prompt", session, { prompt });
    return decision === "note" ? { prependContext: reason } : undefined;
  });
  api.on("session_start", async ({ resumedFrom }, session) => {
    await send("session_start", session, { source: resumedFrom ? "resume" : "new" });
  });
  api.on("before_compaction", async (_event, session) => {
    await send("before_compaction", session);
  });
  api.on("subagent_spawned", async ({ childSessionKey, agentId }, { requesterSessionKey }) => {
    sessions.set(childSessionKey, { ...sessions.get(requesterSessionKey), subagent: { id: childSessionKey } });
    await send("subagent_start", { agentId, sessionKey: childSessionKey });
  });
  api.on("subagent_ended", async ({ targetSessionKey, outcome = "ok" }) => {
    await send("subagent_stop", { sessionKey: targetSessionKey }, { failed: outcome !== "ok" });
    sessions.delete(targetSessionKey);
  });
}

export default { id: "gateward", name: "Gateward", register };
