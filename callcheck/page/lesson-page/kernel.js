// The page's end of the link to the kernel. callcheck/page/link.py is the other.

export const NEWS = "application/x-callcheck";
export const WIDGET = "application/vnd.jupyter.widget-view+json";
const OUTPUTS = ["stream", "display_data", "execute_result", "error"];

// Runs `code` with no cell to show it in, and gives its outputs when it has ended.
export async function send(kernel, code, metadata = {}) {
  const request = { code, store_history: false, stop_on_error: false, allow_stdin: false };
  const future = kernel.requestExecute(request, true, metadata);
  const outputs = [];
  let begun = false;
  future.onIOPub = ({ header: { msg_type: kind }, content }) => {
    const last = outputs.at(-1);
    begun ||= kind === "execute_input";
    if (kind === "stream" && last?.name === content.name) last.text += content.text;
    else if (OUTPUTS.includes(kind)) outputs.push({ output_type: kind, ...content });
  };
  // When a cell fails, the requests that wait behind it are dropped: by JupyterLite, with no reply.
  let drop;
  const dropped = new Promise((resolve) => (drop = resolve));
  const watch = (_, { header, parent_header: parent }) => {
    const ours = parent.session === kernel.clientId && parent.msg_id !== future.msg.header.msg_id;
    if (header.msg_type === "error" && ours && !begun) drop();
  };
  kernel.iopubMessage.connect(watch);
  const reply = await Promise.race([future.done, dropped]).finally(() =>
    kernel.iopubMessage.disconnect(watch),
  );
  if (!reply || reply.content.status.startsWith("abort")) return send(kernel, code, metadata);
  for (const output of outputs) delete output.transient;
  return { outputs, failed: reply.content.status !== "ok" };
}

const gist = (outputs) =>
  JSON.stringify(outputs.map(({ data, text }) => data?.[WIDGET] ?? data ?? text));

// A fold that the learner has opened in a saved output is open in the one that takes its place.
function reopenFolds(node) {
  const summaries = [...node.querySelectorAll("details[open] > summary")];
  const labels = new Set(summaries.map((summary) => summary.textContent));
  if (!labels.size) return;
  const drawn = new MutationObserver(() => {
    for (const summary of node.querySelectorAll("summary")) {
      if (labels.delete(summary.textContent)) summary.parentNode.open = true;
    }
    if (!labels.size) drawn.disconnect();
  });
  drawn.observe(node, { childList: true, subtree: true });
}

// Gives a cell these outputs. It keeps its height meanwhile, so that the page doesn't jump.
export function showIn(cell, outputs) {
  const { model, outputArea: area } = cell;
  if (model.trusted && gist(model.outputs.toJSON()) === gist(outputs)) return;
  const widgets = outputs.filter(({ data }) => data?.[WIDGET]).length;
  area.node.style.minHeight = `${area.node.offsetHeight}px`;
  reopenFolds(area.node);
  model.outputs.clear();
  model.trusted = true;
  for (const output of outputs) model.outputs.add(output);
  const settle = () => {
    if (area.node.querySelectorAll(".callcheck-panel").length < widgets) return;
    drawn.disconnect();
    requestAnimationFrame(() => (area.node.style.minHeight = ""));
  };
  const drawn = new MutationObserver(settle);
  drawn.observe(area.node, { childList: true, subtree: true });
  settle();
}
