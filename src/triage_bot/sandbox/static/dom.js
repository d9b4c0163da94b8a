// Building and refreshing the page. Strings only ever become text nodes, so nobody's words can become markup.

export function el(tag, properties = {}, ...children) {
  const [name, ...classes] = tag.split(".");
  const node = document.createElement(name);
  node.classList.add(...classes);
  for (const [key, value] of Object.entries(properties)) {
    if (key.startsWith("on")) node[key] = value;
    else if (value !== undefined && value !== false) node.setAttribute(key, value);
  }
  node.append(...children.flat(Infinity).filter(Boolean));
  return node;
}

// Make `parent` show `items`. A node whose key is unchanged is left alone, with its open menu or typed text.
export function sync(parent, items, build, keyOf = JSON.stringify) {
  const keys = items.map((item) => keyOf(item));
  const kept = new Map([...parent.children].map((node) => [node.key, node]));
  for (const [key, node] of kept) if (!keys.includes(key)) node.remove();
  return items.map((item, index) => {
    const node = kept.get(keys[index]) ?? Object.assign(build(item), { key: keys[index] });
    if (parent.children[index] !== node) parent.insertBefore(node, parent.children[index] ?? null);
    return node;
  });
}

// A button that opens a list of [label, action] pairs.
export function menu(caption, name, entries) {
  const item = ([label, action]) =>
    el("button", { type: "button", role: "menuitem", onclick: () => (list.hidePopover(), action()) }, label);
  const list = el("div.menu", { popover: "auto", role: "menu" }, entries.map(item));
  const opener = el("button", { type: "button", "aria-label": name, "aria-haspopup": "menu" }, caption);
  opener.popoverTargetElement = list;
  opener.onclick = () => {
    const box = opener.getBoundingClientRect();
    const vertical = box.top > innerHeight / 2 ? `auto X ${innerHeight - box.top + 4}px` : `${box.bottom + 4}px X auto`;
    list.style.inset = `${vertical.replace("X", `${innerWidth - box.right}px`)} auto`;
  };
  return el("span", {}, opener, list);
}

// Resolves to whether the person agreed.
export function ask(title, body, yes, no) {
  const cancel = el("button", { type: "button", onclick: () => dialog.close() }, no);
  const buttons = el("footer", {}, cancel, el("button", { value: "yes", class: "primary" }, yes));
  const form = el("form", { method: "dialog" }, el("h2", {}, title), el("div.scroll", {}, body), buttons);
  const dialog = el("dialog", { "aria-label": title }, form);
  document.body.append(dialog);
  dialog.showModal();
  return new Promise((resolve) => {
    dialog.onclose = () => (dialog.remove(), resolve(dialog.returnValue === "yes"));
  });
}
