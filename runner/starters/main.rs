//! vecrun sends a request a line, and reads a reply a line. Print anything else with `eprintln!`.

mod json;

use json::Json;
use std::io::{self, BufRead, Write};

/// Call your own library here. `None` is a rejection; a panic fails the vector.
fn parse_port(text: &str) -> Option<u16> {
    let digits = text.len() <= 5 && text.bytes().all(|byte| byte.is_ascii_digit());
    text.parse().ok().filter(|_| digits)
}

/// The members of the reply, but for its id.
fn answer(request: &Json) -> String {
    let Some(Json::Text(text)) = request.get("input").and_then(|input| input.get("text")) else {
        return r#""error": "the input has no text""#.into();
    };
    match parse_port(text) {
        Some(port) => format!(r#""verdict": "valid", "output": {port}"#),
        None => r#""verdict": "invalid""#.into(),
    }
}

fn main() -> io::Result<()> {
    let mut out = io::stdout().lock();
    let version = env!("CARGO_PKG_VERSION");
    writeln!(out, r#"{{"vecrun": 1, "name": "mine", "version": "{version}"}}"#)?;
    out.flush()?;
    for line in io::stdin().lock().lines() {
        let request = Json::parse(&line?).expect("a request that a String can hold");
        let Some(Json::Number(id)) = request.get("id") else {
            panic!("a request has an id");
        };
        writeln!(out, r#"{{"id": {id}, {}}}"#, answer(&request))?;
        out.flush()?;
    }
    Ok(())
}
