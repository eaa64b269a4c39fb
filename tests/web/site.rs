//! A server on the workspace of `iwe init`, with money, in which the claim `C-1` needs the finance lead.

use std::fs;
use std::io::{BufReader, Read, Write};
use std::net::TcpStream;
use std::path::PathBuf;
use std::process::{Child, Command, Output, Stdio};

use serde_json::{Value, json};
use tempfile::TempDir;
use ureq::http::{HeaderMap, Request};

pub const PURPOSE: &str = "Northline Rail ticket to the site survey";
/// A workflow whose first stage passes as it starts, and whose second may send the work back.
pub const TWO_STAGES: &str = "roles: { clerk: [ada] }
stages:
  - { id: a, role: clerk, prompt: Go., deliverables: { claims: [C-3] } }
  - { id: b, after: [a], role: clerk, prompt: On., deliverables: { claims: [C-2] }, back_to: { stage: a, rounds: 1 } }";

pub struct Site {
    folder: TempDir,
    server: Child,
    pub url: String,
    pub owner: String,
}

pub struct Reply {
    pub status: u16,
    pub headers: HeaderMap,
    pub text: String,
}

impl Reply {
    #[track_caller]
    pub fn json(&self) -> Value {
        assert!(self.status < 300, "{} {}", self.status, self.text);
        serde_json::from_str(&self.text).unwrap()
    }

    /// Its status and its error's code.
    #[track_caller]
    pub fn refusal(&self) -> String {
        let body: Value = serde_json::from_str(&self.text).unwrap_or_else(|_| panic!("{}", self.text));
        format!("{} {}", self.status, body["errors"][0]["code"].as_str().unwrap_or("-"))
    }

    pub fn header(&self, name: &str) -> &str {
        self.headers.get(name).map_or("", |value| value.to_str().unwrap())
    }
}

/// A step's body.
pub fn claim(amount: f64, purpose: &str) -> Value {
    let record =
        json!({"id": "C-1", "receipt": "R-1", "amount": amount, "decision": "pay", "purpose": purpose});
    json!({"files": {"claims.yaml": json!([record]).to_string()}})
}

fn iwe(folder: &TempDir) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_iwe"));
    command.current_dir(folder).env_remove("IWE_STATE").env_remove("IWE_JUDGE_MODEL");
    command
}

impl Site {
    pub fn new() -> Self {
        let folder = TempDir::new().unwrap();
        iwe::Workspace::init(folder.path()).unwrap();
        let serve = ["serve", "--port", "0", "--format", "json", "--allow-host", "desk.example"];
        let mut server = iwe(&folder).args(serve).stdout(Stdio::piped()).spawn().unwrap();
        let printed = serde_json::Deserializer::from_reader(BufReader::new(server.stdout.as_mut().unwrap()));
        let printed: Value = printed.into_iter().next().unwrap().unwrap();
        let [url, owner] = ["url", "token"].map(|name| printed[name].as_str().unwrap().to_owned());
        let site = Self { folder, server, url, owner };
        site.edit("iwe.yaml", "collections:", "economy: { currency: USD, pay: each_agent }\ncollections:");
        site.edit("tasks/claims.yaml", "max_steps: 5", "max_steps: 5\n  value: 1200.5");
        site.edit("policies/claims.iwe", "c.amount > 1_000", "c.id == \"C-1\"");
        site
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    pub fn write(&self, name: &str, bytes: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), bytes).unwrap();
    }

    pub fn edit(&self, name: &str, from: &str, to: &str) {
        let text = fs::read_to_string(self.path(name)).unwrap();
        assert!(text.contains(from), "{name} has no {from}");
        self.write(name, text.replacen(from, to, 1));
    }

    pub fn run(&self, arguments: &[&str]) -> Output {
        iwe(&self.folder).args(arguments).output().unwrap()
    }

    pub fn printed(&self, arguments: &[&str]) -> String {
        let output = self.run(arguments);
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8(output.stdout).unwrap().trim().to_owned()
    }

    pub fn agent(&self, name: &str) -> String {
        self.printed(&["token", "--agent", name])
    }

    pub fn reviewer(&self, name: &str, role: &str) -> String {
        self.printed(&["token", "--reviewer", name, "--role", role])
    }

    /// `line` is a method and a path.
    pub fn send(&self, line: &str, headers: &[(&str, &str)], body: &str) -> Reply {
        let (method, path) = line.split_once(' ').unwrap();
        let request = Request::builder().method(method).uri(format!("{}{path}", self.url));
        let request = headers.iter().fold(request, |request, (name, value)| request.header(*name, *value));
        let config = ureq::Agent::config_builder().http_status_as_error(false).max_redirects(0).proxy(None);
        let client = config.build().new_agent();
        let response = match method {
            "POST" | "PUT" => client.run(request.body(body).unwrap()),
            _ => client.run(request.body(()).unwrap()),
        };
        let (head, mut body) = response.unwrap().into_parts();
        Reply { status: head.status.as_u16(), headers: head.headers, text: body.read_to_string().unwrap() }
    }

    pub fn ask(&self, token: &str, line: &str, body: &str) -> Reply {
        self.send(line, &[("authorization", &format!("Bearer {token}"))], body)
    }

    pub fn get(&self, token: &str, path: &str) -> Reply {
        self.ask(token, &format!("GET {path}"), "")
    }

    pub fn post(&self, token: &str, path: &str, body: Value) -> Reply {
        self.ask(token, &format!("POST {path}"), &body.to_string())
    }

    /// What the server says to these bytes.
    pub fn raw(&self, request: &[u8]) -> String {
        let (mut stream, mut reply) =
            (TcpStream::connect(&self.url["http://".len()..]).unwrap(), String::new());
        stream.write_all(request).unwrap();
        stream.read_to_string(&mut reply).unwrap();
        reply
    }

    #[track_caller]
    pub fn page(&self, path: &str) -> String {
        let reply = self.get(&self.owner, path);
        assert_eq!(reply.status, 200, "{path}: {}", reply.text);
        reply.text
    }

    pub fn start(&self, token: &str) -> String {
        let started = self.post(token, "/api/episodes", json!({"task": "claim-train"})).json();
        started["episode"].as_str().unwrap().to_owned()
    }

    /// An episode that waits at step 1, with its payment held.
    pub fn hold(&self, token: &str, purpose: &str) -> String {
        let episode = self.start(token);
        let submitted = self.post(token, &format!("/api/episodes/{episode}/submit"), claim(86.4, purpose));
        assert_eq!(submitted.json()["payment"], json!({"amount": "1200.5", "status": "held"}));
        episode
    }

    pub fn decide(&self, token: &str, episode: &str, decision: &str, step: u32) -> Reply {
        self.post(token, &format!("/api/reviews/{episode}"), json!({"decision": decision, "step": step}))
    }

    pub fn balance(&self, token: &str) -> Value {
        self.get(token, "/api/balance").json()["balance"].take()
    }
}

impl Drop for Site {
    fn drop(&mut self) {
        _ = self.server.kill();
        _ = self.server.wait();
    }
}

/// Each route as a request's line, about episode `e1`.
pub fn every_route() -> impl Iterator<Item = String> {
    iwe::web::operations().map(|(method, path)| {
        let path = path.replace("{episode}", "e1").replace("{file}", "claims.yaml");
        format!("{method} {}", path.replace(['{', '}'], ""))
    })
}
