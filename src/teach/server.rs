//! Serves HTTP on the loopback interface. The page can move a robot, so each request must prove that it comes from the page.

use std::io::Read;
use std::net::{Ipv4Addr, TcpListener};
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use serde_json::json;
use sha2::{Digest, Sha256};
use tiny_http::{Header, Method, Request, Response};

use super::dispatcher::{Dispatcher, Inbox};
use super::live_view::LiveView;
use super::{Answer, shown};
use crate::base::{Interrupt, Problem, ProblemKind, RigFault};

const LARGEST_REQUEST: u64 = 1_000_000;
const SCRIPT: &str = "text/javascript; charset=utf-8";
const TEXT: &str = "text/plain; charset=utf-8";

const FILES: &[(&str, &str, &str)] = &[
    ("", "text/html; charset=utf-8", include_str!("page/index.html")),
    ("teach.css", "text/css; charset=utf-8", include_str!("page/teach.css")),
    ("icon.svg", "image/svg+xml", include_str!("page/icon.svg")),
    ("app.js", SCRIPT, include_str!("page/app.js")),
    ("dom.js", SCRIPT, include_str!("page/dom.js")),
    ("session.js", SCRIPT, include_str!("page/session.js")),
    ("stage.js", SCRIPT, include_str!("page/stage.js")),
    ("screens.js", SCRIPT, include_str!("page/screens.js")),
    ("rig-pane.js", SCRIPT, include_str!("page/rig-pane.js")),
    ("rig-draft.js", SCRIPT, include_str!("page/rig-draft.js")),
    ("jog.js", SCRIPT, include_str!("page/jog.js")),
    ("map-pane.js", SCRIPT, include_str!("page/map-pane.js")),
    ("object-editor.js", SCRIPT, include_str!("page/object-editor.js")),
    ("keyboard-editor.js", SCRIPT, include_str!("page/keyboard-editor.js")),
    ("fields.js", SCRIPT, include_str!("page/fields.js")),
    ("record-pane.js", SCRIPT, include_str!("page/record-pane.js")),
    ("recorder.js", SCRIPT, include_str!("page/recorder.js")),
];

const HEADERS: [(&str, &str); 5] = [
    ("Content-Security-Policy", "default-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"),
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
    live: Arc<LiveView>,
}

struct Reply {
    status: u16,
    kind: &'static str,
    body: Vec<u8>,
    /// The number of the frame that it holds.
    frame: u64,
}

impl Reply {
    fn new(status: u16, kind: &'static str, body: impl Into<Vec<u8>>) -> Reply {
        Reply { status, kind, body: body.into(), frame: 0 }
    }

    fn of(answer: Answer) -> Reply {
        let (status, body) = match answer {
            Ok(body) => (200, body),
            Err(refusal) => {
                let problems: Vec<_> = refusal.problems.0.iter().map(shown).collect();
                let is_stopped = refusal.problems.0.iter().any(|it| it.kind == ProblemKind::Rig(RigFault::SafetyStop));
                (422, json!({ "problems": problems, "rigFault": refusal.rig_fault, "safetyStop": is_stopped }))
            }
        };
        Reply::new(status, "application/json", body.to_string())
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
        let live = Arc::new(LiveView::default());
        let (inbox, dispatcher) = Dispatcher::start(folder, rig, live.clone())?;
        let token = format!("{:032x}", u128::from_le_bytes(random));
        Ok(Server { http, handler: Arc::new(HttpHandler { port, token, inbox, live }), dispatcher })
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

impl HttpHandler {
    fn answer(&self, mut request: Request) {
        let Reply { status, kind, body, frame } = self.reply(&mut request);
        let mut response = Response::from_data(body).with_status_code(status).with_chunked_threshold(usize::MAX);
        for (name, value) in HEADERS.into_iter().chain([("Content-Type", kind), ("X-Frame", &frame.to_string())]) {
            Header::from_bytes(name, value).into_iter().for_each(|header| response.add_header(header));
        }
        request.respond(response).ok();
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
            (Method::Post, ["order"]) => {
                let parsed = serde_json::from_reader(request.as_reader().take(LARGEST_REQUEST));
                let parsed =
                    parsed.map_err(|error| Problem::new(format!("the request is not understood: {error}")).into());
                Reply::of(parsed.and_then(|request| self.inbox.ask(request)))
            }
            (_, ["stop" | "order"]) => Reply::new(405, TEXT, "Changes are made by POST only."),
            (Method::Get, ["frame", view, after]) => match self.live.jpeg(*view == "raw", after.parse().unwrap_or(0)) {
                Some((frame, jpeg)) => Reply { frame, ..Reply::new(200, "image/jpeg", jpeg) },
                None => Reply::new(204, TEXT, ""),
            },
            (method, _) => match FILES.iter().find(|(name, ..)| *name == path && *method == Method::Get) {
                Some((_, kind, text)) => Reply::new(200, kind, *text),
                None => Reply::new(404, TEXT, "There is no such page."),
            },
        }
    }
}
