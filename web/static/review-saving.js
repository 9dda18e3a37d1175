// Gets the desk's work to the server, and keeps it in the browser until it is there.

import {
  assigned, choose, lineOf, mark, put, settled, unjudged, unmatched, verdicts,
} from "./review-lines.js";
import { account, api, byId, explain, opensWithWord } from "./temos.js";

const RETRY_MS = [300, 1000, 2000, 4000];
const RENEW_MS = 30_000;

const desk = byId("desk");
const texts = desk.dataset;
const storageKey = `temos.desk ${account} ${texts.review}`;
const shown = {
  assigned: assigned().map((line) => line.dataset.uri),
  corrected: JSON.parse(texts.corrected),
  edition: texts.edition,
};
const content = () => ({ verdicts: verdicts(), comment: byId("comment").value });
const fill = (text, values) => text.replace(/\{(\w+)\}/g, (_, name) => values[name]);
const meaning = ({ verdict, instead } = {}) => (verdict ? `${verdict} ${instead}` : "");
const byUri = (entries) => new Map(entries.map((it) => [it.uri ?? it.typed, it]));

let version = Number(texts.version);
let saved = content();
let turn = Promise.resolve();

function isSaved() {
  const [now, then] = [content(), saved].map(({ verdicts, comment }) => {
    const entries = verdicts.map((it) => `${it.uri ?? it.typed} ${meaning(it)}`);
    return JSON.stringify([entries.sort(), comment.trim()]);
  });
  return now === then;
}

export function say(message, kind = "") {
  byId("status").textContent = message;
  byId("status").className = message ? `notice ${kind}` : "";
  byId("status").classList.toggle("sentence", opensWithWord(message));
}

/** Try until the server gives an answer that trying again would not change. */
export async function patiently(work) {
  for (let attempt = 0; ; attempt++) {
    try {
      const answer = await work();
      if (attempt) say("");
      return answer;
    } catch (error) {
      if (!error.passing) throw error;
      // Said once, so that its link keeps the focus.
      if (!byId("status").textContent.startsWith(error.message)) {
        say(error.message, "warn");
        byId("status").replaceChildren(...explain(error), " ", texts.waiting);
      }
      await new Promise((resolve) => setTimeout(resolve, RETRY_MS[attempt] ?? RETRY_MS.at(-1)));
    }
  }
}

export function keep() {
  try {
    if (isSaved()) localStorage.removeItem(storageKey);
    else localStorage.setItem(storageKey, JSON.stringify({ version, ...content() }));
  } catch {} // A browser may refuse storage. Leaving the page still asks first.
}

/** Bring back what a closed or crashed page had not saved. */
export function recover() {
  try {
    const kept = JSON.parse(localStorage.getItem(storageKey));
    if (!kept) return;
    follow(content(), kept);
    if (isSaved()) return keep();
    version = kept.version;
    say(texts.recovered, "warn");
  } catch {}
}

/** Show the differences from one content to another, except where the user has typed since. */
function follow(from, to) {
  const [before, after, present] = [from, to, content()].map((it) => byUri(it.verdicts));
  for (const uri of new Set([...before.keys(), ...after.keys()])) {
    const was = meaning(before.get(uri));
    if (was === meaning(after.get(uri)) || was !== meaning(present.get(uri))) continue;
    if (after.has(uri)) put(after.get(uri), patiently);
    else mark(lineOf(uri), "");
  }
  if (byId("comment").value === from.comment) byId("comment").value = to.comment;
}

/** Whether the review may be finished. If not, the page shows what is missing. */
function isComplete() {
  const refuse = (message) => void say(message, "error");
  if (byId("term").value.trim()) {
    byId("term").focus();
    return refuse(texts.unadded);
  }
  if (unjudged().length) {
    choose(unjudged()[0]);
    return refuse(texts.unjudged);
  }
  return verdicts().length > 0 || confirm(texts.empty);
}

