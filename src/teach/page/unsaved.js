// Has tapsheet keep the work that is not saved yet, so that it outlasts a reload and a restart.

import { complain, query, Refusal } from "./session.js";

/** Typing is stored when it pauses for this long. */
const PAUSE_MS = 200;

/** @type {{ part: string, get: () => unknown, set: (work: any) => void, stored: string }[]} */
const parts = [];
let isRestored = false;
/** @type {ReturnType<typeof setTimeout> | undefined} */
let timer;
let sending = Promise.resolve();

/** @param {string} part @param {() => unknown} get gives null if nothing is unsaved @param {(work: any) => void} set */
export function keepUnsaved(part, get, set) {
  parts.push({ part, get, set, stored: "null" });
}

export async function restoreUnsaved() {
  const all = await query("unsaved-work");
  for (const own of parts.filter(({ part }) => all[part])) {
    own.set(all[own.part]);
    own.stored = JSON.stringify(own.get());
  }
  isRestored = true;
}

/** @param {boolean} isLeaving the page may be gone before the answer comes */
function store(isLeaving) {
  timer = undefined;
  for (const own of isRestored ? parts : []) {
    const text = JSON.stringify(own.get());
    if (text === own.stored) continue;
    own.stored = text;
    const send = () => query("keep-work", { part: own.part, work: JSON.parse(text) }, { keepalive: isLeaving });
    sending = (isLeaving ? send() : sending.then(send)).catch((error) => error instanceof Refusal && complain(error));
  }
}

/** Call this after drawing. */
export function storeUnsaved() {
  timer ??= setTimeout(() => store(false), PAUSE_MS);
}

addEventListener("pagehide", () => store(true));
