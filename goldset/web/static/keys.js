// Events. A key does what the control with that data-key does, so the page shows every key that works.
"use strict";

const control = (key) => $$("[data-key]").find(({ dataset }) => dataset.key === key);
const isTyping = (element) => element.matches("textarea, select, input:not([type=checkbox], [type=radio])");
const leaveField = () => ($("#chat") ? $("#chat").focus({ preventScroll: true }) : document.activeElement.blur());

function press(key) {
  const target = control(key);
  const row = $("#rows [aria-current] input");
  if (key === "x" && row) select(row, !row.checked);
  else if (key === "X" && $("#rows")) commands.selectAll();
  else if (key === "Escape") commands.selectNone();
  else if (!target || (target.disabled && !inLine)) return false;
  else if (target.dataset.do) commands[target.dataset.do](target);
  else if (target.href) target.click();
  else {
    target.focus();
    if (target.matches("input")) target.select();
  }
  return true;
}

document.addEventListener("keydown", (event) => {
  const { key, target } = event;
  const dialog = $("dialog[open]");
  if (event.isComposing) return;
  if (key === "Enter" && (event.ctrlKey || event.metaKey)) {
    event.preventDefault();
    if (dialog) return $("form", dialog)?.requestSubmit();
    leaveField();
    press("a");
  } else if (dialog) {
    if (key === "?" && dialog.id === "keys") dialog.close();
  } else if (isTyping(target)) {
    if (key === "Escape" || (key === "Enter" && target.name === "search")) {
      event.preventDefault();
      if (target.matches("[data-op], [data-adds]")) target.value = "";
      leaveField();
    }
  } else if (!event.metaKey && (event.getModifierState("AltGraph") || !(event.ctrlKey || event.altKey))) {
    const isHeld = event.repeat && (inLine || !"jk".includes(key));
    if (!isHeld && press(key)) event.preventDefault();
  }
});

document.addEventListener("click", (event) => {
  const target = event.target.closest("[data-do]:not([data-keys-only])");
  if (!target || event.ctrlKey || event.metaKey) return;
  event.preventDefault();
  commands[target.dataset.do](target);
});

// A click on the button would otherwise drop the selection that it is about.
document.addEventListener("mousedown", (event) => event.target.closest("[data-do=personal]") && event.preventDefault());

document.addEventListener("change", ({ target }) => {
  if (target.closest("#form")) formChanged(target);
  else if (target.closest("#rows")) select(target, target.checked);
  else if (target.matches("#filters select")) commands.filter();
});

let searchTimer;
document.addEventListener("input", ({ target }) => {
  if (target.name !== "search") return;
  clearTimeout(searchTimer);
  searchTimer = setTimeout(commands.filter, 150);
});

document.addEventListener("submit", (event) => {
  event.preventDefault();
  if (event.target.dataset.submit) submitDialog(event.target);
});

addEventListener("beforeunload", (event) => isUnsaved() && event.preventDefault());

history.replaceState(null, "", here().url);
$("#rows [aria-current]")?.scrollIntoView({ block: "nearest" });
arrive();
