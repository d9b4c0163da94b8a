// The parts of Block Kit that the bot uses. `click(control, option)` is called with "block_id/action_id" and the picked option's value.
import { el, menu, sync } from "./dom.js";
import { textOf } from "./text.js";

function select(element, control, pick) {
  const { options } = element;
  const prompt = textOf(element.placeholder) || "Select an item";
  const entry = (option) =>
    el("option", { value: option.text.text, selected: option.value === element.initial_option?.value }, textOf(option.text));
  const onchange = (event) => event.target.selectedIndex && pick(options[event.target.selectedIndex - 1]);
  const properties = { "aria-label": prompt, "data-control": control, onchange };
  return el("select", properties, el("option", { value: "" }, prompt), options.map(entry));
}

function textInput(element, control) {
  const properties = { placeholder: element.placeholder?.text, maxlength: element.max_length, "data-control": control };
  return Object.assign(el(element.multiline ? "textarea" : "input", properties), { value: element.initial_value ?? "" });
}

function renderElement(element, block, click) {
  const control = `${block.block_id}/${element.action_id}`;
  const pick = (option) => block.type === "input" || click(control, option?.value);
  const kinds = {
    button: () => el("button", { type: "button", class: element.style, onclick: () => pick() }, textOf(element.text)),
    overflow: () => menu("⋯", "More options", element.options.map((option) => [textOf(option.text), () => pick(option)])),
    static_select: () => select(element, control, pick),
    plain_text_input: () => textInput(element, control),
    mrkdwn: () => el("span", {}, textOf(element)),
    plain_text: () => el("span", {}, textOf(element)),
  };
  return kinds[element.type]?.() ?? unsupported(element);
}

const unsupported = (thing) => el("small", {}, `[${thing.type}]`);

function renderInput(block, input) {
  input.setAttribute("aria-label", textOf(block.label));
  const label = el("div", {}, el("b", {}, textOf(block.label)), block.optional && el("small", {}, " (optional)"));
  const problem = el("div.problem", { "data-block": block.block_id });
  return el("div.input", {}, label, input, problem);
}

function renderBlock(block, click) {
  const element = (each) => renderElement(each, block, click);
  const kinds = {
    section: () => el("div.section", {}, el("div", {}, textOf(block.text)), block.accessory && element(block.accessory)),
    header: () => el("h3", {}, textOf(block.text)),
    divider: () => el("hr"),
    context: () => el("div.context", {}, block.elements.map(element)),
    actions: () => el("div.actions", {}, block.elements.map(element)),
    input: () => renderInput(block, element(block.element)),
  };
  return kinds[block.type]?.() ?? unsupported(block);
}

// Like Slack, keep what was entered in an input for as long as its IDs stay the same.
export function showBlocks(parent, surfaceId, blocks, click) {
  const keyOf = (block) => surfaceId + (block.type === "input" ? `${block.block_id}/${block.element.action_id}` : JSON.stringify(block));
  parent.classList.add("blocks");
  sync(parent, blocks, (block) => renderBlock(block, click), keyOf);
}

// What is entered under `parent`, by control: text, or an option's label.
export function valuesIn(parent) {
  return Object.fromEntries([...parent.querySelectorAll("[data-control]")].map((node) => [node.dataset.control, node.value]));
}
