//! A loopback HTTP server that answers from a script.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::{Arc, Mutex};
use std::thread;

use serde_json::Value;

#[derive(Clone)]
pub enum Reply {
    /// A status, more header lines, and a body.
    With(u16, &'static str, String),
    /// Holds the connection until the client gives up.
    Never,
}

pub fn ok(body: Value) -> Reply {
    Reply::With(200, "", body.to_string())
}

pub fn status(code: u16) -> Reply {
    Reply::With(code, "", String::new())
}

#[derive(Debug, Clone)]
pub struct Request {
    /// The request line and the headers, in lower case.
    pub head: String,
    pub body: Value,
}

pub struct Mock {
    pub url: String,
    requests: Arc<Mutex<Vec<Request>>>,
}

impl Mock {
    /// The last reply is repeated.
    pub fn new(replies: &[Reply]) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let mock = Self {
            url: format!("http://{}", listener.local_addr().unwrap()),
            requests: Arc::default(),
        };
        let (requests, replies) = (mock.requests.clone(), replies.to_vec());
        thread::spawn(move || {
            for (index, mut stream) in listener.incoming().flatten().enumerate() {
                requests.lock().unwrap().push(read_request(&stream));
                match &replies[index.min(replies.len() - 1)] {
                    Reply::Never => stream.read_to_end(&mut Vec::new()).map(drop),
                    Reply::With(code, headers, body) => write!(
                        stream,
                        "HTTP/1.1 {code} Scripted\r\nconnection: close\r\ncontent-length: {}\r\n{headers}\r\n{body}",
                        body.len()
                    ),
                }
                .ok();
            }
        });
        mock
    }

    pub fn requests(&self) -> Vec<Request> {
        self.requests.lock().unwrap().clone()
    }
}

fn read_request(stream: &TcpStream) -> Request {
    let (mut reader, mut head) = (BufReader::new(stream), String::new());
    while reader.read_line(&mut head).unwrap_or(0) > 2 {}
    let head = head.to_lowercase();
    let length = head
        .lines()
        .find_map(|line| line.strip_prefix("content-length: ")?.parse().ok());
    Request {
        body: serde_json::from_reader(reader.take(length.unwrap_or(0))).unwrap_or_default(),
        head,
    }
}
