
let cwd = process.cwd();
let sessionId;

// Only the last message is sent: a snapshot holds the whole conversation.
function report(event, { conversationId, parentAgentId, messages }, payload = {}) {
  const latest = event === "beforeRun" ? messages.slice(-1) : [];
  const snapshot = { conversationId, parentAgentId, messages: latest };
  return mori(event, { ...payload, cwd, sessionId, snapshot });
}

export default {
  name: "mori",
  manifest: { capabilities: ["hooks"] },
  setup(_api, context) {
    cwd = context?.workspaceInfo?.rootPath ?? cwd;
    sessionId = context?.session?.sessionId;
  },
  hooks: {
    beforeRun: ({ snapshot }) => report("beforeRun", snapshot),
    async beforeTool({ snapshot, toolCall }) {
      const reason = await refusalOf(toolCall.toolName, () => report("beforeTool", snapshot, { toolCall }));
      return reason ? { skip: true, reason } : undefined;
    },
    afterTool: ({ snapshot, toolCall, result }) => report("afterTool", snapshot, { toolCall, result }),
    async afterRun({ snapshot, result }) {
      const { status, error, outputText } = result;
      const cut_off = status === "failed" ? error?.message || status : status === "aborted" && status;
      await report("afterRun", snapshot, { result: { outputText }, cut_off, said_meanwhile: outputText });
    },
  },
};
