//! A scripted HTTP server on the loopback interface, which stands in for a model's provider.

use std::collections::HashMap;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::{SocketAddr, TcpListener, TcpStream};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};
use std::thread::{self, JoinHandle};
use std::time::Duration;

use serde_json::{Value, json};

/// A request, as it arrived.
#[derive(Clone, Debug)]
pub struct Received {
    /// With the query.
    pub path: String,
    /// By their names in lower case.
    pub headers: HashMap<String, String>,
    pub body: Value,
}

#[derive(Clone)]
pub enum Response {
    Whole {
        status: u16,
        headers: Vec<(&'static str, String)>,
        body: String,
    },
    /// Nothing, until the client gives up.
    Stall,
    /// The start of a reply, and then the end of the connection.
    Cut,
    /// The body's pieces by their numbers, each after a pause, until there is none.
    Paced(Duration, Arc<dyn Fn(usize) -> Option<String> + Send + Sync>),
}

impl Response {
    /// A reply in OpenAI's shape, of 10 tokens in and 5 out.
    pub fn says(text: &str) -> Self {
        let message = json!({ "role": "assistant", "content": text });
        let choice = json!({ "index": 0, "message": message, "finish_reason": "stop" });
        let usage = json!({ "prompt_tokens": 10, "completion_tokens": 5, "total_tokens": 15 });
        Self::json(200, json!({ "object": "chat.completion", "choices": [choice], "usage": usage }))
    }

    pub fn error(status: u16, message: &str) -> Self {
        Self::json(status, json!({ "error": { "message": message } }))
    }

    pub fn json(status: u16, body: Value) -> Self {
        Self::text(status, "application/json", &body.to_string())
    }

    pub fn text(status: u16, content_type: &str, body: &str) -> Self {
        let headers = vec![("content-type", content_type.into())];
        Self::Whole { status, headers, body: body.into() }
    }

    pub fn paced(
        pause: Duration,
        piece: impl Fn(usize) -> Option<String> + Send + Sync + 'static,
    ) -> Self {
        Self::Paced(pause, Arc::new(piece))
    }

    pub fn header(mut self, name: &'static str, value: &str) -> Self {
        let Self::Whole { headers, .. } = &mut self else { panic!("it has no headers") };
        headers.push((name, value.into()));
        self
    }
}

/// Stops listening when dropped.
pub struct Server {
    address: SocketAddr,
    received: Arc<Mutex<Vec<Received>>>,
    stopped: Arc<AtomicBool>,
    listener: Option<JoinHandle<()>>,
}

impl Server {
    /// `respond` gets each request's number, from 0, on a thread for that request.
    pub fn new(respond: impl Fn(usize, &Received) -> Response + Send + Sync + 'static) -> Self {
        let socket = TcpListener::bind("127.0.0.1:0").unwrap();
        let address = socket.local_addr().unwrap();
        let received = Arc::new(Mutex::new(Vec::new()));
        let stopped = Arc::new(AtomicBool::new(false));
        let (log, stop) = (received.clone(), stopped.clone());
        let serve = Arc::new(move |stream: TcpStream| {
            let request = read(&stream)?;
            let number = {
                let mut log = log.lock().unwrap();
                log.push(request.clone());
                log.len() - 1
            };
            write(&stream, respond(number, &request))
        });
        let listener = thread::spawn(move || {
            for stream in socket.incoming().take_while(|_| !stop.load(Ordering::SeqCst)) {
                let serve = serve.clone();
                thread::spawn(move || serve(stream?));
            }
        });
        Self { address, received, stopped, listener: Some(listener) }
    }

    /// Gives these in turn, and the last one from then on.
    pub fn giving(responses: impl Into<Vec<Response>>) -> Self {
        let responses = responses.into();
        Self::new(move |number, _| responses[number.min(responses.len() - 1)].clone())
    }

    /// For `--base-url`. Every path is served.
    pub fn url(&self) -> String {
        format!("http://{}", self.address)
    }

    pub fn received(&self) -> Vec<Received> {
        self.received.lock().unwrap().clone()
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.stopped.store(true, Ordering::SeqCst);
        // Only a connection wakes the listener.
        if TcpStream::connect(self.address).is_ok() {
            let _ = self.listener.take().map(JoinHandle::join);
        }
    }
}

fn read(stream: &TcpStream) -> io::Result<Received> {
    let mut reader = BufReader::new(stream);
    let lines = reader.by_ref().lines().map_while(Result::ok);
    let head: Vec<_> = lines.take_while(|line| !line.is_empty()).collect();
    let path = head.first().and_then(|line| line.split(' ').nth(1));
    let path = path.ok_or(io::ErrorKind::UnexpectedEof)?.into();
    let lines = head[1..].iter().filter_map(|line| line.split_once(": "));
    let mut headers = HashMap::<_, String>::new();
    for (name, value) in lines {
        let all = headers.entry(name.to_lowercase()).or_default();
        *all = if all.is_empty() { value.into() } else { format!("{all}, {value}") };
    }
    let mut body = vec![0; headers.get("content-length").map_or(0, |it| it.parse().unwrap())];
    reader.read_exact(&mut body)?;
    Ok(Received { path, headers, body: serde_json::from_slice(&body).unwrap_or_default() })
}

fn write(mut stream: &TcpStream, response: Response) -> io::Result<()> {
    match response {
        Response::Whole { status, headers, body } => {
            let mut head = format!("HTTP/1.1 {status} \r\nconnection: close\r\n");
            for (name, value) in headers {
                head += &format!("{name}: {value}\r\n");
            }
            let length = body.len();
            stream.write_all(format!("{head}content-length: {length}\r\n\r\n{body}").as_bytes())
        }
        Response::Paced(pause, piece) => {
            stream.write_all(b"HTTP/1.1 200 OK\r\nconnection: close\r\n\r\n")?;
            (0..).map_while(&*piece).try_for_each(|piece| {
                thread::sleep(pause);
                stream.write_all(piece.as_bytes())
            })
        }
        Response::Stall => io::copy(&mut stream, &mut io::sink()).map(drop),
        Response::Cut => stream.write_all(b"HTTP/1.1 200 OK\r\ncontent-length: 900\r\n\r\n{\"cho"),
    }
}
