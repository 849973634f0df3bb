//! Serves HTTP on the loopback interface. The page can move a robot, so each request must prove that it comes from the page.

use std::fs::File;
use std::io::Read;
use std::net::{Ipv4Addr, TcpListener};
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use serde::de::DeserializeOwned;
use serde_json::json;
use sha2::{Digest, Sha256};
use tiny_http::{Header, Method, Request, Response, ResponseBox};

use super::dispatcher::{Dispatcher, Inbox};
use super::page_files::{self, content_type};
use super::queries;
use super::refusal::Answer;
use super::results::path_in_reports;
use super::setup::Setup;
use super::shared::Shared;
use crate::base::{Interrupt, Problem};

const LARGEST_REQUEST: u64 = 1_000_000;
const TEXT: &str = "text/plain; charset=utf-8";

const POLICY: &str =
    "default-src 'self'; img-src 'self' data:; base-uri 'none'; form-action 'none'; frame-ancestors 'none'";
/// A run's folder may come from anywhere, so nothing in it may run a script. The page shows it in a frame.
const REPORT_POLICY: &str = "default-src 'none'; img-src 'self' data:; media-src 'self'; \
                             style-src 'self' 'unsafe-inline'; base-uri 'none'; form-action 'none'; frame-ancestors 'self'";

const HEADERS: [(&str, &str); 4] = [
    ("Cache-Control", "no-store"),
    // Not "no-referrer", under which some browsers also blank the Origin of the page's own requests.
    ("Referrer-Policy", "same-origin"),
    ("X-Content-Type-Options", "nosniff"),
    ("Cross-Origin-Resource-Policy", "same-origin"),
];

pub struct Server {
    http: tiny_http::Server,
    handler: Arc<HttpHandler>,
    dispatcher: std::thread::JoinHandle<()>,
}

struct HttpHandler {
    port: u16,
    /// The first part of every path.
    token: String,
    inbox: Inbox,
    shared: Arc<Shared>,
}

struct Reply {
    response: ResponseBox,
    kind: &'static str,
    policy: &'static str,
    /// The number of the frame that it holds.
    frame: u64,
}

impl Reply {
    fn new(status: u16, kind: &'static str, body: impl Into<Vec<u8>>) -> Reply {
        Reply { response: Response::from_data(body).with_status_code(status).boxed(), kind, policy: POLICY, frame: 0 }
    }

    fn of(answer: Answer) -> Reply {
        let (status, body) = answer.map_or_else(|refusal| (422, refusal.json()), |body| (200, body));
        Reply::new(status, "application/json", body.to_string())
    }

    fn not_found() -> Reply {
        Reply::new(404, TEXT, "There is no such page.")
    }
}

impl Server {
    /// For the project around a folder, or else a new one in it. Port 0 is any free one.
    pub fn start(folder: &Path, rig: Option<String>, port: u16) -> Result<Server, Problem> {
        let mut random = [0; 16];
        getrandom::fill(&mut random).map_err(|error| Problem::new(format!("cannot make a token: {error}")))?;
        let http = listen(port).map_err(|error| {
            Problem::new(format!("cannot listen on port {port}: {error}")).help("leave out --port, or give another")
        })?;
        let port = http.server_addr().to_ip().map_or(port, |address| address.port());
        let shared = Arc::new(Shared::new(Setup::new(folder, rig)?));
        let (inbox, dispatcher) = Dispatcher::start(shared.clone());
        let token = format!("{:032x}", u128::from_le_bytes(random));
        Ok(Server { http, handler: Arc::new(HttpHandler { port, token, inbox, shared }), dispatcher })
    }

    pub fn address(&self) -> String {
        format!("http://127.0.0.1:{}/{}/", self.handler.port, self.handler.token)
    }

    /// Returns when the finger is up.
    pub fn serve_until(self, quit: &Interrupt) {
        while quit.check().is_ok() && !self.dispatcher.is_finished() {
            if let Ok(Some(request)) = self.http.recv_timeout(Duration::from_millis(50)) {
                let handler = self.handler.clone();
                // Stop must get through while other requests wait for the robot.
                std::thread::Builder::new().spawn(move || handler.answer(request)).ok();
            }
        }
        self.handler.inbox.close();
        self.dispatcher.join().ok();
    }
}

