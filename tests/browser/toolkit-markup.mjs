// Lists UI toolkits from npm, with the markup that each one's documentation gives for its controls.
//
// In a template, `@` stands for the attributes that set the state, and `#` for the label.

/** @typedef {"checkbox" | "radio" | "switch" | "button" | "edit"} Kind */
/** @typedef {{ source?: string, sheet?: string, root?: string, body?: string, lacksMixed?: true } & Partial<Record<Kind, string>>} Toolkit */

const PLAIN = {
  checkbox: "<label><input type=checkbox @> #</label>",
  radio: "<label><input type=radio @> #</label>",
  button: "<button @>#</button>",
  edit: "<input type=text @>",
};

/** @param {string} root @returns {Toolkit} */
const daisy = (root) => ({
  source: "daisyui@4.12.24",
  sheet: "daisyui/dist/full.css",
  root: `${root} style='font: 15px Roboto'`,
  checkbox:
    "<label class=label><span class=label-text>#</span><input type=checkbox class=checkbox style='appearance: none' @></label>",
  radio: "<label class=label><span class=label-text>#</span><input type=radio class=radio @></label>",
  switch: "<label class=label><span class=label-text>#</span><input type=checkbox class=toggle @></label>",
  button: "<button class='btn btn-sm btn-primary' @>#</button>",
  edit: "<input class='input input-sm input-bordered' style='border-style: solid' @>",
});

/** @param {string} style @param {string} type */
const semantic = (style, type) => `<div class='ui ${style} checkbox'><input type=${type} @><label>#</label></div>`;
/** @param {string} style @param {string} type */
const spectre = (style, type) => `<label class=form-${style}><input type=${type} @><i class=form-icon></i>#</label>`;
/** @param {string} type */
const seven = (type) => `<input type=${type} id='#' @><label for='#'>#</label>`;
/** @param {string} style @param {string} type */
const onsen = (style, type) =>
  `<label class=${style}><input type=${type} class=${style}__input @><div class=${style}__checkmark></div> #</label>`;

/** @type {Record<string, Toolkit>} */
export const TOOLKITS = {
  chromium: { ...PLAIN, root: "style='font: 14px Liberation Sans'" },
  "chromium-dark": { ...PLAIN, root: "style='color-scheme: dark; font: 16px DejaVu Sans'" },
  spectre: {
    source: "spectre.css@0.5.9",
    sheet: "spectre.css/dist/spectre.css",
    checkbox: spectre("checkbox", "checkbox"),
    radio: spectre("radio", "radio"),
    switch: spectre("switch", "checkbox"),
    button: "<button class=btn @>#</button>",
    edit: "<input class=form-input @>",
  },
  uikit: {
    source: "uikit@3.25.29",
    sheet: "uikit/dist/css/uikit.css",
    checkbox: "<label><input type=checkbox class=uk-checkbox @> #</label>",
    radio: "<label><input type=radio class=uk-radio @> #</label>",
    button: "<button class='uk-button uk-button-primary uk-button-small' @>#</button>",
    edit: "<input class='uk-input uk-form-small' @>",
  },
  materialize: {
    source: "materialize-css@1.0.0",
    lacksMixed: true,
    sheet: "materialize-css/dist/css/materialize.css",
    checkbox: "<label><input type=checkbox class=filled-in @><span>#</span></label>",
    radio: "<label><input type=radio class=with-gap @><span>#</span></label>",
    switch: "<div class=switch><label>#<input type=checkbox @><span class=lever></span></label></div>",
    button: "<button class=btn @>#</button>",
    edit: "<input type=text style='height: 2rem; margin: 0; padding-left: 8px' @>",
  },
  semantic: {
    source: "semantic-ui-css@2.5.0",
    sheet: "semantic-ui-css/semantic.css",
    checkbox: semantic("", "checkbox"),
    radio: semantic("radio", "radio"),
    switch: semantic("toggle", "checkbox"),
    button: "<button class='ui button' @>#</button>",
    edit: "<div class='ui input'><input type=text @></div>",
  },
  seven: {
    ...PLAIN,
    source: "7.css@0.21.1",
    lacksMixed: true,
    sheet: "7.css/dist/7.css",
    body: "style='background: #f0f0f0'",
    checkbox: seven("checkbox"),
    radio: seven("radio"),
  },
  daisy: daisy("data-theme=light"),
  "daisy-dark": daisy("data-theme=dark"),
  onsen: {
    source: "onsenui@2.12.9",
    lacksMixed: true,
    sheet: "onsenui/css/onsen-css-components.css",
    root: "style='font: 17px Liberation Sans'",
    checkbox: onsen("checkbox", "checkbox"),
    switch:
      "# <label class=switch><input type=checkbox class=switch__input @><div class=switch__toggle><div class=switch__handle></div></div></label>",
    button: "<button class=button @>#</button>",
    edit: "<input class='text-input text-input--underbar' style='padding-left: 8px' @>",
  },
  carbon: {
    source: "carbon-components@10.59.2",
    sheet: "carbon-components/css/carbon-components.css",
    checkbox: "<input type=checkbox class=bx--checkbox id='#' @><label class=bx--checkbox-label for='#'>#</label>",
    radio:
      "<div class=bx--radio-button-wrapper style='width: fit-content'><input type=radio class=bx--radio-button id='#' @><label class=bx--radio-button__label for='#'><span class=bx--radio-button__appearance></span>#</label></div>",
    button: "<button class='bx--btn bx--btn--sm bx--btn--primary' @>#</button>",
    edit: "<input class='bx--text-input bx--text-input--sm' @>",
  },
};
