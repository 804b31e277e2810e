// Requests, one after another, and putting their answers in place. All HTML comes from the server's templates.
"use strict";

const $ = (selector, within = document) => within.querySelector(selector);
const $$ = (selector, within = document) => [...within.querySelectorAll(selector)];
const here = () => $("#top").dataset;
const parsed = (html) => new DOMParser().parseFromString(html, "text/html");

let line = Promise.resolve();
let inLine = 0;

// A press outside a field saves it, and the answer must not replace what is being clicked.
let clickEnded;
addEventListener("pointerdown", () => {
  clickEnded = new Promise((resolve) => {
    addEventListener("pointerup", () => setTimeout(resolve), { once: true });
    setTimeout(resolve, 500);
  });
});

/** Each step starts when the one before it has ended, so it sees the versions that one left. */
function inTurn(step) {
  inLine += 1;
  document.body.setAttribute("aria-busy", "true");
  line = line
    .then(step)
    .catch((error) => tell(error instanceof TypeError ? "goldset review doesn't answer. Is it still running?" : error))
    .finally(() => --inLine || document.body.removeAttribute("aria-busy"));
}

function tell(message) {
  const notice = $("#notice");
  notice.replaceChildren(Object.assign(document.createElement("p"), { textContent: message }));
  Object.assign(notice, { className: "error", hidden: false });
}

function address(path) {
  const url = new URL(here().url, location);
  url.pathname = path;
  return url;
}

/** The new page, or null after a refusal, which is shown and changes nothing else. */
async function ask(url, body) {
  const post = { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(body) };
  const response = await fetch(url, body && post);
  const text = await response.text();
  const page = parsed(text);
  await clickEnded;
  if (response.ok) return page;
  const notice = $("#notice", page);
  const inDialog = $("dialog[open] .finding");
  if (inDialog) Object.assign(inDialog, { textContent: notice ? $("p", notice).textContent : text, hidden: false });
  else if (notice) $("#notice").replaceWith(notice);
  else tell(text);
  return null;
}

/** Take over the parts that follow a change of value. The form, and so the focus, stay. */
function update(page) {
  const scrolled = $("#rows")?.scrollTop;
  for (const part of $$("[data-live]")) {
    const fresh = page.getElementById(part.id);
    if (!fresh) part.replaceChildren();
    else if (part.id === "notice" || !fresh.isEqualNode(part)) part.replaceWith(fresh.cloneNode(true));
  }
  history.replaceState(null, "", here().url);
  if ($("#rows")) {
    $("#rows").scrollTop = scrolled;
    $("#rows [aria-current]")?.scrollIntoView({ block: "nearest" });
    showSelection();
  }
  for (const fault of $$(".fault:has(p)")) fault.closest("details")?.setAttribute("open", "");
}

/** Show another case, or the same one anew. */
function enter(page) {
  if (!page) return;
  const next = $("#top", page).dataset;
  if (next.view !== here().view) return location.replace(next.url);
  const scrolled = next.id === here().id ? $("#chat")?.scrollTop : undefined;
  update(page);
  $("#case").replaceWith($("#case", page));
  if ($("#rows")) showSelection();
  arrive(scrolled);
}

function arrive(scrolled) {
  forgetEdits();
  const chat = $("#chat");
  if (!chat) return;
  // The turn under review comes into view, with as much of what led to it as there is room for.
  chat.scrollTop = scrolled ?? ($("#turn")?.offsetTop ?? 0) - chat.clientHeight / 4;
  if (!document.activeElement.closest("#filters")) chat.focus({ preventScroll: true });
  checkSoon();
}

let checkTimer;
let checking = Promise.resolve();

/** The slow checks run beside the steps, one at a time, and only for a case that stays open for a moment. */
function checkSoon() {
  clearTimeout(checkTimer);
  const box = $("#checks[data-due]");
  if (!box) return;
  box.setAttribute("aria-busy", "true");
  const timer = (checkTimer = setTimeout(() => (checking = checking.then(check).catch(() => {})), 300));

  async function check() {
    if (timer !== checkTimer || !box.isConnected) return;
    const response = await fetch(address("/checks"));
    const found = response.ok ? parsed(await response.text()).body.childNodes : [];
    if (timer !== checkTimer) return;
    box.replaceChildren(...found);
    box.removeAttribute("aria-busy");
  }
}
