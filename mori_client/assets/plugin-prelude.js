// Written by `mori install`, which replaces it each time. `mori uninstall` removes it.
import { spawn } from "node:child_process";

const [PROGRAM, ...ARGUMENTS] = MORI_HOOK_COMMAND;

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
