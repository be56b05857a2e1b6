use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpListener;
use std::process::Output;
use std::thread;

use serde_json::Value;

use crate::scene::{BINARY, Scene};

/// Runs an export that makes one request, and gives that request's head and body.
fn export(scene: &Scene, collector: &TcpListener, status: &str) -> (Output, String, Value) {
    let (listener, status) = (collector.try_clone().unwrap(), status.to_owned());
    let server = thread::spawn(move || {
        let mut stream = BufReader::new(listener.accept().unwrap().0);
        let mut head = String::new();
        while !head.ends_with("\r\n\r\n") {
            assert!(stream.read_line(&mut head).unwrap() > 0);
        }
        let length = head
            .lines()
            .find_map(|line| line.strip_prefix("content-length: "))
            .unwrap();
        let mut body = vec![0; length.parse().unwrap()];
        stream.read_exact(&mut body).unwrap();
        write!(
            stream.get_mut(),
            "HTTP/1.1 {status}\r\ncontent-length: 2\r\nconnection: close\r\n\r\n{{}}"
        )
        .unwrap();
        (head, serde_json::from_slice(&body).unwrap())
    });
    let output = run(scene, collector, &[]);
    assert!(!output.stdout.starts_with(b"Sent 0"), "{output:?}");
    let (head, body) = server.join().unwrap();
    (output, head, body)
}

fn run(scene: &Scene, collector: &TcpListener, variables: &[(&str, &str)]) -> Output {
    let mut command = scene.command(BINARY);
    command.env(
        "OTEL_EXPORTER_OTLP_ENDPOINT",
        format!("http://{}/otlp/", collector.local_addr().unwrap()),
    );
    command.env(
        "OTEL_EXPORTER_OTLP_HEADERS",
        "Authorization=Basic%20abc=,x-team=shop",
    );
    command
        .env("OTEL_RESOURCE_ATTRIBUTES", "host.name=desk")
        .envs(variables.iter().copied());
    command.arg("export").output().unwrap()
}

fn bodies(request: &Value) -> Vec<&str> {
    let records = request["resourceLogs"][0]["scopeLogs"][0]["logRecords"]
        .as_array()
        .unwrap();
    records
        .iter()
        .map(|record| record["body"]["stringValue"].as_str().unwrap())
        .collect()
}

#[test]
fn sends_each_entry_once_without_secrets_and_resumes_after_a_refusal() {
    let (scene, collector) = (Scene::new(), TcpListener::bind("127.0.0.1:0").unwrap());
    scene.expect("allow ls\nask psql postgres://app:hunter2hunter2@db/shop -c 'DROP TABLE users'");
    let (output, head, request) = export(&scene, &collector, "200 OK");
    assert_eq!(output.stdout, b"Sent 2 records.\n");
    assert!(
        head.starts_with("POST /otlp/v1/logs ") && head.contains("authorization: Basic abc=\r\n"),
        "{head}"
    );
    let text = request.to_string();
    assert!(
        text.contains("destructive-shell") && text.contains("desk") && !text.contains("hunter2"),
        "{text}"
    );
    assert_eq!(run(&scene, &collector, &[]).stdout, b"Sent 0 records.\n");

    scene.expect("allow pwd");
    let (refused, ..) = export(&scene, &collector, "401 Unauthorized");
    assert!(
        refused.status.code() == Some(2)
            && String::from_utf8_lossy(&refused.stderr).contains("401")
    );
    scene.expect("allow date");
    assert_eq!(
        bodies(&export(&scene, &collector, "200 OK").2),
        ["pwd", "date"]
    );
}

#[test]
fn a_variable_that_cannot_be_honoured_is_named() {
    let (scene, collector) = (Scene::empty(), TcpListener::bind("127.0.0.1:0").unwrap());
    for (suffix, value) in [
        ("ENDPOINT", ""),
        ("PROTOCOL", "grpc"),
        ("LOGS_TIMEOUT", "soon"),
        ("HEADERS", "hunter2"),
    ] {
        let name = format!("OTEL_EXPORTER_OTLP_{suffix}");
        let error = String::from_utf8(run(&scene, &collector, &[(&name, value)]).stderr).unwrap();
        assert!(
            error.contains(&name) && !error.contains("hunter2"),
            "{error}"
        );
    }
}
