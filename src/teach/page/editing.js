// Holds the editor that is open in the Map pane. Each map has its own, so that a change of device loses nothing.

import { ask, session } from "./session.js";
import { cancelPick } from "./stage.js";

export const editing = {
  /** @type {Record<string, any>} */
  byMap: Object.create(null),
  /** How many have been opened. */
  count: 0,
};

/** @param {object} editor */
export function openEditor(editor) {
  editing.byMap[session.state.map?.name ?? ""] = editor;
  editing.count += 1;
}

export function closeEditor() {
  cancelPick();
  delete editing.byMap[session.state.map?.name ?? ""];
  // Pictures that are left over do no harm, and go with the next editor.
  if (!Object.keys(editing.byMap).length) ask("discard-pictures").catch(() => {});
}
