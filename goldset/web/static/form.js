// The form sends only the controls that differ from how they were drawn.
"use strict";

let sent = "{}";

function forgetEdits() {
  sent = "{}";
}

const isBox = (control) => control.type === "checkbox" || control.type === "radio";

function differs(control) {
  if (isBox(control)) return control.checked !== control.defaultChecked;
  if (control.options) return control.value !== ($("[selected]", control)?.value ?? "");
  return control.value !== control.defaultValue;
}

function typed() {
  const form = $("#form");
  if (!form) return {};
  const values = new FormData(form);
  const names = [...form.elements].filter((control) => control.name && differs(control)).map(({ name }) => name);
  return Object.fromEntries(names.map((name) => [name, values.getAll(name)]));
}

const hasNewEdits = () => JSON.stringify(typed()) !== sent;
const isUnsaved = () => hasNewEdits() || Boolean($("#state[data-unsaved]"));

function sendForm(change = {}) {
  const { version } = $("#state").dataset;
  return ask(address("/edit"), { version, document: $("#form").dataset.document, typed: typed(), ...change });
}

/** Send what was typed since the last time. False if the server refused it. */
async function flush() {
  if (!hasNewEdits()) return true;
  const sending = JSON.stringify(typed());
  const page = await sendForm();
  if (!page) return false;
  sent = sending;
  update(page);
  checkSoon();
  return true;
}

/** For a change that adds or drops controls. What was typed while it was under way is carried over. */
async function redraw(change) {
  const before = new Map($$("#form [id]").map((control) => [control.id, control.value]));
  const page = await sendForm(change);
  if (!page) return;
  const active = document.activeElement;
  const late = $$("#form [id]").filter((control) => control.value !== before.get(control.id));
  const wasOpen = $("#form .more").open;
  const wanted = $("#case", page).dataset.focus;
  update(page);
  $("#form").replaceWith($("#form", page));
  $("#form .more").open ||= wasOpen;
  forgetEdits();
  for (const { id, value } of late) Object.assign(document.getElementById(id) ?? {}, { value });
  const target = document.getElementById(wanted || active.id);
  const field = target?.matches("fieldset") ? $("textarea, select, input", target) : target;
  (field ?? $("#chat")).focus();
  if (wanted) {
    field?.select?.();
    target?.scrollIntoView({ block: "nearest" });
  }
  checkSoon();
}

/** "exch" becomes the one tool whose name starts with it or, failing that, holds it. */
function complete(input) {
  const names = [...(input.list?.options ?? [])].map(({ value }) => value);
  const text = input.value.trim().toLowerCase();
  if (!text || names.includes(input.value.trim())) return;
  const fits = ["startsWith", "includes"].map((test) => names.filter((name) => name.toLowerCase()[test](text)));
  input.value = fits.find((found) => found.length === 1)?.[0] ?? input.value;
}

function formChanged(control) {
  if (control.dataset.op) {
    complete(control);
    const change = { do: control.dataset.op, at: control.dataset.at, value: control.value };
    control.value = "";
    if (change.value.trim()) inTurn(() => redraw(change));
  } else if ("adds" in control.dataset) {
    complete(control);
    inTurn(() => control.isConnected && redraw());
  } else {
    inTurn(flush);
  }
}

/** Before the case goes off the screen. */
async function mayLeave() {
  await flush();
  return !isUnsaved() || confirm("Your changes to this case are not saved. Drop them?");
}

/** Before a step that works on the saved case. */
async function settle() {
  if (!(await flush())) return false;
  if ($("#state[data-unsaved]:not([data-invalid])")) enter(await sendForm({ do: "save" }));
  if ($("#state[data-invalid]")) tell("Mend the marked fields first.");
  return !isUnsaved();
}
