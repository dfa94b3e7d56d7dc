//! Network cameras, against servers on the loopback address.
#![cfg(target_os = "linux")]

mod common;

use std::{
    io::{BufRead, BufReader, Write},
    net::{TcpListener, TcpStream},
    process::Command,
    time::Duration,
};

use common::{program::*, puppet::*};
use crossbeam_channel::Receiver;
use framescope::{pipeline::*, source::*};
use serde_json::json;

const SERVERS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/servers");
const MULTIPART: &str = "HTTP/1.1 200 OK\r\nContent-Type: multipart/x-mixed-replace;boundary=frame\r\n";

/// An HTTP server whose clients the test answers. With a `login`, only those that give it come through.
fn http_server(login: &'static str) -> (String, Receiver<TcpStream>) {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let (address, (admit, clients)) =
        (listener.local_addr().unwrap().to_string(), crossbeam_channel::unbounded());
    std::thread::spawn(move || {
        for mut client in listener.incoming().flatten() {
            let lines = BufReader::new(&client).lines().map_while(std::io::Result::ok);
            if !lines.take_while(|line| !line.is_empty()).collect::<String>().contains(login) {
                client.write_all(b"HTTP/1.0 401 No\r\nWWW-Authenticate: Basic realm=\"x\"\r\n\r\n").ok();
            } else if admit.send(client).is_err() {
                return;
            }
        }
    });
    (address, clients)
}

/// The next client, answered as an ESP32-CAM does: in chunks.
fn accept(clients: &Receiver<TcpStream>) -> impl FnMut(&[u8]) + use<> {
    let mut client = clients.recv_timeout(Duration::from_secs(60)).unwrap();
    write!(client, "{MULTIPART}Transfer-Encoding: chunked\r\n\r\n").unwrap();
    move |jpeg| {
        let head =
            format!("\r\n--frame\r\nContent-Type: image/jpeg\r\nContent-Length: {}\r\n\r\n", jpeg.len());
        for chunk in [head.as_bytes(), jpeg] {
            client
                .write_all(&[format!("{:x}\r\n", chunk.len()).as_bytes(), chunk, b"\r\n"].concat())
                .unwrap();
        }
    }
}

fn rtsp_server(port: &str, password: &str) -> (Running, String) {
    let mut server = Running::start(
        Command::new("/usr/bin/python3").arg(format!("{SERVERS}/rtsp.py")).args([port, password]),
    );
    let port = BufReader::new(server.0.stdout.take().unwrap()).lines().next().unwrap().unwrap();
    (server, port)
}

fn live(url: &str) -> Session {
    Session::start(Origin::new(spec(url), Request::default()), Job::default(), quiet_state())
}

fn is_retrying(session: &Session) -> bool {
    matches!(session.state().lock().status, Status::Retrying(_))
}

/// The command lines of the processes that name `text`.
fn processes_with(text: &str) -> Vec<String> {
    let lines = std::fs::read_dir("/proc")
        .unwrap()
        .flatten()
        .filter_map(|entry| std::fs::read_to_string(entry.path().join("cmdline")).ok());
    lines.filter(|line| line.contains(text)).collect()
}

#[test]
fn an_http_camera_gives_each_frame_as_it_comes_and_is_reconnected() {
    let (address, clients) = http_server("");
    let session = live(&format!("http://{address}/stream"));
    for shades in [[10, 20], [30, 40]] {
        let mut send = accept(&clients);
        for shade in shades {
            let [good, damaged] = good_and_damaged_jpeg(shade);
            send(&good);
            assert_eq!(next(&session).analysis.unwrap().extremes.max.value, shade);
            let before = session.state().lock().progress.damaged;
            send(&damaged);
            wait_until("the damage", || session.state().lock().progress.damaged > before);
        }
        drop(send);
        wait_until("the notice", || is_retrying(&session));
    }
    assert_eq!(session.state().lock().source.as_ref().unwrap().kind, Kind::Camera);
}

#[test]
fn analyze_resumes_when_a_camera_that_fell_silent_comes_back() {
    let (address, clients) = http_server("");
    let mut running = Running::start(&mut framescope(&format!("analyze http://{address}/ --frames 2")));
    let mut silent = accept(&clients);
    silent(&good_and_damaged_jpeg(10)[0]);
    let mut second = accept(&clients);
    second(&good_and_damaged_jpeg(20)[0]);
    let ran = running.finish();
    assert_eq!((ran.status, ran.column("max")), (Some(0), json!([10, 20])));
}

