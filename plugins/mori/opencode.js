import { spawn } from "node:child_process";

const [PROGRAM, ...ARGUMENTS] = ["python3", "-S", "-I",
  decodeURIComponent(new URL("launch.py", import.meta.url).pathname), "hook", "opencode"];

// Why a tool call may not go ahead, if a guard says so. Other tools start no process.
const refusalOf = async (tool, ask) => /bash|shell|command|edit|write|patch/i.test(tool) && (await ask())?.reason;

// Runs Mori's hook and resolves to what it printed. Never rejects: the agent must not be hurt.
function mori(event, payload) {
  return new Promise((resolve) => {
    let printed = "";
    const finish = () => {
      try {
        resolve(JSON.parse(printed));
      } catch {
        resolve(undefined);
      }
    };
    try {
      const env = { ...process.env, MORI_HOST_PID: String(process.pid) };
      const options = { env, stdio: ["pipe", "pipe", "ignore"], timeout: 5000, windowsHide: true };
      const child = spawn(PROGRAM, [...ARGUMENTS, event], options);
      child.on("error", finish).on("close", finish);
      child.stdout.setEncoding("utf8").on("data", (chunk) => (printed += chunk));
      child.stdin.on("error", () => {}).end(JSON.stringify(payload));
    } catch {
      finish();
    }
  });
}

export const Mori = async ({ directory }) => {
  const briefs = new Map(); // By session: what joins the system prompt of each request.
  const replies = new Map(); // By session: the texts of a turn that has not ended.
  const errors = new Map(); // By session: what has cut that turn off.
  const parents = new Map();
  const sessions = new Set();
  const reports = new Set();

  function report(event, sessionID, payload = {}) {
    let rootSessionID = sessionID;
    while (parents.has(rootSessionID)) rootSessionID = parents.get(rootSessionID);
    sessions.add(rootSessionID);
    const subagent = rootSessionID !== sessionID;
    const done = mori(event, { ...payload, cwd: directory, rootSessionID, subagent });
    reports.add(done);
    return done.finally(() => reports.delete(done));
  }

  async function endTurn(sessionID) {
    if (!replies.has(sessionID)) return;
    const [texts, cut_off] = [replies.get(sessionID), errors.get(sessionID)];
    replies.delete(sessionID);
    errors.delete(sessionID);
    const cut = cut_off && { cut_off, said_meanwhile: texts.slice(-12).join("\n\n") };
    await report("session.idle", sessionID, { text: texts.at(-1) ?? "", ...cut });
  }

  return {
    "chat.message": async (input, output) => {
      replies.set(input.sessionID, []);
      errors.delete(input.sessionID);
      const told = await report("chat.message", input.sessionID, { input, output });
      if (!told) return;
      if (!briefs.has(input.sessionID) && !parents.has(input.sessionID)) {
        briefs.set(input.sessionID, told.context);
        return;
      }
      // Later news joins its message, since a change to the system prompt would void the cache.
      const { id: messageID, sessionID } = output.message;
      const id = `${output.parts.at(-1)?.id ?? `prt_${messageID}`}m`;
      output.parts.push({ id, messageID, sessionID, type: "text", text: told.context, synthetic: true });
    },
    "experimental.chat.system.transform": async (input, output) => {
      if (briefs.has(input.sessionID)) output.system.push(briefs.get(input.sessionID));
    },
    "tool.execute.before": async (call, { args }) => {
      const reason = await refusalOf(call.tool, () => report("tool.execute.before", call.sessionID, { input: { ...call, args } }));
      if (reason) throw new Error(reason);
    },
    "tool.execute.after": async (input, output) => {
      const told = await report("tool.execute.after", input.sessionID, { input, output });
      if (told && typeof output?.output === "string") output.output += `\n\n${told.context}`;
    },
    "experimental.text.complete": async (input, output) => {
      replies.set(input.sessionID, [...(replies.get(input.sessionID) ?? []), output.text]);
      errors.delete(input.sessionID); // It has gone on, as after a compaction.
    },
    "experimental.session.compacting": async (input) => {
      await report("experimental.session.compacting", input.sessionID);
    },
    event: async ({ event }) => {
      const { info, sessionID, error } = event.properties ?? {};
      if (event.type === "session.created" && info?.parentID) parents.set(info.id, info.parentID);
      if (event.type === "session.error") {
        errors.set(sessionID, error?.name === "MessageAbortedError" ? "aborted" : JSON.stringify(error ?? "error"));
      }
      if (event.type === "session.idle") await endTurn(sessionID);
    },
    // OpenCode does not wait for `session.idle` before it exits, but it waits for this.
    dispose: async () => {
      await Promise.all(reports);
      for (const sessionID of sessions) {
        await endTurn(sessionID);
        await report("dispose", sessionID);
      }
    },
  };
};

export const MoriTools = async () => ({
  config: async (config) => {
    const command = [PROGRAM, ...ARGUMENTS.slice(0, -2), "mcp", "opencode"];
    config.mcp = { mori: { type: "local", command }, ...config.mcp };
  },
});
