/* Building the page. Whatever text goes in stays text, and is never read as markup. */

export function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children.filter(Boolean));
  return made;
}

export function div(className, ...children) {
  return element("div", { className }, ...children);
}

export function paragraph(words, className = "") {
  return element("p", { className, dir: "auto" }, words);
}

/** `key` is only shown here. The screen binds it. */
export function button(words, onclick, { key = null, className = "", label = null } = {}) {
  const sign = key && element("kbd", { dir: "ltr" }, key.sign);
  const caption = element("span", { dir: "auto" }, words);
  const properties = { type: "button", className, onclick, ariaLabel: label };
  return element("button", properties, caption, sign);
}
