// Written by `gateward install`, which replaces this file when it runs again. It only carries events to the binary.
import { execFile } from "node:child_process";

const COMMAND = ["gateward", "hook"];
const HOST = "generic";
const MAX_REPLY_BYTES = 64 << 20;

/**
 * @typedef {object} Answer
 * @property {"allow" | "note" | "ask" | "deny"} decision At a turn's end, a deny sends the agent back.
 * @property {string} reason For the agent.
 * @property {string} [for_user]
 * @property {any} [output] The tool's output in the shape that was sent, where secrets had to leave it.
 */

/** @type {Record<string, number>} */
const EXIT_CODES = { allow: 0, note: 0, deny: 2, ask: 3 };

/**
 * Asks the gate about one event. The promise never rejects: without a clear answer a call is stopped, and any other
 * event goes on.
 * @param {Record<string, unknown> & { event: string, cwd: string }} event
 * @returns {Promise<Answer>}
 */
export async function carry(event, timeout = 10_000) {
  try {
    const { status, stdout } = await run(JSON.stringify({ host: HOST, ...event }), event.cwd, timeout);
    const answer = status === 0 && stdout === "" ? { decision: "allow" } : JSON.parse(stdout);
    // A binary that can't read an event refuses it as it would a call.
    const isRefusal = event.event !== "before_tool" && status !== 0 && !answer.reason.startsWith("[Gateward]");
    if (EXIT_CODES[answer.decision] !== status || isRefusal) {
      throw new Error(answer.reason ?? `exit code ${status}`);
    }
    return { reason: "", ...answer };
  } catch (error) {
    if (event.event !== "before_tool") {
      return { decision: "allow", reason: "", for_user: "Gateward's check did not run. See: gateward doctor" };
    }
    const reason = `Gateward stopped a call that it could not check (${error}). The user can run: gateward doctor`;
    return { decision: "deny", reason };
  }
}

/**
 * A tool's output as the model should get it: without its secrets, and with the note.
 * @template {string | readonly object[]} Output
 * @param {Output} original
 * @param {Answer} answer
 * @returns {Output}
 */
export function revised(original, { decision, reason, output = original }) {
  if (decision !== "note") {
    return output;
  }
  const noted = typeof output === "string" ? `${output}\n\n${reason}` : [...output, { type: "text", text: reason }];
  return /** @type {any} */ (noted);
}

/**
 * @param {string} input
 * @param {string} folder
 * @param {number} timeout
 * @returns {Promise<{ status: number, stdout: string }>}
 */
function run(input, folder, timeout) {
  const [program = "", ...args] = COMMAND;
  // A project's command goes through git, which looks for the launcher from the working folder.
  const cwd = program === "git" ? folder : undefined;
  const options = { cwd, timeout, maxBuffer: MAX_REPLY_BYTES, windowsHide: true };
  return new Promise((resolve, reject) => {
    const child = execFile(program, args, { ...options, killSignal: "SIGKILL" }, (error, stdout) => {
      const status = error ? error.code : 0;
      return typeof status === "number" && (status === 0 || stdout) ? resolve({ status, stdout }) : reject(error);
    });
    // The gate may answer before it has read everything, and its answer is what counts.
    child.stdin?.on("error", () => undefined).end(input);
  });
}
