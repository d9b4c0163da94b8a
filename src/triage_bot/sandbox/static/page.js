// The two panes: poll the sandbox's state, show it, and send what the visitor does.
import { showBlocks, valuesIn } from "./blocks.js";
import { ask, el, menu, sync } from "./dom.js";
import { showMessages } from "./messages.js";
import { names, unescape } from "./text.js";

const HOME = "home";
const PERMALINK = /^https:\/\/sandbox\.slack\.example\/archives\/(\w+)\/(p\d+)/;
const $ = (id) => document.getElementById(id);
const open = { inbound: null, team: null };
const seen = {};
let state;
let latestRefresh = 0;
let toastTimer;

const channelOf = (id) => state.channels.find((channel) => channel.id === id);
const teamChannels = () => state.channels.filter((channel) => !channel.inbound);
const teamChannel = () => channelOf(open.team) ?? teamChannels()[0];

function toast(text) {
  $("toast").textContent = text;
  $("toast").showPopover();
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => $("toast").hidePopover(), 5000);
}

async function post(action, form) {
  const body = JSON.stringify({ user: $("user").value, ...form });
  try {
    const reply = await fetch(`/page/${action}`, { method: "POST", headers: { "Content-Type": "application/json" }, body });
    return await reply.json();
  } catch {
    return { problem: "The demo has stopped. Start it again, then reload this page." };
  }
}

async function act(action, form = {}) {
  const answer = await post(action, form);
  if (answer.problem) toast(answer.problem);
  await refresh();
  return answer;
}

async function refresh() {
  const turn = ++latestRefresh;
  const answer = await post("state");
  if (answer.problem) return toast(answer.problem);
  if (turn !== latestRefresh && state) return;
  state = answer;
  Object.assign(names, state.names);
  show();
}

function select(pane, id) {
  open[pane] = id;
  if (id === HOME) act("home");
  show();
}

// A permalink leads to its message on this page.
function follow(url) {
  const [, id, anchor] = url.match(PERMALINK) ?? [];
  if (!channelOf(id)) return false;
  select(channelOf(id).inbound ? "inbound" : "team", id);
  $(anchor)?.scrollIntoView({ block: "center" });
  $(anchor)?.animate({ background: ["#fdf0c2", "transparent"] }, 2000);
  return true;
}

const clickOn = (surface, form) => (control, option) => act("click", { surface, control, option, values: form ? valuesIn(form) : {} });

async function write(title, action, form, initial = "") {
  const input = Object.assign(el("textarea", { "aria-label": "Message", required: true, rows: 4 }), { value: initial });
  if (await ask(title, input, "Send", "Cancel")) act(action, { ...form, text: input.value });
}

function customerTools(message) {
  if (message.is_ephemeral || message.bot_id === state.bot || message.subtype === "tombstone") return null;
  const target = { surface: message.ts };
  const tools = {
    "Reply": () => write("Reply as the customer", "reply", target),
    "Reply as staff": () => write("Reply as staff", "reply", { ...target, staff: true }),
    "Edit": (event) => write("Edit message", "edit", target, unescape(event.target.closest("article").message.text)),
    "Delete": () => act("delete", target),
    "Triage this": () => act("shortcut", target),
  };
  return el("div.tools", {}, Object.entries(tools).map(([label, onclick]) => el("button", { onclick }, label)));
}

function showTabs(pane, tabs) {
  const build = ([id, label]) => el("button", { role: "tab", onclick: () => select(pane, id) }, label, el("span", { "aria-hidden": "true" }));
  sync($(`${pane}-tabs`), tabs, build).forEach((tab, index) => {
    const [id] = tabs[index];
    const count = channelOf(id)?.messages.length ?? 0;
    if (id === open[pane]) seen[id] = count;
    tab.ariaSelected = id === open[pane];
    tab.lastChild.textContent = count > (seen[id] ?? 0) ? count - (seen[id] ?? 0) : "";
  });
}

