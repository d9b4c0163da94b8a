// Slack's text: mrkdwn and plain_text.
import { el } from "./dom.js";

// The names of users, channels and groups, by ID.
export const names = {};

const EMOJI = {
  white_check_mark: "✅", heavy_check_mark: "✔️", warning: "⚠️", rotating_light: "🚨", x: "❌", eyes: "👀", fire: "🔥",
  pencil2: "✏️", bell: "🔔", alarm_clock: "⏰", hourglass: "⌛", red_circle: "🔴", lock: "🔒", tada: "🎉", wave: "👋",
};
const STYLES = { "*": "b", _: "i", "~": "s" };
const INLINE = /<([^<>\n]+)>|`([^`\n]+)`|(?<![\p{L}\p{N}])([*_~])(?!\s)((?:<[^<>\n]+>|[^\n<])+?)\3(?![\p{L}\p{N}])/gu;

export const unescape = (text) => text.replaceAll("&lt;", "<").replaceAll("&gt;", ">").replaceAll("&amp;", "&");
export const clock = (seconds) => new Date(seconds * 1000).toLocaleTimeString([], { timeStyle: "short" });

const emojify = (text) => text.replace(/:(\w+):/g, (whole, name) => (Object.hasOwn(EMOJI, name) ? EMOJI[name] : whole));
const words = (text) => emojify(unescape(text));
const mention = (sign, id) => el("span.mention", {}, sign + (names[id] ?? id));

function link(url, label) {
  if (!/^(https?:|mailto:)/.test(url)) return label;
  return el("a", { href: url, target: "_blank", rel: "noopener noreferrer" }, label);
}

function date(seconds, format) {
  const day = new Date(seconds * 1000).toLocaleDateString([], { dateStyle: "medium" });
  return format.replace(/\{(\w+)\}/g, (_, part) => (part === "time" ? clock(seconds) : day));
}

function token(body) {
  const [target, ...rest] = body.split("|");
  const [kind, ...parts] = target.split("^");
  if (kind === "!date") return date(Number(parts[0]), parts[1] ?? "");
  if (kind === "!subteam") return mention("@", parts[0]);
  if (/^[@#!]/.test(kind)) return mention(kind[0] === "#" ? "#" : "@", kind.slice(1));
  return link(unescape(target), words(rest.join("|") || target));
}

function inline(text) {
  const nodes = [];
  let end = 0;
  for (const match of text.matchAll(INLINE)) {
    const [whole, bracketed, code, mark, styled] = match;
    nodes.push(words(text.slice(end, match.index)));
    nodes.push(bracketed ? token(bracketed) : code ? el("code", {}, unescape(code)) : el(STYLES[mark], {}, inline(styled)));
    end = match.index + whole.length;
  }
  return [...nodes, words(text.slice(end))];
}

export function mrkdwn(text) {
  const quoted = (part) => el("blockquote", {}, inline(part.replace(/^(>|&gt;) ?/gm, "").trimEnd()));
  const prose = (part) => part.split(/((?:^(?:>|&gt;).*\n?)+)/m).map((run, index) => (index % 2 ? quoted(run) : inline(run)));
  return text.split(/```\n?([^]*?)```\n?/).map((part, index) => (index % 2 ? el("pre", {}, unescape(part)) : prose(part)));
}

export function textOf(object) {
  if (!object) return "";
  if (object.type === "mrkdwn") return mrkdwn(object.text);
  return words(object.text);
}
