// What buttons and keys do. A control names its command in data-do.
"use strict";

/** Ids with the versions that were on the screen, or the version of the whole list. */
const selection = { seen: new Map(), listing: null };
const hasSelection = () => Boolean(selection.listing || selection.seen.size);

function showSelection() {
  const { seen, listing } = selection;
  if (seen.has(here().id) && $("#state")) seen.set(here().id, $("#state").dataset.version);
  for (const box of $$("#rows input")) box.checked = Boolean(listing) || seen.has(box.value);
  $("#bulk").hidden = !hasSelection();
  const count = (listing ? Number($("#rows").dataset.total) : seen.size).toLocaleString("en");
  $("#bulk b").textContent = count;
  for (const { dataset } of $$("#expectation > footer button")) {
    if (hasSelection()) dataset.count = count;
    else delete dataset.count;
  }
}

function select(box, on) {
  if (selection.listing) for (const other of $$("#rows input")) selection.seen.set(other.value, other.dataset.version);
  selection.listing = null;
  if (on) selection.seen.set(box.value, box.dataset.version);
  else selection.seen.delete(box.value);
  showSelection();
}

/** A key pressed twice must not decide on a case that had not appeared yet. */
function onThisCase(step) {
  const { id } = here();
  inTurn(() => here().id === id && step());
}

async function decide(decision) {
  const many = hasSelection() && !decision.pii;
  const chosen = selection.listing ? { listing: selection.listing } : { seen: Object.fromEntries(selection.seen) };
  const which = many ? chosen : { seen: { [here().id]: $("#state").dataset.version } };
  const page = await ask(address("/decide"), { ...decision, ...which });
  if (page && many) commands.selectNone();
  enter(page);
}

const commands = {
  go(link) {
    // By key, it is the link of that key when this step's turn comes, so that three presses are three steps.
    inTurn(async () => {
      if (!(await mayLeave())) return;
      const { href } = link.dataset.key ? control(link.dataset.key) : link;
      if (href) enter(await ask(href));
    });
  },
  filter() {
    inTurn(async () => {
      if (!(await mayLeave())) return;
      const url = address("/");
      url.searchParams.delete("id");
      for (const [name, value] of new FormData($("#filters"))) url.searchParams.set(name, value);
      for (const choice of $$("#filters select")) choice.classList.toggle("set", Boolean(choice.value));
      commands.selectNone();
      enter(await ask(url));
    });
  },
  reload: () => inTurn(async () => (commands.selectNone(), enter(await ask(here().url)))),
  undo: () => inTurn(async () => (await mayLeave()) && enter(await ask(address("/undo"), {}))),

  approve: ({ dataset }) => onThisCase(async () => (await settle()) && decide({ do: "approve", pii: dataset.pii })),
  // Saving a changed entry approves it and stays there. An unchanged one is recorded as read.
  save: (button) => (isUnsaved() && !hasSelection() ? onThisCase(settle) : commands.approve(button)),
  decide: ({ dataset: { op } }) => onThisCase(async () => (op !== "skip" || (await mayLeave())) && decide({ do: op })),
  fileSelected: ({ dataset }) => inTurn(async () => (await mayLeave()) && decide({ do: "tier", tier: dataset.tier })),
  label: ({ dataset }) =>
    onThisCase(async () => enter(await ask(address("/label"), { do: dataset.op, note: $("#note").value }))),

  rearrange: ({ dataset: { op, at, value } }) => onThisCase(() => redraw({ do: op, at, value })),
  nextTier: () =>
    onThisCase(() => {
      const tiers = $$(".segments input");
      tiers[(tiers.findIndex(({ checked }) => checked) + 1) % tiers.length].checked = true;
      return flush();
    }),

  selectAll() {
    Object.assign(selection, { seen: new Map(), listing: $("#rows li") && $("#rows").dataset.listing });
    showSelection();
  },
  selectNone() {
    Object.assign(selection, { seen: new Map(), listing: null });
    if ($("#rows")) showSelection();
  },

  unfold() {
    const folds = $$("#chat details");
    const open = folds.some((fold) => !fold.open);
    const turn = $("#turn");
    const top = turn?.getBoundingClientRect().top;
    for (const fold of folds) fold.open = open;
    if (turn) $("#chat").scrollTop += turn.getBoundingClientRect().top - top;
  },
  dialog: ({ dataset }) => document.getElementById(dataset.target).showModal(),
  close: (button) => button.closest("dialog").close(),
  source: () =>
    onThisCase(async () => {
      if (!(await settle())) return;
      $("#source .finding").hidden = true;
      $("#source").showModal();
      $("#source-text").setSelectionRange(0, 0);
      $("#source-text").scrollTop = 0;
    }),
  personal() {
    const value = getSelection().toString().trim();
    $("#value").value = value;
    $("#kind").value = likelyKind(value);
    $("#personal .finding").hidden = true;
    $("#personal").showModal();
  },
};

/** Only the first choice of the dialog. */
function likelyKind(value) {
  const shapes = { email: /@/, phone: /^\+?[\d ().-]{9,}$/, address: /^\d+ \p{L}/u, account_id: /\d/ };
  return Object.keys(shapes).find((kind) => shapes[kind].test(value)) ?? "name";
}

function submitDialog(form) {
  onThisCase(async () => {
    if (!(await settle())) return form.closest("dialog").close();
    const body = { ...Object.fromEntries(new FormData(form)), version: $("#state").dataset.version };
    enter(await ask(address(`/${form.dataset.submit}`), body));
  });
}
