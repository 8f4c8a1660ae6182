/// Whether `text` fits `pattern`, in which `*` stands for anything. ASCII case is ignored.
pub fn wildcard(pattern: &str, text: &str) -> bool {
    let (mut pattern, mut text) = (pattern.as_bytes(), text.as_bytes());
    // What follows the latest star, and the text that it has not yet taken.
    let mut retry: Option<(&[u8], &[u8])> = None;
    loop {
        (pattern, text) = match (pattern, text, retry) {
            ([b'*'], ..) | ([], [], _) => return true,
            ([b'*', rest @ ..], ..) => *retry.insert((rest, text)),
            ([wanted, rest @ ..], [next, more @ ..], _) if wanted.eq_ignore_ascii_case(next) => (rest, more),
            (.., Some((rest, [_, more @ ..]))) => *retry.insert((rest, more)),
            _ => return false,
        };
    }
}

#[test]
fn a_star_stands_for_anything() {
    for (pattern, text) in
        [("diffIn*", "DiffInDays"), ("*", ""), ("a*b*c", "a-b-c"), ("*/migrations/*", "db/migrations/a.php")]
    {
        assert!(wildcard(pattern, text), "{pattern} fits {text}");
    }
    for (pattern, text) in [("get", "getter"), ("a*a", "a"), ("*b*c", "c-b"), ("long", "l")] {
        assert!(!wildcard(pattern, text), "{pattern} does not fit {text}");
    }
}