function showModal(view) {
  showBlocks($("modal-blocks"), view?.id, view?.blocks ?? [], clickOn(view?.id, $("modal")));
  if (!view) return $("modal").close();
  $("modal-title").textContent = view.title.text;
  $("modal-close").textContent = view.close?.text ?? (view.submit ? "Cancel" : "Close");
  $("modal-submit").textContent = view.submit?.text ?? "";
  $("modal-submit").hidden = !view.submit;
  if (!$("modal").open) $("modal").showModal();
}

function sampleButton(name) {
  const onclick = async () => select("inbound", (await act("sample", { name, channel: open.inbound })).channel ?? open.inbound);
  return el("button", { onclick }, name);
}

function misbehaviours() {
  const { id, name, shared } = teamChannel();
  const faults = [
    ["rate_limit", "Rate-limit the next three posts", "The next three posts get a 429. Now write as a customer."],
    ["lose_reply", "Lose the reply to the next post", "The next post lands, but the bot is not told. Now write as a customer."],
    ["redeliver", "Deliver the last message again", "Delivered again. There should be no second card."],
    ["drop_socket", "Drop the websocket", "Dropped. The bot should reconnect by itself."],
    shared
      ? ["share", `Stop sharing #${name}`, `#${name} is internal again.`]
      : ["share", `Share #${name} with outsiders`, `Outsiders can now read #${name}. The bot should post nothing there.`],
  ];
  const cause = (fault, done) => async () => (await act("misbehave", { fault, channel: id })).problem || toast(done);
  return menu("Make Slack misbehave ▾", "Make Slack misbehave", faults.map(([fault, label, done]) => [label, cause(fault, done)]));
}

function show() {
  const inbound = state.channels.filter((channel) => channel.inbound).sort((a, b) => b.shared - a.shared);
  const tab = ({ id, name, shared }) => [id, `#${name}${shared ? " · shared" : ""}`];
  open.inbound ??= inbound[0].id;
  open.team ??= teamChannel().id;
  showTabs("inbound", inbound.map(tab));
  showTabs("team", [...teamChannels().map(tab), [HOME, "App Home"]]);
  showMessages($("inbound"), channelOf(open.inbound), state, clickOn, customerTools);
  if (open.team === HOME) {
    showBlocks($("team"), state.home?.id, state.home?.blocks ?? [], clickOn(state.home?.id, $("team")));
    if ($("team").shown !== HOME) Object.assign($("team"), { shown: HOME, scrollTop: 0 });
  } else {
    showMessages($("team"), teamChannel(), state, clickOn, () => null);
  }
  showModal(state.modal);
  sync($("samples"), state.samples, sampleButton);
  sync($("misbehave"), [tab(teamChannel())], misbehaviours);
}

function onSend(id, send) {
  $(id).onsubmit = (event) => {
    event.preventDefault();
    send($(id).elements.text.value);
    $(id).reset();
  };
}

onSend("say", (text) => act("say", { text, channel: open.inbound }));
onSend("command", (text) => {
  select("team", teamChannel().id);
  $("team").scrollTop = $("team").scrollHeight;
  act("command", { text, channel: open.team });
});
$("user").onchange = () => (open.team === HOME ? act("home") : refresh());
$("modal-close").onclick = $("modal").oncancel = (event) => (event.preventDefault(), act("close"));
$("modal").onsubmit = async (event) => {
  event.preventDefault();
  const { errors } = await act("submit", { values: valuesIn($("modal")) });
  for (const problem of $("modal").querySelectorAll(".problem")) problem.textContent = errors?.[problem.dataset.block] ?? "";
};
document.addEventListener("click", (event) => {
  if (follow(event.target.closest("a")?.href ?? "")) event.preventDefault();
});

async function poll() {
  await refresh().finally(() => setTimeout(poll, 400));
}
poll();
