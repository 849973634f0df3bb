//! Simulates the HTTP server that stands in for the oven's temperature probe.

use serde_json::{Value, json};

use crate::sim::Bench;

impl Bench {
    /// Gives the status and the body of the answer.
    pub fn serve_http(&self, method: &str, path: &str, body: &str) -> (u16, String) {
        let celsius = serde_json::from_str::<Value>(body).ok().and_then(|document| document["celsius"].as_f64());
        let answer = self.with_wires(|oven, now| match (method, path, celsius) {
            ("GET", "/probe", _) => (200, json!({ "celsius": oven.get("celsius", now) }).to_string()),
            ("PUT", "/probe", Some(celsius)) => {
                oven.set("celsius", celsius, now);
                (204, String::new())
            }
            (_, "/probe", _) => (400, "use GET, or PUT with a number for celsius".into()),
            _ => (404, "there is only /probe".into()),
        });
        answer.unwrap_or((404, String::new()))
    }
}
