
const textOf = (content) =>
  typeof content === "string" ? content : (content ?? []).map((part) => part.text ?? "").join("");

export default function (pi) {
  function on(event, describe, answer = () => undefined) {
    pi.on(event, async (happened, { cwd, sessionManager }) => {
      const payload = describe(happened);
      if (!payload) return undefined;
      const session = { session_id: sessionManager.getSessionId(), transcript_path: sessionManager.getSessionFile?.() };
      const told = await mori(event, { ...payload, cwd, ...session });
      return told && answer(told.context, happened);
    });
  }

  on(
    "before_agent_start",
    ({ prompt }) => prompt && { prompt },
    (content) => ({ message: { customType: "mori", content, display: false } }),
  );
  pi.on("tool_call", async ({ toolName, input }, { cwd, sessionManager }) => {
    const call = { tool_name: toolName, tool_input: input, cwd, session_id: sessionManager.getSessionId() };
    const reason = await refusalOf(toolName, () => mori("tool_call", call));
    return reason ? { block: true, reason } : undefined;
  });
  on(
    "tool_result",
    ({ toolName, toolCallId, input, content, isError }) => ({
      tool_name: toolName,
      tool_use_id: toolCallId,
      tool_input: input,
      tool_response: textOf(content),
      is_error: isError,
    }),
    (text, { content, structuredContent }) => ({
      content: [...content, { type: "text", text }],
      structuredContent,
    }),
  );
  on("agent_end", ({ messages }) => {
    const last = messages.findLast(({ role }) => role === "assistant");
    const cut_off = ["error", "aborted"].includes(last?.stopReason) && last.stopReason;
    return { last_assistant_message: textOf(last?.content), cut_off, error: last?.errorMessage };
  });
  on("session_compact", () => ({}));
  on("session_shutdown", ({ reason }) => reason !== "reload" && { reason });
}
