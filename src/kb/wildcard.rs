/// Whether `text` fits `pattern`, in which `*` stands for anything. ASCII case is ignored.
pub fn wildcard(pattern: &str, text: &str) -> bool {
    let (mut pattern, mut text) = (pattern.as_bytes(), text.as_bytes());
    // What follows the latest star, and the text that it has not yet taken.
    let mut retry: Option<(&[u8], &[u8])> = None;
    loop {
        (pattern, text) = match (pattern, text, retry) {
            ([b'*'], ..) | ([], [], _) => return true,
            ([b'*', rest @ ..], ..) => *retry.insert((rest, from_first_fit(rest, text))),
            ([wanted, rest @ ..], [next, more @ ..], _) if wanted.eq_ignore_ascii_case(next) => (rest, more),
            (.., Some((rest, [_, more @ ..]))) => *retry.insert((rest, from_first_fit(rest, more))),
            _ => return false,
        };
    }
}

/// The text from the first place on at which the pattern may start. Some patterns are tried on every string of an app.
fn from_first_fit<'t>(pattern: &[u8], text: &'t [u8]) -> &'t [u8] {
    let Some(first) = pattern.first().filter(|first| **first != b'*') else { return text };
    let place = memchr::memchr2(first.to_ascii_lowercase(), first.to_ascii_uppercase(), text);
    &text[place.unwrap_or(text.len())..]
}

#[test]
fn a_star_stands_for_anything() {
    for (pattern, text) in [
        ("diffIn*", "DiffInDays"),
        ("*", ""),
        ("*down*--a", "Do DOWN - --a"),
        ("**b", "ab"),
        ("a*b*c", "a-b-c"),
        ("*/migrations/*", "db/migrations/a.php"),
    ] {
        assert!(wildcard(pattern, text), "{pattern} fits {text}");
    }
    for (pattern, text) in [("get", "getter"), ("a*a", "a"), ("*b*c", "c-b"), ("*b", "ba"), ("*b", ""), ("long", "l")] {
        assert!(!wildcard(pattern, text), "{pattern} does not fit {text}");
    }
}