/** Whether it was saved. `again` repeats what the user asked for, once a clash is decided. */
async function save(finished, merge, again) {
  await settled();
  if (unmatched()) {
    choose(unmatched());
    return void say(texts.unadded, "error");
  }
  if (finished && !isComplete()) return false;
  const sent = content();
  const body = { ...sent, version, finished, merge, shown };
  say(texts.saving);
  let review;
  try {
    review = await patiently(() => api(texts.review, { method: "PUT", body }));
  } catch (error) {
    if (!error.problem?.clashes) throw error;
    return showClashes(error, again);
  }
  const isMerged = review.version > version + 1;
  version = review.version;
  saved = { verdicts: review.descriptors.filter((it) => it.verdict), comment: review.comment };
  if (saved.comment === sent.comment.trim()) saved.comment = sent.comment;
  follow(sent, saved);
  // The server's "added" is the page's "good" where a new model has assigned the descriptor.
  for (const it of saved.verdicts) {
    if (it.verdict === "added" && shown.assigned.includes(it.uri)) it.verdict = "good";
  }
  keep();
  byId("conflict").hidden = byId("company").hidden = true;
  if (review.state === "draft") byId("state").innerHTML = byId("draft-badge").innerHTML;
  if (!finished) say(isMerged ? texts.merged : texts.saved, "good");
  return true;
}

function showClashes({ message, problem }, again) {
  const name = (verdict, term) => {
    const badge = verdict && desk.querySelector(`.given[data-for=${verdict}]`);
    return [badge?.textContent ?? texts.none, term].filter(Boolean).join(" → ");
  };
  const items = problem.clashes.map(({ uri, label, verdict, instead_label }) => {
    const own = byUri(verdicts()).get(uri);
    const terms = own?.instead && lineOf(uri).querySelector(`[data-for=${own.verdict}] select`);
    const mine = name(own?.verdict, terms?.selectedOptions[0].text);
    const textContent = fill(texts.clash, { label, theirs: name(verdict, instead_label), mine });
    return Object.assign(document.createElement("li"), { textContent });
  });
  say("");
  byId("clashing").textContent = message;
  byId("clashes").replaceChildren(...items);
  byId("conflict").hidden = false;
  byId("conflict").onclick = ({ target }) => target.value && again(target.value);
  // Not on a button, where a second Enter would decide.
  byId("conflict").focus();
}

function inTurn(work) {
  turn = turn.then(() => desk.inert || work()).catch((error) => say(error.message, "error"));
}

/** Save, also what is typed meanwhile, and open the address that `destination` resolves to. */
function leave(finished, destination, merge = "safe") {
  const again = (side) => leave(finished, destination, side);
  inTurn(async () => {
    if ((finished || !isSaved()) && !(await save(finished, merge, again))) return;
    const address = await patiently(destination);
    if (!isSaved()) return again("safe");
    desk.inert = true;
    if (address) location.assign(address);
    else location.reload();
  });
}

async function nextDesk() {
  const { document } = await api(texts.next, { method: "POST" });
  return document ? texts.nextDesk.replace("/documents/0/", `/documents/${document}/`) : texts.queue;
}

export const finish = () => leave(true, nextDesk);
export const skip = () => leave(false, nextDesk);
export const restore = (url) => leave(false, () => api(url, { method: "POST" }).then(() => null));

let draftWaits = false;
export function saveDraft(merge = "safe") {
  if (draftWaits) return;
  draftWaits = true;
  inTurn(() => {
    draftWaits = false;
    return version && isSaved() ? say(texts.saved, "good") : save(false, merge, saveDraft);
  });
}

/** Keep the document on this desk, and tell of anyone else at work on it. */
async function renew() {
  const news = desk.inert ? null : await api(texts.hold, { method: "PUT" }).catch(() => null);
  if (!news) return;
  const isChanged = news.version > version && news.author !== account;
  const name = isChanged ? news.author : news.holder;
  byId("company").textContent = fill(isChanged ? texts.changed : texts.company, { name });
  byId("company").hidden = !name;
}

// After a reload, the earlier page may put the document back later than this one took it.
if (performance.getEntriesByType("navigation")[0]?.type === "reload") setTimeout(renew, 1000);
setInterval(renew, RENEW_MS);
addEventListener("online", renew);
addEventListener("pagehide", () => {
  if (!desk.inert && isSaved()) api(texts.hold, { method: "DELETE", keepalive: true }).catch(() => {});
});
addEventListener("beforeunload", (event) => isSaved() || event.preventDefault());
