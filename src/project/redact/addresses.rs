//! The secret parts of URLs.

use std::ops::Range;

/// What comes before the secret in the address of a webhook, in its host or its path.
const WEBHOOK_MARKS: [&str; 10] = [
    "hooks.",
    "hook.",
    "/webhook/",
    "/webhooks/",
    "/webhookb2/",
    "/hook/",
    "/hooks/",
    "api.telegram.org/",
    "maker.ifttt.com/",
    "hc-ping.com/",
];

pub(super) fn secrets_in_urls(line: &str) -> impl Iterator<Item = Range<usize>> {
    line.match_indices("://").flat_map(|(at, _)| {
        let (start, is_web) = (at + 3, line[..at].ends_with("http") || line[..at].ends_with("https"));
        let rest = &line[start..line.floor_char_boundary(start + 1024)];
        let url = rest.split([' ', '\'', '"', '\r', '\n', '`']).next().unwrap_or_default();
        let secrets = password(url, is_web).into_iter().chain(webhook_token(url).filter(|_| is_web));
        secrets.map(move |secret| start + secret.start..start + secret.end)
    })
}

/// Of `user:password@host`, or the whole of `token@host`. People do not escape a `/` or an `@` in a password.
fn password(url: &str, is_web: bool) -> Option<Range<usize>> {
    let authority = url.split('/').next()?;
    let Some((user, after)) = authority.split_once(':') else { return Some(0..authority.rfind('@')?) };
    let is_port = is_web && after.bytes().all(|byte| byte.is_ascii_digit());
    let end = authority.rfind('@').filter(|_| is_web).or_else(|| url.rfind('@').filter(|_| !is_port))?;
    Some(user.len() + 1..end).filter(|password| !password.is_empty())
}

/// Whoever knows the path of a webhook can post to it. The path of a page about webhooks is all lower-case words.
fn webhook_token(url: &str) -> Option<Range<usize>> {
    let mark_end = WEBHOOK_MARKS.iter().find_map(|mark| Some(url.find(mark)? + mark.len() - 1))?;
    let start = mark_end + url[mark_end..].find('/')? + 1;
    let is_hook_host = url.starts_with("hooks.");
    (is_hook_host || url[start..].contains(|c: char| c.is_ascii_digit() || c.is_ascii_uppercase()))
        .then_some(start..url.len())
}
