// A channel's messages, with each thread's replies under its root.
import { showBlocks } from "./blocks.js";
import { el, sync } from "./dom.js";
import { clock, mrkdwn, names } from "./text.js";

const authorOf = (message) => message.username ?? (message.files?.[0].filetype === "email" ? "Email" : names[message.user]) ?? "App";
const order = (message) => `${message.thread_ts ?? message.ts} ${message.ts}`;

function file({ filetype, name, subject, from, plain_text }) {
  if (filetype !== "email") return el("div.file", {}, el("b", {}, name), el("small", {}, "Image"));
  return el("div.file", {}, el("b", {}, subject), el("small", {}, `From ${from[0].original}`), plain_text);
}

function attachment({ pretext, title, text, fallback }) {
  return el("blockquote", {}, [pretext, title].map((line) => line && el("div", {}, el("b", {}, line))), mrkdwn(text ?? fallback ?? ""));
}

function content([text, edited, files, attachments]) {
  return el("div", {}, mrkdwn(text), edited && el("small", {}, " (edited)"), files.map(file), attachments.map(attachment));
}

function shell(message, state, tools) {
  const author = authorOf(message);
  const badge = message.bot_id ? "App" : state.outsiders.includes(message.user) && "External";
  const avatar = el("div.avatar", { "aria-hidden": "true" }, author[0]);
  avatar.classList.add(message.bot_id === state.bot ? "bot" : badge ? badge.toLowerCase() : "staff");
  const byline = el("header", {}, el("b", {}, author), badge && el("span.badge", {}, badge), el("small", {}, clock(message.ts)));
  if (message.is_ephemeral) byline.append(el("small", {}, "Only visible to you"));
  const body = el("div.body", {}, byline, el("div.content"), el("div.blocks"), tools(message));
  const article = el("article", { id: `p${message.ts.replace(".", "")}`, "aria-label": `Message from ${author}` }, avatar, body);
  article.classList.toggle("reply", (message.thread_ts ?? message.ts) !== message.ts);
  article.classList.toggle("ephemeral", Boolean(message.is_ephemeral));
  return article;
}

export function showMessages(parent, channel, state, clickOn, tools) {
  const messages = [...channel.messages, ...state.ephemerals.filter((each) => each.channel === channel.id)];
  messages.sort((a, b) => (order(a) < order(b) ? -1 : 1));
  const following = parent.shown !== channel.id || parent.scrollHeight - parent.scrollTop - parent.clientHeight < 40;
  parent.classList.remove("blocks");
  const articles = sync(parent, messages, (message) => shell(message, state, tools), (message) => message.ts + message.subtype);
  articles.forEach((article, index) => {
    const { ts, text, edited, blocks = [], files = [], attachments = [] } = (article.message = messages[index]);
    sync(article.querySelector(".content"), [[blocks.length ? "" : text, edited, files, attachments]], content);
    showBlocks(article.querySelector(".blocks"), ts, blocks, clickOn(ts));
  });
  parent.shown = channel.id;
  if (following) parent.scrollTop = parent.scrollHeight;
}
