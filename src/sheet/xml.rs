//! Parses XML into elements that know their position in the text, so that one can be replaced and the rest left alone.
//!
//! Children are found only when asked for: a large sheet costs no more memory than its text. Asking by parent also
//! keeps a sheet's `row` apart from the `xdr:row` of a form control.

use std::ops::Range;

use quick_xml::events::{BytesStart, Event};
use quick_xml::{Reader, XmlVersion};

use super::error::ReadError;

#[derive(Clone)]
pub struct Element<'a> {
    text: &'a str,
    tag: BytesStart<'a>,
    pub whole: Range<usize>,
    /// Between its tags. For `<a/>`, the empty range at its end.
    pub inner: Range<usize>,
}

impl<'a> Element<'a> {
    pub fn root(text: &'a str) -> Result<Element<'a>, ReadError> {
        elements(text, 0..text.len())?.into_iter().next().ok_or_else(|| "a part is empty".into())
    }

    pub fn children(&self) -> Result<Vec<Element<'a>>, ReadError> {
        elements(self.text, self.inner.clone())
    }

    pub fn all(&self, name: &str) -> Result<Vec<Element<'a>>, ReadError> {
        Ok(self.children()?.into_iter().filter(|child| child.is(name)).collect())
    }

    /// The items of a list, as the `sheet`s of `sheets`.
    pub fn listed(&self, list: &str) -> Result<Vec<Element<'a>>, ReadError> {
        self.all(list)?.first().map_or(Ok(Vec::new()), Element::children)
    }

    pub fn is(&self, name: &str) -> bool {
        self.tag.local_name().as_ref() == name
    }

    /// With its colon, or empty.
    pub fn prefix(&self) -> String {
        self.tag.name().prefix().map_or(String::new(), |prefix| format!("{}:", prefix.into_inner()))
    }

    pub fn get(&self, name: &str) -> Option<String> {
        attribute(&self.tag, name)
    }

    pub fn number(&self, name: &str) -> Option<u32> {
        self.get(name)?.trim().parse().ok()
    }

    pub fn flag(&self, name: &str) -> bool {
        matches!(self.get(name).as_deref(), Some("1" | "true"))
    }

    pub fn source(&self) -> &'a str {
        &self.text[self.whole.clone()]
    }

    pub fn inner_source(&self) -> &'a str {
        &self.text[self.inner.clone()]
    }

    /// The element again with this content, and with some attributes set (`Some`, unescaped) or taken away.
    pub fn rewritten(&self, changes: &[(&str, Option<&str>)], content: &str) -> String {
        let name = self.tag.name().into_inner();
        let mut written = format!("<{name}");
        for kept in self.tag.attributes().flatten() {
            let key = kept.key.into_inner();
            if changes.iter().all(|(changed, _)| *changed != key) {
                written += &format!(" {key}=\"{}\"", kept.value.replace('"', "&quot;"));
            }
        }
        written.extend(changes.iter().filter_map(|(key, value)| value.map(|value| format!(" {key}=\"{value}\""))));
        if content.is_empty() { written + "/>" } else { format!("{written}>{content}</{name}>") }
    }

    /// What stands between its tags once these ranges, which must not overlap, are replaced.
    pub fn spliced(&self, splices: Vec<Splice>) -> String {
        splice(self.text, self.inner.clone(), splices)
    }

    /// The whole text that it is part of, once these ranges are replaced.
    pub fn document(&self, splices: Vec<Splice>) -> String {
        splice(self.text, 0..self.text.len(), splices)
    }
}

/// A range of the text, and what takes its place.
pub type Splice = (Range<usize>, String);

fn splice(text: &str, within: Range<usize>, mut splices: Vec<Splice>) -> String {
    splices.sort_by_key(|(range, _)| (range.start, range.end));
    let (mut written, mut from) = (String::with_capacity(within.len()), within.start);
    for (range, new) in splices {
        written.extend([&text[from..range.start], &new]);
        from = range.end;
    }
    written + &text[from..within.end]
}

/// By its name without a prefix, or with one where two namespaces share the name.
pub fn attribute(tag: &BytesStart, name: &str) -> Option<String> {
    let mut attributes = tag.attributes();
    let mut all = attributes.with_checks(false).flatten();
    let found = all.find(|found| {
        found.key.as_namespace_binding().is_none()
            && (found.key.local_name().as_ref() == name || found.key.into_inner() == name)
    })?;
    Some(found.normalized_value(XmlVersion::Implicit1_0).ok()?.into_owned())
}

fn elements(text: &str, within: Range<usize>) -> Result<Vec<Element<'_>>, ReadError> {
    // The reader would skip a byte order mark without counting it.
    let body = text[within.clone()].trim_start_matches('\u{feff}');
    let offset = within.end - body.len();
    let mut reader = Reader::from_str(body);
    let mut found = Vec::new();
    loop {
        let position = |reader: &Reader<&[u8]>| offset + reader.buffer_position() as usize;
        let start = position(&reader);
        let (tag, inner) = match reader.read_event()? {
            Event::Start(tag) => {
                let span = reader.read_to_end(tag.name())?;
                (tag, offset + span.start as usize..offset + span.end as usize)
            }
            Event::Empty(tag) => (tag, position(&reader)..position(&reader)),
            Event::Eof => return Ok(found),
            _ => continue,
        };
        found.push(Element { text, tag, whole: start..position(&reader), inner });
    }
}
