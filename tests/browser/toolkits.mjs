// Draws a screen of each toolkit in Chromium, and writes it to tests/toolkits with the truth that the page knows.

import { execFileSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import path from "node:path";
import { fileURLToPath } from "node:url";

import { launchBrowser } from "./tester.mjs";
import { TOOLKITS } from "./toolkit-markup.mjs";

const ROOT = fileURLToPath(new URL("../..", import.meta.url));
const PACKAGES = path.join(ROOT, "target/toolkits");
const LABELS = (
  "Night mode,Child lock,Key tones,Auto rinse,Eco wash,Fan boost,Daily report,Heat recovery,Quick start,Low battery," +
  "Door alarm,Save profile,Remote access,Water level,Purge valve,Service due,Send log,Keep history,Dim display,Filter check"
).split(",");
const VALUES = [
  "21.5",
  "-4.25",
  "08:30",
  "192.168.0.17",
  "Room 12",
  "anna@mail.test",
  "1,250 rpm",
  "37 °C",
  "B-7",
  "0.05",
];

/** @typedef {{ type: import("./toolkit-markup.mjs").Kind, label: string, value: string, enabled: boolean }} Control */

/** @param {import("./toolkit-markup.mjs").Toolkit} toolkit @param {number} turn chooses the labels and values */
function controlsOf(toolkit, turn) {
  const states = ["Y", "N", "Y disabled", "N disabled"];
  const values = [0, 1].map((field) => VALUES[(2 * turn + field) % VALUES.length]);
  const wanted = {
    checkbox: toolkit.lacksMixed ? states : [...states, "mixed"],
    radio: states,
    switch: states,
    button: ["", " disabled"],
    edit: [...values, ""],
  };
  const all = Object.entries(wanted).flatMap(([type, list]) => list.map((state) => ({ type, state })));
  return all
    .filter(({ type }) => type in toolkit)
    .map(({ type, state }, index) => ({
      type: /** @type {Control["type"]} */ (type),
      label: LABELS[(7 * index + 3 * turn) % LABELS.length],
      value: state.replace(" disabled", ""),
      enabled: !state.endsWith(" disabled"),
    }));
}

/** @param {import("./toolkit-markup.mjs").Toolkit} toolkit @param {Control[]} controls */
function pageOf(toolkit, controls) {
  const cells = controls.map(({ type, label, value, enabled }) => {
    const state = type === "edit" ? `value='${value}'` : value === "Y" ? "checked" : "";
    const markup = toolkit[type]?.replace("@", `${state} ${enabled ? "" : "disabled"}`).replaceAll("#", label);
    return `<section style='width: 200px; height: 44px; margin: 0 24px; float: left; padding: 0'>${markup}</section>`;
  });
  return `<!doctype html><html ${toolkit.root ?? ""}><body ${toolkit.body ?? ""}><div style='height: 20px'></div>${cells.join("")}`;
}

/** Runs in the page. Gives each control's box, with its label, and the label's text as it is drawn. @param {Control[]} controls */
function measure(controls) {
  return [...document.querySelectorAll("section")].map((section, index) => {
    const control = controls[index];
    const input = section.querySelector("input");
    if (input) input.indeterminate = control.value === "mixed";
    const { x, y, width, height } = (control.type === "edit" && input ? input : section).getBoundingClientRect();
    const box = control.type === "edit" ? [x + 2, y + 2, width - 4, height - 4] : [x - 6, y - 6, width + 12, height];
    return { ...control, label: section.innerText.trim(), box: box.map(Math.round) };
  });
}

const sources = new Set(Object.values(TOOLKITS).flatMap(({ source }) => source ?? []));
execFileSync("npm", ["install", "--ignore-scripts", "--legacy-peer-deps", "--prefix", PACKAGES, ...sources]);
const browser = await launchBrowser();
for (const [turn, [name, toolkit]] of Object.entries(TOOLKITS).entries()) {
  const page = await browser.newPage({ viewport: { width: 520, height: 440 }, offline: true });
  const controls = controlsOf(toolkit, turn);
  await page.setContent(pageOf(toolkit, controls));
  if (toolkit.sheet) {
    const sheet = readFileSync(path.join(PACKAGES, "node_modules", toolkit.sheet), "utf8");
    await page.addStyleTag({ content: sheet.replace(/@import url\(.*?\);/g, "") });
  }
  const truth = await page.evaluate(measure, controls);
  const file = path.join(ROOT, "tests/toolkits", name);
  await page.screenshot({ path: `${file}.png`, animations: "disabled" });
  writeFileSync(`${file}.jsonl`, truth.map((control) => `${JSON.stringify(control)}\n`).join(""));
}
await browser.close();
