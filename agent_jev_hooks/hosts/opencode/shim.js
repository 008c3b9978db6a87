// agent-jev for OpenCode: passes each event to the hook command and acts on its reply.
// Written by `agent-jev install`, which replaces any change made here.
import { spawn } from "node:child_process";

const COMMAND = ["agent-jev", "hook", "--host", "opencode"];
const TIMEOUT_MS = 10_000;

// Any fault is an empty reply.
function run(payload) {
  return new Promise((resolve, reject) => {
    const options = { stdio: ["pipe", "pipe", "ignore"], timeout: TIMEOUT_MS, killSignal: "SIGKILL", windowsHide: true };
    const child = spawn(COMMAND[0], COMMAND.slice(1), options);
    const chunks = [];
    child.on("error", reject).on("close", () => resolve(Buffer.concat(chunks).toString()));
    child.stdout.on("data", (chunk) => chunks.push(chunk));
    child.stdin.on("error", () => {}).end(JSON.stringify(payload));
  })
    .then(JSON.parse)
    .catch(() => ({}));
}

const textOf = (parts) => parts.filter((part) => part.type === "text" && !part.synthetic).map((part) => part.text).join("\n");
const joined = (...texts) => texts.filter(Boolean).join("\n\n");

export const AgentJev = async ({ client, directory }) => {
  const parents = new Map(); // session -> the session that started it, if any
  const started = new Set();
  const open = new Map(); // call that has begun -> the advice given before it
  const failed = new Map(); // call that failed -> the advice on it

  async function root(id) {
    if (!parents.has(id)) parents.set(id, (await client.session.get({ path: { id } }).catch(() => {}))?.data?.parentID);
    return parents.get(id) ? root(parents.get(id)) : id;
  }

  const tell = (message) => client.tui.showToast({ body: { message, variant: "warning" } }).catch(() => {});

  async function send(hook_event_name, id, fields) {
    const session_id = await root(id);
    const agent_id = session_id === id ? undefined : id;
    const reply = await run({ hook_event_name, session_id, agent_id, cwd: directory, ...fields });
    if (reply.systemMessage) tell(reply.systemMessage);
    const { additionalContext, permissionDecisionReason } = reply.hookSpecificOutput ?? {};
    return { advice: additionalContext, refusal: permissionDecisionReason ?? reply.reason };
  }

  async function finish(event, id, call, fields) {
    const earlier = open.get(call);
    open.delete(call);
    return joined(earlier, (await send(event, id, { tool_use_id: call, ...fields })).advice);
  }

  return {
    async "chat.message"({ sessionID }, { message, parts }) {
      const prompt = textOf(parts);
      if (!prompt || (await root(sessionID)) !== sessionID) return;
      const start = started.has(sessionID) ? {} : await send("SessionStart", sessionID, {});
      started.add(sessionID);
      const { advice, refusal } = await send("UserPromptSubmit", sessionID, { prompt, message_id: message.id });
      if (refusal) {
        await tell(refusal); // OpenCode shows what is thrown here only as "Unexpected server error".
        throw new Error(refusal);
      }
      const text = joined(start.advice, advice);
      if (text) parts.push({ id: `${parts.at(-1).id}0`, sessionID, messageID: message.id, type: "text", text, synthetic: true });
    },

    async "tool.execute.before"({ tool, sessionID, callID }, { args }) {
      const { advice, refusal } = await send("PreToolUse", sessionID, { tool_name: tool, tool_input: args, tool_use_id: callID });
      if (refusal) throw new Error(refusal);
      open.set(callID, advice);
    },

    async "tool.execute.after"({ tool, sessionID, callID, args }, result) {
      const tool_response = { output: result?.output, exit: result?.metadata?.exit };
      const advice = await finish("PostToolUse", sessionID, callID, { tool_name: tool, tool_input: args, tool_response });
      if (!advice) return;
      if (typeof result?.output === "string") result.output = joined(result.output, advice);
      else result?.content?.push({ type: "text", text: advice });
    },

    // A tool that throws skips the handler above. Its error is first within reach on the way to the model.
    async "experimental.chat.messages.transform"(_, { messages }) {
      for (const { state, tool, sessionID, callID } of messages.flatMap((message) => message.parts)) {
        if (state?.status !== "error") continue;
        if (open.has(callID)) {
          const fields = { tool_name: tool, tool_input: state.input, error: state.error };
          failed.set(callID, await finish("PostToolUseFailure", sessionID, callID, fields));
        }
        state.error = joined(state.error, failed.get(callID));
      }
    },

    // Nothing can hold a stop back, so the reason goes in as the next prompt.
    async event({ event }) {
      const id = event.type === "session.idle" && event.properties.sessionID;
      if (!started.has(id)) return;
      const last = (await client.session.messages({ path: { id }, query: { limit: 1 } }).catch(() => {}))?.data?.at(-1);
      if (last?.info.finish !== "stop" || last.info.error) return;
      const { id: message_id, agent, providerID, modelID } = last.info;
      const { refusal } = await send("Stop", id, { last_assistant_message: textOf(last.parts), message_id });
      if (!refusal) return;
      const body = { agent, model: { providerID, modelID }, parts: [{ type: "text", text: refusal }] };
      await client.session.promptAsync({ path: { id }, body }).catch(() => {});
    },
  };
};
