//! What the environment says of providers and proxies.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};

use crate::model::say;
use crate::place::{BELAY, KEY, Place, Ran};

fn run(place: &Place, provider: &str, model: &str, variables: &[(&str, &str)]) -> Ran {
    let mut command =
        place.program(BELAY, &["run", "--provider", provider, "--model", model, "--retries", "0", "Hello"]);
    command.env_remove("BELAY_BASE_URL").env_remove("BELAY_API_KEY").envs(variables.iter().copied());
    command.output().unwrap().into()
}

#[test]
fn the_sdks_variables_give_the_address_and_the_key() {
    let cases = [
        ("anthropic", "claude-opus-5-5", "ANTHROPIC_BASE_URL", "ANTHROPIC_AUTH_TOKEN", "authorization: Bearer"),
        ("anthropic", "claude-opus-5-5", "ANTHROPIC_BASE_URL", "ANTHROPIC_API_KEY", "x-api-key:"),
        ("openai", "gpt-5.5", "OPENAI_BASE_URL", "OPENAI_API_KEY", "authorization: Bearer"),
        ("gemini", "gemini-2.5-pro", "GOOGLE_GEMINI_BASE_URL", "GOOGLE_API_KEY", "x-goog-api-key:"),
        ("azure", "gpt-5.5", "AZURE_OPENAI_ENDPOINT", "AZURE_OPENAI_API_KEY", "authorization: Bearer"),
    ];
    for (provider, model, url_variable, key_variable, header) in cases {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let url = format!("http://{}", listener.local_addr().unwrap());
        let first_head = std::thread::spawn(move || {
            let lines = BufReader::new(listener.accept().unwrap().0).lines().map_while(Result::ok);
            lines.take_while(|line| !line.is_empty()).collect::<Vec<_>>()
        });
        let ran = run(&Place::new(&[], []), provider, model, &[(url_variable, &url), (key_variable, KEY)]).exits(1);
        assert!(ran.err.contains(&url), "{}", ran.err);
        assert!(first_head.join().unwrap().contains(&format!("{header} {KEY}")), "{key_variable}");
    }
}

/// It takes each connection to `target`, whatever host the client names.
fn socks_proxy(target: String) -> String {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("socks5h://{}", listener.local_addr().unwrap());
    std::thread::spawn(move || {
        for mut client in listener.incoming().flatten() {
            let mut buffer = [0; 300];
            for answer in [&[5, 0][..], &[5, 0, 0, 1, 0, 0, 0, 0, 0, 0]] {
                assert!(client.read(&mut buffer).unwrap() > 0);
                client.write_all(answer).unwrap();
            }
            let mut server = TcpStream::connect(&target).unwrap();
            let (mut from, mut to) = (client.try_clone().unwrap(), server.try_clone().unwrap());
            std::thread::spawn(move || std::io::copy(&mut from, &mut to));
            _ = std::io::copy(&mut server, &mut client);
            _ = client.shutdown(std::net::Shutdown::Both);
        }
    });
    url
}

#[test]
fn a_socks_proxy_carries_the_request() {
    let place = Place::new(&[], [say("Through.")]);
    let proxy = socks_proxy(place.model.url.split('/').nth(2).unwrap().into());
    let variables = [("ALL_PROXY", &*proxy), ("BELAY_BASE_URL", "http://model.invalid/v1")];
    assert_eq!(run(&place, "openai-compatible", "m", &variables).exits(0).out, "Through.\n");
}