#[test]
fn quitting_waits_for_no_silent_camera_and_leaves_no_helper() {
    let (address, clients) = http_server("");
    let mut running = Running::start(&mut framescope(&format!("analyze http://{address}/")));
    let mut client = clients.recv().unwrap();
    running.signal("TERM", "");
    // Had it waited for its first frame, it would have failed.
    assert_eq!(running.finish().status, Some(0));
    client.set_read_timeout(Some(Duration::from_secs(60))).unwrap();
    assert_eq!(std::io::Read::read(&mut client, &mut [0]).unwrap(), 0);
}

#[test]
fn a_password_is_sent_and_is_never_shown_or_saved() {
    // admin:s3cr@t/1
    let ((address, clients), scratch) = (http_server("YWRtaW46czNjckB0LzE="), Scratch::new());
    let url = format!("admin:s3cr@t%2F1@{address}/?pwd=s3cr");
    let mut running = Running::start(
        &mut scratch.framescope(&format!("profile http://{url} --frames 1 --json --trace t --record r")),
    );
    let mut send = accept(&clients);
    assert_eq!(processes_with(&address).len(), 1);
    send(&good_and_damaged_jpeg(10)[0]);
    let good = running.finish();
    assert_eq!(good.ok()[0]["source"], format!("http://admin:***@{address}/?pwd=***"));

    let refused = run(&mut framescope(&format!("analyze http://admin:s3cr@{address}")));
    refused.fails(1, "refused the login");
    let mistakes = [
        format!("analyze ftp://{url}"),
        format!("analyze demo http://{url}"),
        format!("analyze rtsp://admin:s3cr@{address}"),
    ];
    let runs = mistakes.map(|words| run(&mut framescope(&words))).into_iter().chain([good, refused]);
    let files =
        scratch.contents().into_values().flatten().map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
    for text in runs.map(|ran| ran.stdout + &ran.stderr).chain(files) {
        assert!(!text.is_empty() && !text.contains("s3cr"), "{text}");
    }
}

#[test]
fn an_https_camera_must_have_a_certificate_that_is_trusted() {
    let scratch = Scratch::new();
    let openssl = |words: &str| {
        let mut command = Command::new("openssl");
        command.args(words.split(' ')).current_dir(scratch.path(""));
        command
    };
    let request = "req -x509 -newkey rsa:2048 -nodes -keyout key -out cert -subj /CN=x -addext subjectAltName=IP:127.0.0.1";
    assert!(openssl(request).output().unwrap().status.success());
    scratch.file("stream", [format!("{MULTIPART}\r\n").as_bytes(), &good_and_damaged_jpeg(10)[0]].concat());
    let mut server = Running::start(&mut openssl("s_server -accept 127.0.0.1:0 -key key -cert cert -HTTP"));
    let mut lines = BufReader::new(server.0.stdout.take().unwrap()).lines().map(Result::unwrap);
    let address = lines.find_map(|line| line.strip_prefix("ACCEPT ").map(String::from)).unwrap();
    let analyze = || framescope(&format!("analyze https://{address}/stream --frames 1"));
    run(&mut analyze()).fails(1, "certificate is not trusted");
    assert_eq!(run(analyze().env("CURL_CA_BUNDLE", scratch.path("cert"))).column("max"), json!([10]));
    run(analyze().env("PATH", "/nowhere")).fails(1, "install curl");
}

#[test]
fn an_rtsp_camera_is_live_and_is_reconnected() {
    let (server, port) = rtsp_server("0", "");
    let session = live(&format!("rtsp://127.0.0.1:{port}/stream"));
    assert_eq!(next(&session).frame.view().size().to_string(), "320x240");
    drop(server);
    wait_until("the notice", || is_retrying(&session));
    let (_server, before) = (rtsp_server(&port, ""), session.state().lock().progress.processed);
    wait_until("more frames", || session.state().lock().progress.processed > before + 5);
}

#[test]
fn an_rtsp_cameras_password_is_on_no_command_line() {
    let (_server, port) = rtsp_server("0", "it's #1");
    let session = live(&format!("rtsp://admin:it's #1@127.0.0.1:{port}/stream"));
    next(&session);
    assert_eq!(processes_with(&format!(":{port}")), [""; 0]);
    run(&mut framescope(&format!("analyze rtsp://admin:wrong@127.0.0.1:{port}/stream")))
        .fails(1, "refused the login");
}
