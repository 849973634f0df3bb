// Says which settings the editor offers for each type of object, and how each type is placed.

import { checkbox } from "./dom.js";
import * as fields from "./fields.js";
import { session } from "./session.js";

const { box, flag, numbers, oneOf, point, text } = fields;
const secret = flag("secret", "Secret: keep its value out of workbooks and reports");

/** A field that hides its text is most likely a password. @type {fields.Field} */
const masked = ({ entry }) =>
  checkbox("It shows dots for characters", entry.masked, (on) => {
    fields.put(entry, "masked", on);
    if (on) entry.secret = true;
  });

const instrument = oneOf("instrument", "Instrument of the rig file", () => [
  ["", session.state.instruments.length ? "Choose one" : "The rig file has none"],
  ...session.state.instruments,
]);
const pattern = text("pattern", "A pattern that picks the value out of a line, if needed");
const quantity = [
  instrument,
  fields.group(
    "Over HTTP",
    text("path", "Path, such as /state"),
    text("field", "Field of the JSON"),
    oneOf("method", "It is set with", () => [["", "PUT"], "POST", "PATCH"]),
  ),
  fields.group(
    "Over Modbus, counted from 0",
    numbers({ register: "Register", input_register: "Input register" }),
    numbers({ coil: "Coil", discrete_input: "Discrete input" }),
    oneOf("format", "Format", () => [["", "u16"], "i16", "u32", "i32", "f32"]),
  ),
  fields.group(
    "By commands",
    text("query", "The command that asks for it"),
    text("set", "The command that sets it, with {} for the value"),
    pattern,
  ),
  fields.group("Scale and limits", numbers({ scale: "Scale", min: "Least", max: "Most" }), text("unit", "Unit")),
];
const sound = [instrument, fields.range("band_hz", ["Lowest pitch in Hz", "Highest pitch in Hz"])];
const longSound = [...sound, numbers({ pause_s: "Seconds of silence that end it" })];

/** The types that are not on the screen. @type {Record<string, fields.Field[]>} */
const OFF_SCREEN = {
  hardkey: [
    oneOf("key", "Key of the rig", () => [["", "The key of this name"], ...(session.state.rig?.keys ?? [])]),
    oneOf("instrument", "Or a relay that presses it", () => [["", "None"], ...session.state.instruments]),
    numbers({ hold_ms: "How long it is held, in ms" }),
  ],
  send: [instrument, secret],
  reply: [instrument, pattern],
  value: quantity,
  reading: quantity,
  knob: quantity,
  relay: [instrument],
  sound: longSound,
  beeps: longSound,
  pitch: sound,
  delay: sound,
  output: [pattern],
};

/** @type {Record<string, fields.Field[]>} */
export const SETTINGS = {
  ...OFF_SCREEN,
  label: [flag("transient", "It comes and goes, like a toast"), secret, fields.glyphs],
  table: [text("row", "A text in the row"), text("column", "The column's title"), flag("scrolls", "It scrolls")],
  edit: [
    flag("direct", "Type over the connection, with no keyboard on the screen"),
    oneOf("keyboard", "Keyboard", () => [
      ["", "Find the keys by their labels"],
      ...(session.state.map?.keyboards ?? []).map(({ name }) => name),
    ]),
    point("done", "The key that ends typing"),
    text("placeholder", "The grey prompt that it shows when empty"),
    masked,
    secret,
  ],
  icon: [fields.iconLooks, flag("counts", "A cell holds how many of them show")],
  picture: [fields.ignored],
  progress: [point("from", "Where the bar begins"), point("to", "Where a full bar ends")],
  checkbox: [fields.looks],
  switch: [fields.looks],
  radio: [fields.options, fields.looks],
  list: [
    flag("selects", "It highlights the chosen item"),
    point("up", "A button that scrolls up"),
    point("down", "A button that scrolls down"),
  ],
  dropdown: [box("opens", "Where its items appear")],
  slider: [
    numbers({ min: "Least", max: "Most", step: "Step" }),
    box("value", "Its number"),
    point("from", "The knob at the minimum"),
    point("to", "The knob at the maximum"),
  ],
  stepper: [
    point("minus", "The minus button"),
    point("plus", "The plus button"),
    numbers({ min: "Least", max: "Most", step: "Step" }),
  ],
  keypad: [fields.keypad, secret],
  gesture: [
    oneOf("gesture", "Gesture", () => [["", "As the cell says"], "tap", "double-tap", "long-press", "swipe", "drag"]),
    point("from", "Where it begins"),
    point("to", "Where it ends"),
  ],
  fps: [
    oneOf("measure", "Measures", () => [
      ["", "Frames a second"],
      ["stall", "The longest pause"],
    ]),
  ],
};

/** @param {string} type */
export const isOffScreen = (type) => Object.hasOwn(OFF_SCREEN, type);

/** Whether a type is found by a box or by its parts alone. @param {string} type */
export const isBoxed = (type) => ["table", "list", "tabs", "slider", "keypad", "picture", "progress"].includes(type);
