//! Reads the well-formed JSON that vecrun sends, and writes JSON, so the adapter needs no crates.
//! If you can depend on serde_json, use that and delete this file.

use std::{fmt, iter::Peekable, str::Chars};

type Rest<'a> = Peekable<Chars<'a>>;

pub enum Json {
    Null,
    Bool(bool),
    /// As it is written, so that no digit is lost.
    Number(String),
    Text(String),
    Array(Vec<Json>),
    Object(Vec<(String, Json)>),
}

impl Json {
    /// `None` also for a lone surrogate, which a `String` cannot hold.
    pub fn parse(line: &str) -> Option<Json> {
        value(&mut line.chars().peekable())
    }

    pub fn get(&self, name: &str) -> Option<&Json> {
        let Json::Object(members) = self else { return None };
        members.iter().find(|member| member.0 == name).map(|member| &member.1)
    }
}

impl fmt::Display for Json {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Json::Null => write!(out, "null"),
            Json::Bool(value) => write!(out, "{value}"),
            Json::Number(digits) => write!(out, "{digits}"),
            Json::Text(text) => write!(out, "{}", quoted(text)),
            Json::Array(items) => write!(out, "[{}]", joined(items, Json::to_string)),
            Json::Object(members) => {
                let member = |(name, value): &(String, Json)| format!("{}:{value}", quoted(name));
                write!(out, "{{{}}}", joined(members, member))
            }
        }
    }
}

fn joined<T>(items: &[T], written: impl Fn(&T) -> String) -> String {
    items.iter().map(written).collect::<Vec<_>>().join(",")
}

fn quoted(text: &str) -> String {
    let escaped = |c: char| match c {
        '"' | '\\' | '\0'..='\x1f' => format!("\\u{:04x}", c as u32),
        _ => c.to_string(),
    };
    format!("\"{}\"", text.chars().map(escaped).collect::<String>())
}

/// The next character that is no separator, left in place.
fn peek(rest: &mut Rest) -> Option<char> {
    while rest.next_if(|c| c.is_ascii_whitespace() || ",:".contains(*c)).is_some() {}
    rest.peek().copied()
}

fn value(rest: &mut Rest) -> Option<Json> {
    Some(match peek(rest)? {
        '"' => Json::Text(text(rest)?),
        '[' => Json::Array(items(rest, ']', value)?),
        '{' => Json::Object(items(rest, '}', |rest| Some((text(rest)?, value(rest)?)))?),
        _ => {
            let in_word = |c: &char| c.is_ascii_alphanumeric() || "+-.".contains(*c);
            let word: String = std::iter::from_fn(|| rest.next_if(in_word)).collect();
            match word.as_str() {
                "" => return None,
                "null" => Json::Null,
                "true" | "false" => Json::Bool(word == "true"),
                _ => Json::Number(word),
            }
        }
    })
}

fn items<T>(rest: &mut Rest, end: char, item: fn(&mut Rest) -> Option<T>) -> Option<Vec<T>> {
    let mut found = Vec::new();
    rest.next();
    while peek(rest)? != end {
        found.push(item(rest)?);
    }
    rest.next();
    Some(found)
}

fn text(rest: &mut Rest) -> Option<String> {
    let mut units = Vec::new();
    rest.next();
    loop {
        match rest.next()? {
            '"' => return String::from_utf16(&units).ok(),
            '\\' => units.push(match rest.next()? {
                'u' => u16::from_str_radix(&rest.take(4).collect::<String>(), 16).ok()?,
                'b' => 0x08,
                't' => 0x09,
                'n' => 0x0a,
                'f' => 0x0c,
                'r' => 0x0d,
                itself => itself as u16,
            }),
            other => units.extend_from_slice(other.encode_utf16(&mut [0; 2])),
        }
    }
}
