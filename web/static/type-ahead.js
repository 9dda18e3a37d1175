// A combobox that finds descriptors by any of their terms.

import { api } from "./temos.js";

/** Call `onPick` with the match that the user picks in the `.type-ahead` element `root`. */
export function typeAhead(root, onPick) {
  const input = root.querySelector("[role=combobox]");
  const list = root.querySelector("[role=listbox]");
  const nothing = root.querySelector("[role=status]");
  let matches = [];
  let active = 0;
  let searching = Promise.resolve();

  function activate(place) {
    active = (place + matches.length) % matches.length;
    [...list.children].forEach((option, n) => option.setAttribute("aria-selected", n === active));
    if (!matches.length) return input.removeAttribute("aria-activedescendant");
    input.setAttribute("aria-activedescendant", list.children[active].id);
    list.children[active].scrollIntoView({ block: "nearest" });
  }

  function option(match, place) {
    const item = Object.assign(document.createElement("li"), { id: `${list.id}-${place}` });
    item.setAttribute("role", "option");
    item.append(match.label);
    if (match.term !== match.label) {
      item.append(" ", Object.assign(document.createElement("small"), { textContent: match.term }));
    }
    item.addEventListener("click", () => pick(match));
    return item;
  }

  function show(found, message = "") {
    matches = found;
    list.replaceChildren(...found.map(option));
    list.hidden = !found.length;
    nothing.textContent = message;
    input.setAttribute("aria-expanded", !list.hidden);
    activate(0);
  }

  function pick(match) {
    input.value = "";
    show([]);
    onPick(match);
  }

  async function search() {
    const typed = input.value;
    if (!typed.trim()) return show([]);
    try {
      const { items } = await api(`${root.dataset.url}&${new URLSearchParams({ q: typed })}`);
      if (typed === input.value) show(items, items.length ? "" : root.dataset.nothing);
    } catch (error) {
      show([], error.message);
    }
  }

  input.addEventListener("input", () => (searching = search()));
  input.addEventListener("blur", () => show([]));
  list.addEventListener("mousedown", (event) => event.preventDefault());
  input.addEventListener("keydown", async (event) => {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (event.key === "Escape") show([]);
    if (event.ctrlKey || event.metaKey || !(step || event.key === "Enter")) return;
    event.preventDefault();
    // A quick typist presses Enter before the answer to the last letter is there.
    await searching;
    if (!matches.length) searching = search();
    else if (step) activate(active + step);
    else pick(matches[active]);
  });
}