fn listen(port: u16) -> Result<tiny_http::Server, Box<dyn std::error::Error + Send + Sync>> {
    let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, port))?;
    // Connections inherit this. Without it, the end of a reply waits some 40 ms for an acknowledgement.
    socket2::SockRef::from(&listener).set_tcp_nodelay(true)?;
    tiny_http::Server::from_listener(listener, None)
}

fn header<'a>(request: &'a Request, name: &'static str) -> Option<&'a str> {
    request.headers().iter().find(|header| header.field.equiv(name)).map(|header| header.value.as_str())
}

fn body_of<T: DeserializeOwned>(request: &mut Request) -> Answer<T> {
    let parsed = serde_json::from_reader(request.as_reader().take(LARGEST_REQUEST));
    parsed.map_err(|error| Problem::new(format!("the request is not understood: {error}")).into())
}

impl HttpHandler {
    fn answer(&self, mut request: Request) {
        let Reply { response, kind, policy, frame } = self.reply(&mut request);
        let (mut response, frame) = (response.with_chunked_threshold(usize::MAX), frame.to_string());
        let own = [("Content-Type", kind), ("Content-Security-Policy", policy), ("X-Frame", &frame)];
        for (name, value) in HEADERS.into_iter().chain(own) {
            Header::from_bytes(name, value).into_iter().for_each(|header| response.add_header(header));
        }
        request.respond(response).ok();
    }

    /// A file of the folder `reports`, by its path in an address.
    fn report_file(&self, encoded: &str) -> Option<Reply> {
        let name = percent_encoding::percent_decode_str(encoded).decode_utf8().ok()?;
        let path = path_in_reports(&self.shared.published().setup.project, &name).ok().filter(|path| path.is_file())?;
        let response = Response::from_file(File::open(path).ok()?).boxed();
        Some(Reply { response, kind: content_type(&name), policy: REPORT_POLICY, frame: 0 })
    }

    /// What follows the token, if the request is let in.
    fn admit(&self, request: &Request) -> Option<String> {
        // Another site can give its own name our address, but the browser then sends that name.
        let is_ours =
            |host: &&str| ["127.0.0.1", "localhost"].iter().any(|own| *host == format!("{own}:{}", self.port));
        let host = header(request, "Host").filter(is_ours)?;
        let from_page = match header(request, "Origin") {
            Some(origin) => origin.strip_prefix("http://") == Some(host),
            None => *request.method() == Method::Get,
        };
        let (token, rest) = request.url().strip_prefix('/')?.split_once('/')?;
        // Digests are compared, so that the time taken tells nothing about the token.
        (from_page && Sha256::digest(token) == Sha256::digest(&self.token)).then(|| rest.to_owned())
    }

    fn reply(&self, request: &mut Request) -> Reply {
        let Some(path) = self.admit(request) else {
            return Reply::new(403, TEXT, "Open the whole address that `tapsheet teach` printed when it started.");
        };
        match (request.method(), path.split('/').collect::<Vec<_>>().as_slice()) {
            (Method::Post, ["stop"]) => {
                self.inbox.stop();
                Reply::of(Ok(json!({})))
            }
            (Method::Post, ["order"]) => Reply::of(body_of(request).and_then(|order| self.inbox.ask(order))),
            (Method::Post, ["query"]) => {
                Reply::of(body_of(request).and_then(|query| queries::answer(&self.shared, query)))
            }
            (_, ["stop" | "order" | "query"]) => Reply::new(405, TEXT, "Changes are made by POST only."),
            (Method::Get, ["frame", view, after]) => {
                match self.shared.live.jpeg(*view == "raw", after.parse().unwrap_or(0)) {
                    Some((frame, jpeg)) => Reply { frame, ..Reply::new(200, "image/jpeg", jpeg) },
                    None => Reply::new(204, TEXT, ""),
                }
            }
            (Method::Get, ["reports", rest @ ..]) => self.report_file(&rest.join("/")).unwrap_or_else(Reply::not_found),
            (Method::Get, _) => {
                let name = if path.is_empty() { "index.html" } else { &path };
                page_files::find(name).map_or_else(Reply::not_found, |text| Reply::new(200, content_type(name), text))
            }
            _ => Reply::not_found(),
        }
    }
}
