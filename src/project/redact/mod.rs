//! Hides secrets in text from the project.

mod addresses;
mod calls;

use std::ops::Range;

use serde_json::Value;

const SECRET_WORDS: [&str; 10] =
    ["password", "passwd", "pwd", "secret", "token", "credential", "salt", "dsn", "authorization", "passphrase"];

/// How the keys of well-known services start.
const KEY_PREFIXES: [&str; 12] =
    ["sk_live_", "sk_test_", "sk-", "whsec_", "AKIA", "ghp_", "gho_", "github_pat_", "glpat-", "xox", "AIza", "eyJ"];

/// Whether a variable, setting or column of this name may hold a secret.
pub fn is_secret_name(name: &str) -> bool {
    let name = name.to_ascii_lowercase();
    ["key", "_pass", "_pw"].iter().any(|end| name.ends_with(end))
        || ["pass", "pw", "sig"].contains(&name.as_str())
        || SECRET_WORDS.iter().any(|word| name.contains(word))
}

/// Replaces each byte of a likely secret by `*`, so that offsets and columns stay as they were.
pub fn redact(text: &str) -> String {
    redact_part(text, 0..text.len())
}

/// One part of a text. A call that starts in the lines above it may make a secret of a string in it.
pub fn redact_part(text: &str, part: Range<usize>) -> String {
    let context = text.floor_char_boundary(part.start.saturating_sub(calls::REACH));
    let lead = part.start - context;
    let arguments = calls::secret_arguments(&text[context..part.end]).into_iter();
    let arguments =
        arguments.filter(|found| found.end > lead).map(|found| found.start.max(lead) - lead..found.end - lead);
    mask(&text[part], arguments, |line| {
        let named = named_secrets(line).into_iter().chain(unquoted_secrets(line)).chain(bearer_tokens(line));
        named.chain(credentials(line)).chain(runs(line, is_random)).collect()
    })
}

/// Like [`redact`], but only what is a secret by its very form: for text in which a false alarm would do harm.
pub fn redact_credentials(text: &str) -> String {
    mask(text, [], |line| credentials(line).collect())
}

/// Hides the text in fields such as `password`, `api_key` or `accessToken`.
pub fn redact_fields(value: &mut Value) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(redact_fields),
        Value::Object(fields) => {
            for (name, item) in fields {
                // `token_type` and `password_changed_at` only speak of a secret, and a plain `key` is mostly a name.
                let name = name.to_ascii_lowercase().replace(['_', '-'], "");
                let mut endings =
                    SECRET_WORDS.iter().chain(&["apikey", "appkey", "accesskey", "privatekey", "secretkey"]);
                match item {
                    Value::String(text) if endings.any(|word| name.ends_with(word)) => *text = "*".repeat(text.len()),
                    _ => redact_fields(item),
                }
            }
        }
        _ => {}
    }
}

fn mask(
    text: &str,
    known: impl IntoIterator<Item = Range<usize>>,
    secrets_in: impl Fn(&str) -> Vec<Range<usize>>,
) -> String {
    let mut bytes = text.as_bytes().to_vec();
    for secret in known {
        bytes[secret].iter_mut().filter(|byte| !b"\r\n".contains(byte)).for_each(|byte| *byte = b'*');
    }
    let (mut start, mut is_in_private_key) = (0, false);
    for line in text.split_inclusive('\n') {
        let is_marker = line.contains("PRIVATE KEY-----");
        let key_line = (is_in_private_key && !is_marker).then(|| 0..line.trim_end().len());
        is_in_private_key =
            if is_marker { !line.contains("-----END") } else { is_in_private_key && !line.trim().contains(' ') };
        for secret in secrets_in(line).into_iter().chain(key_line.filter(|_| is_in_private_key)) {
            bytes[start + secret.start..start + secret.end].fill(b'*');
        }
        start += line.len();
    }
    String::from_utf8(bytes).expect("whole characters were replaced")
}

fn credentials(line: &str) -> impl Iterator<Item = Range<usize>> {
    let has_key_prefix = |run: &[u8]| {
        KEY_PREFIXES.iter().any(|prefix| run.starts_with(prefix.as_bytes()))
            && !run.iter().all(|byte| byte.is_ascii_lowercase() || *byte == b'-')
    };
    let app_keys =
        line.match_indices("base64:").map(|(at, mark)| word_at(line, at + mark.len())).filter(|key| key.len() >= 24);
    // The parts of a JSON Web Token after its first.
    let keys = runs(line, has_key_prefix)
        .map(|run| if line[run.clone()].starts_with("eyJ") { word_at(line, run.start) } else { run });
    addresses::secrets_in_urls(line).chain(keys).chain(app_keys)
}

