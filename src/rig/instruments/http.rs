//! Reads and sets the values of an HTTP server, which are fields of JSON documents.

use std::sync::Arc;
use std::time::Duration;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};
use ureq::tls::TlsConfig;
use ureq::{Agent, Timeout};

use super::failure::{Failure, excerpt};
use crate::base::SECRET;
use crate::gui_map::{Channel, LinePattern, Method};
use crate::rig::config::instruments::{Datum, HttpEntry};
use crate::rig::port::open_tcp;
use crate::sim::Bench;

const LARGEST_ANSWER: u64 = 1 << 20;
/// A longer text is a whole page, not a value.
const LONGEST_TEXT: usize = 4096;
/// All but the characters that mean nothing in an address.
const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_');

pub struct Http {
    entry: HttpEntry,
    answer: Duration,
    agent: Agent,
    bench: Option<Bench>,
}

impl Http {
    pub fn new(entry: &HttpEntry, answer: Duration, bench: Option<Bench>) -> Http {
        let tls =
            TlsConfig::builder().unversioned_rustls_crypto_provider(Arc::new(rustls_graviola::default_provider()));
        // An instrument is on the bench's own network, and a connection that was kept would not survive its restart.
        let config =
            Agent::config_builder().proxy(None).max_redirects(0).max_idle_connections(0).tls_config(tls.build());
        let limit = Some(answer);
        let config = config.timeout_connect(limit).timeout_recv_response(limit).timeout_recv_body(limit);
        let agent = config.timeout_global(Some(answer * 4)).http_status_as_error(false).build().new_agent();
        Http { entry: entry.clone(), answer, agent, bench }
    }

    /// Finds out whether the server listens. It is sent no request, since any may do something.
    pub fn open(&self) -> Result<(), Failure> {
        self.authorization()?;
        let unreached = |error| Failure::Lost(format!("cannot be reached: {}: {error}", self.entry.url));
        if self.bench.is_some() { Ok(()) } else { open_tcp(&self.entry.address).map(drop).map_err(unreached) }
    }

    fn secret(&self) -> Option<String> {
        std::env::var(self.entry.secret_env.as_ref()?).ok().filter(|secret| !secret.is_empty())
    }

    fn authorization(&self) -> Result<Option<String>, Failure> {
        let Some(variable) = &self.entry.secret_env else { return Ok(None) };
        let secret =
            self.secret().ok_or_else(|| Failure::Lost(format!("needs the environment variable {variable}")))?;
        Ok(Some(match &self.entry.user {
            Some(user) => format!("Basic {}", BASE64_STANDARD.encode(format!("{user}:{secret}"))),
            None => format!("Bearer {}", secret.trim()),
        }))
    }

    fn exchange(&self, method: &str, path: &str, body: &str) -> Result<(u16, String), Failure> {
        if let Some(bench) = &self.bench {
            return Ok(bench.serve_http(method, path, body));
        }
        let mut request = ureq::http::Request::builder().method(method).uri(format!("{}{path}", self.entry.url));
        if let Some(authorization) = self.authorization()? {
            request = request.header("Authorization", authorization);
        }
        let exchange = || {
            let mut response = match (method, body) {
                ("GET", _) => self.agent.run(request.body(())?)?,
                (_, "") => self.agent.run(request.body(body)?)?,
                _ => self.agent.run(request.header("Content-Type", "application/json").body(body)?)?,
            };
            let text = response.body_mut().with_config().limit(LARGEST_ANSWER).lossy_utf8(true).read_to_string()?;
            Ok((response.status().as_u16(), text))
        };
        exchange().map_err(|error| match error {
            ureq::Error::Timeout(Timeout::RecvResponse | Timeout::RecvBody) => Failure::no_answer(self.answer),
            ureq::Error::BodyExceedsLimit(_) => Failure::Refused("gave an answer of more than 1 MB".into()),
            error => Failure::Lost(format!("cannot be reached: {}: {error}", self.entry.url)),
        })
    }

