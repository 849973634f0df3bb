//! Describes an on-screen keyboard, and finds the touches that type a text on it.

use std::collections::BTreeMap;

use pathfinding::directed::bfs::bfs;
use serde::Deserialize;
use unicode_normalization::UnicodeNormalization;

use super::transform::{MapTransform, Placed};
use crate::base::{Point, Problem};

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Keyboard {
    pub backspace: Point,
    /// The layer that shows when the keyboard appears. It is needed if there are several layers.
    #[serde(default)]
    start: String,
    #[serde(rename = "layer")]
    layers: BTreeMap<String, Layer>,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Layer {
    rows: Vec<KeyRow>,
    keys: BTreeMap<char, Point>,
    /// Keys that bring up another layer.
    to: BTreeMap<String, Point>,
    /// The first layer comes back after one character, as it does after Shift.
    once: bool,
    long: BTreeMap<char, LongKey>,
}

/// Evenly spaced keys, from the middle of the first to the middle of the last.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
struct KeyRow {
    keys: String,
    from: Point,
    to: Point,
}

/// A character that comes from holding a key, and perhaps from picking among those that it then offers.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
struct LongKey {
    hold: char,
    pick: Option<Point>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Keystroke {
    Tap(Point),
    Hold(Point),
}

impl Layer {
    fn keystrokes(&self, character: char) -> Option<Vec<Keystroke>> {
        if let Some(&key) = self.keys.get(&character) {
            return Some(vec![Keystroke::Tap(key)]);
        }
        let long = self.long.get(&character)?;
        let hold = Keystroke::Hold(*self.keys.get(&long.hold)?);
        Some(std::iter::once(hold).chain(long.pick.map(Keystroke::Tap)).collect())
    }
}

impl Keyboard {
    /// The touches for each character of a text. They start on the first layer, and the last ones return to it.
    pub fn keystrokes(&self, text: &str) -> Result<Vec<Vec<Keystroke>>, Problem> {
        let mut characters = Vec::new();
        let mut showing = self.start.as_str();
        for character in text.nfc() {
            let mut strokes = Vec::new();
            let has_it = |name: &str| self.layers[name].keystrokes(character).is_some();
            showing = self.switch(showing, has_it, &mut strokes).ok_or_else(|| {
                Problem::new(format!("the keyboard has no key for {character:?}"))
                    .help("add the character to a layer of the map's keyboard, or leave it out of the cell")
            })?;
            strokes.extend(self.layers[showing].keystrokes(character).into_iter().flatten());
            if self.layers[showing].once {
                showing = &self.start;
            }
            characters.push(strokes);
        }
        if let Some(last) = characters.last_mut() {
            self.switch(showing, |name| name == self.start, last);
        }
        Ok(characters)
    }

    /// The places of the keys on the first layer.
    pub fn first_keys(&self) -> impl Iterator<Item = Point> {
        self.layers[&self.start].keys.values().copied()
    }

    /// What the key at a place is called on each layer, for a person.
    pub fn labels_at(&self, at: Point) -> Vec<String> {
        let mut labels = Vec::from_iter((at == self.backspace).then(|| "backspace".to_owned()));
        for layer in self.layers.values() {
            let characters =
                layer.keys.iter().filter(|(_, key)| **key == at).map(|(character, _)| format!("\"{character}\""));
            let switches = layer.to.iter().filter(|(_, key)| **key == at).map(|(name, _)| format!("for {name}"));
            labels.extend(characters.chain(switches));
        }
        labels.sort();
        labels.dedup();
        labels
    }

    /// Adds the fewest taps that lead to a wanted layer, and gives the name of that layer.
    fn switch<'a>(
        &'a self,
        from: &'a str,
        wanted: impl Fn(&str) -> bool,
        strokes: &mut Vec<Keystroke>,
    ) -> Option<&'a str> {
        let way = bfs(&from, |&name| self.layers[name].to.keys().map(String::as_str), |name| wanted(name))?;
        strokes.extend(way.windows(2).map(|pair| Keystroke::Tap(self.layers[pair[0]].to[pair[1]])));
        way.last().copied()
    }
}

impl Placed for Keyboard {
    fn place(&mut self, transform: &MapTransform) -> Result<(), Problem> {
        if let (true, [only]) = (self.start.is_empty(), &self.layers.keys().collect::<Vec<_>>()[..]) {
            self.start = only.to_string();
        }
        let mut named = std::iter::once(&self.start).chain(self.layers.values().flat_map(|layer| layer.to.keys()));
        if let Some(name) = named.find(|name| !self.layers.contains_key(*name)) {
            return Err(Problem::new(format!("the keyboard has no layer \"{name}\""))
                .help("`start` names the layer that shows first, and `to` the layers that a key brings up"));
        }
        let leads_back =
            |name: &str| self.switch(name, |to| to == self.start || self.layers[to].once, &mut Vec::new()).is_some();
        if let Some(name) = self.layers.keys().find(|name| !leads_back(name)) {
            return Err(Problem::new(format!("no key leads from the layer \"{name}\" back to \"{}\"", self.start))
                .help("add that key to its `to`, or say `once = true` if the first layer comes back by itself"));
        }
        self.backspace.place(transform)?;
        for layer in self.layers.values_mut() {
            for row in std::mem::take(&mut layer.rows) {
                let gaps = row.keys.nfc().count().saturating_sub(1).max(1) as f32;
                layer.keys.extend(
                    row.keys.nfc().zip(0u16..).map(|(key, i)| (key, row.from.toward(row.to, f32::from(i) / gaps))),
                );
            }
            if let Some(long) = layer.long.values().find(|long| !layer.keys.contains_key(&long.hold)) {
                return Err(Problem::new(format!(
                    "the key {:?} is named in `long`, but is not on that layer",
                    long.hold
                )));
            }
            let picks = layer.long.values_mut().filter_map(|long| long.pick.as_mut());
            layer
                .keys
                .values_mut()
                .chain(layer.to.values_mut())
                .chain(picks)
                .try_for_each(|point| point.place(transform))?;
        }
        Ok(())
    }
}
