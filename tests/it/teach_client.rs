//! Speaks to `tapsheet teach` as its page does.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::process::{Child, Command, Stdio};

use serde_json::Value;

use crate::support::Project;

pub struct Page {
    pub server: Child,
    pub host: String,
    pub token: String,
}

impl Page {
    pub fn of(project: &Project) -> Page {
        Page::served_by(project.command("teach"))
    }

    pub fn served_by(mut command: Command) -> Page {
        let mut server = command.stdout(Stdio::piped()).spawn().unwrap();
        let mut line = String::new();
        BufReader::new(server.stdout.take().unwrap()).read_line(&mut line).unwrap();
        let [host, token] = [2, 3].map(|part| line.split('/').nth(part).unwrap().to_owned());
        Page { server, host, token }
    }

    /// The status and the body.
    pub fn request(&self, line: &str, headers: &str, body: &str) -> (u16, String) {
        let (mut stream, mut reply) = (TcpStream::connect(&self.host).unwrap(), Vec::new());
        write!(
            stream,
            "{line} HTTP/1.1\r\n{headers}\r\nConnection: close\r\nContent-Length: {}\r\n\r\n{body}",
            body.len()
        )
        .unwrap();
        stream.read_to_end(&mut reply).unwrap();
        let reply = String::from_utf8_lossy(&reply);
        (reply[9..12].parse().unwrap(), reply.split_once("\r\n\r\n").unwrap().1.into())
    }

    pub fn post(&self, path: &str, body: &Value) -> (u16, String) {
        let Page { host, token, .. } = self;
        self.request(
            &format!("POST /{token}/{path}"),
            &format!("Host: {host}\r\nOrigin: http://{host}"),
            &body.to_string(),
        )
    }

    #[track_caller]
    pub fn order(&self, order: Value) -> Value {
        let (status, body) = self.post("order", &order);
        assert_eq!(status, 200, "{body}");
        serde_json::from_str(&body).unwrap()
    }

    #[track_caller]
    pub fn refuses(&self, order: Value, why: &str) {
        let (status, body) = self.post("order", &order);
        assert!(status == 422 && body.contains(why), "{status} {body}");
    }
}

impl Drop for Page {
    fn drop(&mut self) {
        self.server.kill().and_then(|()| self.server.wait()).unwrap();
    }
}