/// From `start` up to a space, a quote or the like. No secret is longer than the limit, and no line is read twice over.
fn word_at(line: &str, start: usize) -> Range<usize> {
    let rest = &line[start..line.floor_char_boundary(start + 4096)];
    start..start + rest.find(|c: char| c.is_whitespace() || "'\"`&<".contains(c)).unwrap_or(rest.len())
}

/// `DB_PASSWORD=abc`, `--token=abc`, and `password: abc` on a line of its own.
fn unquoted_secrets(line: &str) -> impl Iterator<Item = Range<usize>> {
    line.match_indices(['=', ':']).filter_map(|(at, sign)| {
        let before = line[..at].trim_end_matches(|c: char| c.is_ascii_alphanumeric() || "_-".contains(c));
        let name = &line[before.len()..at];
        if !is_secret_name(name) || name.eq_ignore_ascii_case("key") || before.ends_with(['$', '>', ':']) {
            return None;
        }
        let value = word_at(line, if sign == ":" { line.len() - line[at + 1..].trim_start().len() } else { at + 1 });
        let text = &line[value.clone()];
        let is_whole_line = value.start > at + 1
            && before.trim().is_empty()
            && line[value.end..].trim().is_empty()
            && !text.ends_with([',', ';', ')']);
        let is_code = text.starts_with(['=', '>', '$', '{', ':', '[']) || ["null", "true", "false"].contains(&text);
        (!is_code && (sign == "=" || is_whole_line)).then_some(value)
    })
}

fn bearer_tokens(line: &str) -> impl Iterator<Item = Range<usize>> {
    let words = ["Bearer ", "Basic "]
        .into_iter()
        .flat_map(|scheme| line.match_indices(scheme))
        .map(|(at, scheme)| word_at(line, at + scheme.len()));
    words.filter(|word| word.len() >= 8 && line[word.clone()].contains(|c: char| c.is_ascii_digit() || c == '='))
}

/// The contents of the line's quoted strings. One that is not closed runs to the end of the line.
fn string_literals(line: &str) -> Vec<Range<usize>> {
    let (mut literals, mut open, mut escaped) = (Vec::new(), None, false);
    for (index, byte) in line.bytes().enumerate() {
        match open {
            _ if std::mem::take(&mut escaped) => {}
            Some(_) if byte == b'\\' => escaped = true,
            Some((start, quote)) if byte == quote => {
                literals.push(start..index);
                open = None;
            }
            None if matches!(byte, b'\'' | b'"') => open = Some((index + 1, byte)),
            _ => {}
        }
    }
    literals.extend(open.map(|(start, _)| start..line.trim_end().len().max(start)));
    literals
}

/// Strings that follow a telling name: `'password' => '...'`, `env('API_KEY', '...')`, `$secret = '...'`.
fn named_secrets(line: &str) -> Vec<Range<usize>> {
    let mut secrets = string_literals(line);
    secrets.retain(|literal| {
        let before = line[..literal.start - 1].trim_end();
        let name = before.trim_end_matches(|c: char| !c.is_ascii_alphanumeric() && c != ';');
        let name = &name[name.ceil_char_boundary(name.len().saturating_sub(64))..];
        let name = name.rsplit(|c: char| !c.is_ascii_alphanumeric() && c != '_').next().unwrap_or_default();
        let (name, value) = (name.to_ascii_lowercase(), &line[literal.clone()]);
        let is_array_key = line.get(literal.end + 1..).is_some_and(|rest| rest.trim_start().starts_with("=>"));
        let is_validation_rule = ["required", "nullable", "sometimes"].iter().any(|rule| value.starts_with(rule));
        let is_column_name =
            ["primarykey", "foreignkey", "key", "keytype"].contains(&name.as_str()) && value.len() < 12;
        let follows_quoted_name = before.strip_suffix(',').is_some_and(|rest| rest.trim_end().ends_with(['\'', '"']));
        let is_curl_option = name.starts_with("curlopt_");
        let is_webhook = name.contains("webhook") && value.starts_with("http");
        (follows_quoted_name || is_curl_option || before.ends_with(['>', '=', ':', '(', '?']))
            && (is_secret_name(&name) || is_webhook)
            && !(is_array_key || is_validation_rule || is_column_name)
    });
    secrets
}

