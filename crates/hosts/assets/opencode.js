import { carry, revised } from "./carry.js";

/** @typedef {Map<string, string>} Parents The parent of each subagent's session. */

/**
 * Returns the function that sends one session's event. It throws to stop a call.
 * @param {string} cwd
 * @param {Parents} parents
 * @returns {(event: string, sessionID: string, details?: object) => ReturnType<typeof carry>}
 */
function sender(cwd, parents) {
  return async (event, sessionID, details) => {
    let conversation = sessionID;
    for (let parent = parents.get(sessionID); parent; parent = parents.get(parent)) {
      conversation = parent;
    }
    const subagent = conversation === sessionID ? undefined : { id: sessionID };
    const answer = await carry({ event, conversation, subagent, cwd, ...details });
    if (event === "before_tool" && answer.decision !== "allow" && answer.decision !== "note") {
      throw new Error(answer.reason);
    }
    return answer;
  };
}

/**
 * The plugin for OpenCode 1.
 * @type {import("@opencode-ai/plugin").Plugin}
 */
export const Gateward = async ({ directory, client }) => {
  /** @type {Parents} */
  const parents = new Map();
  const send = sender(directory, parents);
  /**
   * The running turns: who works on each, and its latest words. A turn that fails or is interrupted is dropped.
   * @type {Map<string, { agent?: string, model?: { providerID: string, modelID: string }, message?: string }>}
   */
  const turns = new Map();

  /** @param {{ for_user?: string }} answer */
  async function tellUser({ for_user: message }) {
    if (message) {
      await client.tui.showToast({ body: { message, variant: "warning" } });
    }
  }

  /** @param {string} id */
  async function endTurn(id) {
    const { message, ...who } = turns.get(id) ?? {};
    const wasRunning = turns.delete(id);
    if (parents.has(id)) {
      await send("subagent_stop", id, { message, failed: !wasRunning });
    } else if (wasRunning) {
      const answer = await send("turn_end", id, { message, can_send_back: true, can_tell_user: true });
      await tellUser(answer);
      if (answer.decision === "deny") {
        await client.session.promptAsync({ path: { id }, body: { ...who, parts: [{ type: "text", text: answer.reason }] } });
      }
    }
  }

  return {
    "tool.execute.before": async ({ tool, sessionID, callID }, { args }) => {
      await send("before_tool", sessionID, { tool, callID, args });
    },
    "tool.execute.after": async ({ tool, sessionID, callID, args }, result) => {
      // An MCP tool's result has a list of parts in place of a text.
      const key = "content" in result ? "content" : "output";
      const output = Reflect.get(result, key) ?? "";
      const abilities = { can_replace_output: true, can_tell_user: true };
      const answer = await send("after_tool", sessionID, { tool, callID, args, output, ...abilities });
      Reflect.set(result, key, revised(output, answer));
      await tellUser(answer);
    },
    "chat.message": async ({ sessionID, agent, model }, { parts }) => {
      turns.set(sessionID, { agent, model });
      const prompt = parts.flatMap((part) => (part.type === "text" ? [part.text] : [])).join("\n");
      await send("prompt", sessionID, { prompt });
    },
    "experimental.text.complete": async ({ sessionID }, { text }) => {
      Object.assign(turns.get(sessionID) ?? {}, { message: text });
    },
    "experimental.session.compacting": async ({ sessionID }) => {
      await send("before_compaction", sessionID);
    },
    event: async ({ event }) => {
      if (event.type === "session.created") {
        const { id, parentID } = event.properties.info;
        if (parentID) {
          parents.set(id, parentID);
        }
        await send(parentID ? "subagent_start" : "session_start", id);
      } else if (event.type === "session.compacted") {
        await send("session_start", event.properties.sessionID, { source: "compact" });
      } else if (event.type === "session.error") {
        turns.delete(event.properties.sessionID ?? "");
      } else if (event.type === "session.idle") {
        await endTurn(event.properties.sessionID);
      } else if (event.type === "message.part.updated") {
        const { part } = event.properties;
        if (part.type === "tool" && part.state.status === "error") {
          const { input: args, error: output } = part.state;
          await send("tool_failed", part.sessionID, { tool: part.tool, callID: part.callID, args, output });
        }
      }
    },
  };
};

/**
 * The plugin for OpenCode 2.
 * @param {import("@opencode/plugin").Plugin.Context} context
 */
async function setup(context) {
  /** @type {Parents} */
  const parents = new Map();
  const send = sender(context.location.directory, parents);
  /** @type {Set<string>} */
  const scripts = new Set();
  /**
   * The calls that a script makes all carry its id, so they go without one.
   * @param {{ tool: string, id: string, input: unknown }} call
   */
  const details = ({ tool, id, input }) => ({ tool, callID: scripts.has(id) ? undefined : id, args: input });
  await context.tool.hook("execute.before", async (call) => {
    await send("before_tool", call.sessionID, details(call));
    if (call.tool === "execute") {
      scripts.add(call.id);
    }
  });
  await context.tool.hook("execute.after", async (call) => {
    if (call.tool === "execute") {
      scripts.delete(call.id);
    }
    if (call.status !== "completed") {
      await send("tool_failed", call.sessionID, details(call));
      return;
    }
    const { content: output = [] } = call.result;
    const answer = await send("after_tool", call.sessionID, { ...details(call), output, can_replace_output: true });
    if (answer.decision === "note" || answer.output) {
      call.result = { ...call.result, content: revised(output, answer) };
    }
  });
  /** @type {Set<string>} */
  const sessions = new Set();
  await context.session.hook("prompt", async ({ sessionID, prompt }) => {
    sessions.add(sessionID);
    const { parentID } = await context.session.get({ sessionID });
    if (parentID) {
      parents.set(sessionID, parentID);
    }
    await send(parentID ? "subagent_start" : "prompt", sessionID, { prompt: prompt.text });
  });
  await context.session.hook("compaction", async ({ sessionID }) => {
    await send("before_compaction", sessionID);
  });

  const stopped = new AbortController();
  async function watchTurns() {
    /** @type {Map<string, string>} */
    const lastWords = new Map();
    for await (const event of context.event.subscribe({ signal: stopped.signal })) {
      if (event.type === "session.text.ended") {
        lastWords.set(event.data.sessionID, event.data.text);
      } else if (event.type === "session.execution.succeeded") {
        const { sessionID } = event.data;
        const ending = { message: lastWords.get(sessionID), can_send_back: !parents.has(sessionID) };
        lastWords.delete(sessionID);
        // Events come from every folder that the server has open.
        if (sessions.has(sessionID)) {
          const { decision, reason } = await send(parents.has(sessionID) ? "subagent_stop" : "turn_end", sessionID, ending);
          if (decision === "deny") {
            await context.session.prompt({ sessionID, text: reason });
          }
        }
      }
    }
  }
  // The stream ends with an error when the server stops.
  watchTurns().catch(() => undefined);
  return () => stopped.abort();
}

export default { id: "gateward", server: Gateward, setup };
