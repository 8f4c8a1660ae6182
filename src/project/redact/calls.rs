//! Strings that are secrets by what the code does with them: it signs in with them, hashes them or encrypts with them.

use std::ops::Range;

/// Functions, methods and classes, each with the positions of its secret arguments.
const CALLS: [(&str, &[usize]); 40] = [
    ("auth", &[0, 1]),
    ("authenticate", &[0, 1]),
    ("basicauth", &[1]),
    ("bcrypt", &[0]),
    ("crypt", &[0, 1]),
    ("decrypt", &[0]),
    ("decryptstring", &[0]),
    ("encrypt", &[0]),
    ("encrypter", &[0]),
    ("encryptstring", &[0]),
    ("ftp_login", &[2]),
    ("hash", &[1]),
    ("hash_equals", &[0, 1]),
    ("hash_hkdf", &[1]),
    ("hash_hmac", &[2]),
    ("hash_pbkdf2", &[1, 2]),
    ("imap_open", &[2]),
    ("ldap_bind", &[2]),
    ("login", &[1]),
    ("logoutotherdevices", &[0]),
    ("md5", &[0]),
    ("mysqli", &[2]),
    ("mysqli_connect", &[2]),
    ("oci_connect", &[1]),
    ("odbc_connect", &[2]),
    ("openssl_decrypt", &[2]),
    ("openssl_encrypt", &[2]),
    ("password_hash", &[0]),
    ("password_verify", &[0, 1]),
    ("pdo", &[2]),
    ("setauth", &[1]),
    ("setbasicauth", &[1]),
    ("setcredentials", &[1]),
    ("sha1", &[0]),
    ("sodium_crypto_pwhash_str", &[0]),
    ("ssh2_auth_password", &[2]),
    ("stripeclient", &[0]),
    ("withbasicauth", &[1]),
    ("withdigestauth", &[1]),
    ("withntlmauth", &[1]),
];

/// Methods whose names say nothing, each with a word that must stand shortly before it.
const CALLS_ON: [(&str, &str, &[usize]); 4] =
    [("hash", "make", &[0]), ("hash", "check", &[0, 1]), ("jwt", "encode", &[1]), ("jwt", "decode", &[1])];
const RECEIVER_LENGTH: usize = 40;

/// No list of arguments is followed further.
pub(super) const REACH: usize = 600;

pub(super) fn secret_arguments(text: &str) -> Vec<Range<usize>> {
    let mut secrets = Vec::new();
    for open in memchr::memchr2_iter(b'(', b'[', text.as_bytes()) {
        if let Some(positions) = secret_positions(&text[..open], text.as_bytes()[open]) {
            literals_at(text, open, positions, &mut secrets);
        }
    }
    secrets
}

fn secret_positions(before: &str, bracket: u8) -> Option<&'static [usize]> {
    let before = before[before.ceil_char_boundary(before.len().saturating_sub(2 * RECEIVER_LENGTH))..].trim_end();
    if bracket == b'[' {
        // Guzzle's `'auth' => [$user, $password]`, and Symfony's.
        let key = before.strip_suffix("=>")?.trim_end().strip_suffix(['\'', '"'])?;
        return matches!(key.rsplit(['\'', '"']).next()?, "auth" | "auth_basic" | "auth_ntlm").then_some(&[1]);
    }
    let rest = before.trim_end_matches(|c: char| c.is_ascii_alphanumeric() || c == '_');
    let name = &before[rest.len()..];
    // Laravel's own `auth('api')` names a guard.
    if name.eq_ignore_ascii_case("auth") && !rest.ends_with(['>', ':']) {
        return None;
    }
    let follows = |word: &str| {
        let receiver = &rest[rest.ceil_char_boundary(rest.len().saturating_sub(RECEIVER_LENGTH))..];
        receiver.rsplit([';', ',']).next().is_some_and(|receiver| receiver.to_ascii_lowercase().contains(word))
    };
    let plain = CALLS.iter().find(|(call, _)| call.eq_ignore_ascii_case(name)).map(|(_, positions)| *positions);
    plain.or_else(|| {
        let found = CALLS_ON.iter().find(|(word, call, _)| call.eq_ignore_ascii_case(name) && follows(word));
        found.map(|(_, _, positions)| *positions)
    })
}

/// The strings in some arguments of the list that starts at `open`. In `input('password')`, `env('KEY', 'abc')` and
/// `$data['password']`, the first string of the inner list is a name.
fn literals_at(text: &str, open: usize, positions: &[usize], secrets: &mut Vec<Range<usize>>) {
    const TAKE_VALUES: [&str; 4] = ["trim", "base64_decode", "base64_encode", "hex2bin"];
    let (bytes, end) = (text.as_bytes(), text.floor_char_boundary(open + REACH));
    // For each inner list, whether its present item is a name.
    let (mut position, mut inner, mut at) = (0, Vec::<bool>::new(), open + 1);
    while at < end {
        match bytes[at] {
            quote @ (b'\'' | b'"') => {
                let start = at + 1;
                at = start;
                while at < end && bytes[at] != quote {
                    at += if bytes[at] == b'\\' { 2 } else { 1 };
                }
                if positions.contains(&position) && inner.last() != Some(&true) {
                    secrets.push(start..at.min(end).max(start));
                }
            }
            b'(' | b'[' | b'{' => {
                let follows_name = bytes[at - 1].is_ascii_alphanumeric() || b"_])".contains(&bytes[at - 1]);
                inner.push(follows_name && !TAKE_VALUES.iter().any(|call| text[..at].ends_with(call)));
            }
            b')' | b']' | b'}' if inner.pop().is_none() => return,
            b',' => match inner.last_mut() {
                Some(is_name) => *is_name = false,
                None => position += 1,
            },
            _ => {}
        }
        at += 1;
    }
}