/// The long runs of letters and digits that pass a test.
fn runs(line: &str, is_secret: impl Fn(&[u8]) -> bool) -> impl Iterator<Item = Range<usize>> {
    let mut start = 0;
    line.as_bytes().split(|byte| !byte.is_ascii_alphanumeric() && !b"+_-".contains(byte)).filter_map(move |run| {
        let range = start..start + run.len();
        start = range.end + 1;
        (run.len() >= 20 && is_secret(run)).then_some(range)
    })
}

/// Letters and digits, mixed as in no name.
fn is_random(run: &[u8]) -> bool {
    run.windows(2).filter(|pair| pair[0].is_ascii_digit() && pair[1].is_ascii_alphabetic()).count() >= 3
}

#[cfg(test)]
mod tests {
    use super::redact;

    #[test]
    fn secrets_are_hidden() {
        let rows = [
            ("'password' => 'hunter2',", "'password' => '*******',"),
            ("env('STRIPE_SECRET', \"é\")", "env('STRIPE_SECRET', \"**\")"),
            ("$apiKey = 'abc';", "$apiKey = '***';"),
            ("$smtp->setPassword('abc')", "$smtp->setPassword('***')"),
            ("get('mysql://root:abc@db/shop')", "get('mysql://root:***@db/shop')"),
            ("DB_PASSWORD=hunter2 mysql --token=abc", "DB_PASSWORD=******* mysql --token=***"),
            ("  password: hunter2", "  password: *******"),
            ("-H 'X: Bearer abcdefg1'", "-H 'X: Bearer ********'"),
            (
                "--BEGIN PRIVATE KEY-----\nabc\n-----END PRIVATE KEY-----\nok",
                "--BEGIN PRIVATE KEY-----\n***\n-----END PRIVATE KEY-----\nok",
            ),
            ("Http::withBasicAuth('admin', 'abc')->get('/')", "Http::withBasicAuth('admin', '***')->get('/')"),
            (
                "$h->withDigestAuth(\n  f(1, 2),\n  \"é\\\"\" . 'b'\n)",
                "$h->withDigestAuth(\n  f(1, 2),\n  \"****\" . '*'\n)",
            ),
            ("Hash::make('abc'); \\BCRYPT ('abc')", "Hash::make('***'); \\BCRYPT ('***')"),
            ("app('hash')->make(env('A', 'abc'))", "app('hash')->make(env('A', '***'))"),
            ("hash_hmac('sha256', $body, trim('abc'))", "hash_hmac('sha256', $body, trim('***'))"),
            ("new PDO($a, 'root', 'abc')", "new PDO($a, 'root', '***')"),
            ("['auth' => ['admin', 'abc']]", "['auth' => ['admin', '***']]"),
            ("curl_setopt($c, CURLOPT_USERPWD, 'a:b')", "curl_setopt($c, CURLOPT_USERPWD, '***')"),
            ("'https://hooks.slack.com/services/a/b'", "'https://hooks.slack.com/************'"),
            ("'https://discord.com/api/webhooks/1/ab'", "'https://discord.com/api/webhooks/****'"),
            ("'https://api.telegram.org/bot1:ab/send'", "'https://api.telegram.org/************'"),
            ("'webhook_url' => 'https://a.b/c'", "'webhook_url' => '*************'"),
            ("'mysql://root:a/b@c#d@db/shop'", "'mysql://root:*******@db/shop'"),
            ("'redis://:12/3@db' 'https://a:b/c@d'", "'redis://:****@db' 'https://a:***@d'"),
            ("// 9f86d081884c7d659a2feaa0", "// ************************"),
        ];
        for (line, expected) in rows {
            assert_eq!(redact(line), expected);
        }
    }

    #[test]
    fn ordinary_code_is_kept() {
        for line in [
            "'password' => 'required|min:8', 'name' => 'x'",
            "'secret' => env('MAILGUN_SECRET'),",
            "$password=$request->token; if ($a->token==1) { Password::min(8); }",
            "    password: $password,",
            "tokens:prune",
            "Hash::make($request->input('password')); bcrypt($data['password']); auth('api'); View::make('home')",
            "'http://localhost:8080/a@2x.png' 'https://unpkg.com/vue@3' 'https://stripe.com/docs/webhooks/signatures'",
            "protected $primaryKey = 'uuid';",
            "require '2019_08_19_000000_create_failed_jobs_table.php';",
        ] {
            assert_eq!(redact(line), line);
        }
    }
}