    fn request(&self, method: &str, path: &str, body: &str) -> Result<String, Failure> {
        let (status, text) = self.exchange(method, path, body)?;
        // A query may hold a key.
        let answered = format!("answered {method} {} with status {status}", path.split('?').next().unwrap_or_default());
        match status {
            200..300 => Ok(text),
            401 | 403 => Err(Failure::Lost(format!("{answered}, so it wants another password or token"))),
            _ => Err(Failure::Refused(format!("{answered}: {}", self.quoted(&text)))),
        }
    }

    pub fn read(&self, channel: &Channel) -> Result<Datum, Failure> {
        let text = self.request("GET", channel.path.as_deref().unwrap_or_default(), "")?;
        datum_of(&text, channel)
            .map_err(|lacking| Failure::Refused(format!("gave no {lacking}, but: {}", self.quoted(&text))))
    }

    /// A server may repeat the request in its answer.
    fn quoted(&self, text: &str) -> String {
        let sent = self.authorization().ok().flatten().unwrap_or_default();
        let secrets = sent.split(' ').skip(1).map(String::from).chain(self.secret());
        excerpt(&secrets.fold(text.into(), |text: String, secret| text.replace(&secret, SECRET)))
    }

    pub fn write(&self, channel: &Channel, datum: &Datum) -> Result<(), Failure> {
        let method = |usual| format!("{:?}", channel.method.unwrap_or(usual)).to_uppercase();
        let written = match &channel.set {
            Some(set) => {
                let text = utf8_percent_encode(&datum.to_string(), ESCAPED).to_string();
                self.request(&method(Method::Get), &set.replace(Channel::SLOT, &text), "")
            }
            None => {
                let body = document_of(datum, channel.field.as_deref()).to_string();
                self.request(&method(Method::Put), channel.path.as_deref().unwrap_or_default(), &body)
            }
        };
        written.map(drop)
    }
}

/// The value in an answer, or what the answer lacks.
pub fn datum_of(answer: &str, channel: &Channel) -> Result<Datum, String> {
    let datum = match &channel.field {
        None => Datum::Text(answer.trim().into()),
        Some(field) => {
            let document: Value = serde_json::from_str(answer).map_err(|_| "JSON")?;
            datum_in(&document, field).ok_or_else(|| format!("value for the field \"{field}\""))?
        }
    };
    let Datum::Text(text) = datum else { return Ok(datum) };
    let picked = LinePattern::pick_if_any(channel.pattern.as_ref(), &text).ok_or("text that its pattern matches")?;
    match (&channel.pattern, &channel.field) {
        _ if picked.len() > LONGEST_TEXT => Err(format!("text of at most {LONGEST_TEXT} bytes")),
        (None, Some(_)) => Ok(Datum::Text(text)),
        _ => Ok(Datum::from_answer(picked, channel)),
    }
}

fn datum_in(document: &Value, field: &str) -> Option<Datum> {
    fn step<'a>(value: &'a Value, name: &str) -> Option<&'a Value> {
        value.get(name).or_else(|| value.get(name.parse::<usize>().ok()?))
    }
    // A name may itself hold a dot.
    let value = step(document, field).or_else(|| field.split('.').try_fold(document, step));
    match value? {
        Value::Bool(flag) => Some(Datum::Flag(*flag)),
        Value::Number(number) => number.as_f64().map(Datum::Number),
        Value::String(text) => Some(Datum::Text(text.clone())),
        Value::Null | Value::Array(_) | Value::Object(_) => None,
    }
}

fn document_of(datum: &Datum, field: Option<&str>) -> Value {
    let value = match *datum {
        // Many servers refuse 5.0 for a whole number.
        Datum::Number(number) if number == number as i64 as f64 => json!(number as i64),
        Datum::Number(number) => json!(number),
        Datum::Flag(flag) => json!(flag),
        Datum::Text(ref text) => json!(text),
    };
    field.into_iter().flat_map(|field| field.rsplit('.')).fold(value, |inner, name| json!({ name: inner }))
}
