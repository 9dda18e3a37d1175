// The thesaurus browser: its tree, and finding a descriptor.

import { typeAhead } from "./type-ahead.js";

const finder = document.querySelector(".finder");
const tree = finder.querySelector(".tree");

async function branch(button) {
  const response = await fetch(button.dataset.url, { redirect: "error" }).catch(() => null);
  // The page itself says what is wrong, such as a sign-in that has expired.
  if (!response?.ok) return location.reload();
  const template = document.createElement("template");
  template.innerHTML = await response.text();
  return template.content.querySelector("ul");
}

async function fold(button) {
  const open = button.getAttribute("aria-expanded") !== "true";
  button.setAttribute("aria-expanded", open);
  if (!open || button.parentElement.querySelector("ul")) return;
  const list = await branch(button);
  if (list && !button.parentElement.querySelector("ul")) button.parentElement.append(list);
}

async function more(button) {
  const list = await branch(button);
  const first = list?.querySelector("a");
  button.parentElement.replaceWith(...(list?.children ?? []));
  first?.focus();
}

tree.addEventListener("click", ({ target }) => {
  if (target.matches(".fold")) fold(target);
  if (target.matches(".more")) more(target);
});

typeAhead(finder.querySelector(".type-ahead"), ({ uri }) => {
  const query = new URLSearchParams(location.search);
  query.set("uri", uri);
  query.delete("page");
  location.assign(`${finder.dataset.concept}?${query}`);
});

const current = tree.querySelector("[aria-current]");
if (current) tree.scrollTop = current.getBoundingClientRect().top - tree.getBoundingClientRect().top - 120;
