//! `--online`, against a Composer repository on loopback.

use std::{
    io::{BufRead, BufReader, Read, Write},
    net::{TcpListener, TcpStream},
    sync::{Arc, Mutex},
    thread,
};

use serde_json::{Value, json};

use crate::{
    made_up_package::{BREAKS, NEW, OLD, USES, app_with, found, lock_with, locked, release, verdict, zipped},
    support::{App, ascend, run},
};

const DATE: &str = "Mon, 05 Jan 2026 10:00:00 GMT";

struct Repository {
    url: String,
    /// The status and path of each answer.
    log: Arc<Mutex<Vec<String>>>,
}

impl Repository {
    /// `answer` gives the status, the further headers and the body for a path.
    fn serve(answer: impl Fn(&str) -> (u16, String, Vec<u8>) + Send + 'static) -> Self {
        Self::serve_over("http", |stream| stream, answer)
    }

    fn serve_over<S: Read + Write>(
        scheme: &str,
        wrap: impl Fn(TcpStream) -> S + Send + 'static,
        answer: impl Fn(&str) -> (u16, String, Vec<u8>) + Send + 'static,
    ) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let (url, log) = (format!("{scheme}://{}", listener.local_addr().unwrap()), Arc::new(Mutex::new(Vec::new())));
        let written = log.clone();
        thread::spawn(move || {
            for mut stream in listener.incoming().flatten().take(100).map(wrap) {
                let head: Vec<String> = BufReader::new(&mut stream)
                    .lines()
                    .map_while(Result::ok)
                    .take_while(|line| !line.is_empty())
                    .collect();
                let Some(path) = head.first().and_then(|line| line.split(' ').nth(1)) else { continue };
                let is_known = head.iter().any(|line| line.eq_ignore_ascii_case(&format!("if-modified-since: {DATE}")));
                let (status, headers, body) = if is_known { (304, String::new(), Vec::new()) } else { answer(path) };
                written.lock().unwrap().push(format!("{status} {path}"));
                let length = body.len();
                _ = write!(
                    stream,
                    "HTTP/1.1 {status} X\r\nConnection: close\r\nLast-Modified: {DATE}\r\nContent-Length: {length}\r\n{headers}\r\n"
                );
                _ = stream.write_all(&body);
            }
        });
        Self { url, log }
    }

    fn take_log(&self) -> Vec<String> {
        let mut log = std::mem::take(&mut *self.log.lock().unwrap());
        log.sort();
        log
    }

    fn audit(&self, app: &App, cache: &App, arguments: &[&str]) -> Value {
        let mut command = ascend(app.path());
        command.args(["audit", "--format=json", "--repository", &self.url]).args(arguments);
        run(command.env("XDG_CACHE_HOME", cache.path()).env("LOCALAPPDATA", cache.path())).json()
    }
}

fn packagist(path: &str) -> (u16, String, Vec<u8>) {
    let dist = |version: &str| json!({"type": "zip", "url": format!("/zipball/{version}")});
    let body = |body: Value| (200, String::new(), body.to_string().into_bytes());
    match path {
        "/packages.json" => body(json!({"packages": [], "metadata-url": "/p2/%package%.json"})),
        "/p2/acme/tags.json" => body(json!({"minified": "composer/2.0", "packages": {"acme/tags": [
            {"version": "2.1.0", "dist": dist("2.1.0"), "require": {"illuminate/support": "^11.0|^12.0"}},
            {"version": "1.2.0", "dist": dist("1.2.0"), "require": {"illuminate/support": "^11.0"}},
        ]}})),
        "/zipball/2.1.0" => (302, "Location: /files/new\r\n".to_owned(), Vec::new()),
        "/files/new" => (200, String::new(), zipped(&release(NEW))),
        "/zipball/1.2.0" => (200, String::new(), zipped(&release(OLD))),
        _ => (404, String::new(), Vec::new()),
    }
}

fn app_that_must_move() -> App {
    let (app, mut tags, mut unknown) = (app_with(USES), locked("1.2.0"), locked("1.0.0"));
    tags["require"] = json!({"illuminate/support": "^11.0"});
    unknown["name"] = "acme/unknown".into();
    let private =
        json!({"name": "acme/secret", "version": "1.0.0", "notification-url": "https://repo.acme.test/downloads/"});
    app.with("composer.lock", lock_with(&[tags, unknown, private]))
}

#[test]
fn lists_and_archives_are_fetched_once_and_only_for_public_packages() {
    let (repository, app, cache) = (Repository::serve(packagist), app_that_must_move(), App::empty());
    let answer = repository.audit(&app, &cache, &["--online"]);
    assert_eq!(found(&answer["data"]), BREAKS);
    assert_eq!((&verdict(&answer["data"])["suggested"], &answer["warnings"]), (&json!("2.1.0"), &json!([])));
    let first = [
        "200 /files/new",
        "200 /p2/acme/tags.json",
        "200 /packages.json",
        "200 /zipball/1.2.0",
        "302 /zipball/2.1.0",
        "404 /p2/acme/unknown.json",
    ];
    assert_eq!(repository.take_log(), first);

    assert_eq!(found(&repository.audit(&app, &cache, &["--online"])["data"]), BREAKS);
    assert_eq!(repository.take_log(), ["304 /p2/acme/tags.json", "304 /packages.json", "404 /p2/acme/unknown.json"]);
}

#[test]
fn nothing_is_fetched_without_the_option_and_a_project_cannot_give_it() {
    let (repository, app, cache) = (Repository::serve(packagist), app_that_must_move(), App::empty());
    assert_eq!(verdict(&repository.audit(&app, &cache, &[])["data"])["status"], "blocked");
    for setting in
        ["online = true".to_owned(), format!("repository = '{}'", repository.url), "sources = '/'".to_owned()]
    {
        app.write("ascend.toml", setting);
        assert!(repository.audit(&app, &cache, &[])["error"]["message"].as_str().unwrap().contains("may not"));
    }
    assert_eq!(repository.take_log(), [""; 0]);
}

#[test]
fn a_failing_repository_is_tried_again_and_then_named() {
    let (repository, app) = (Repository::serve(|_| (503, String::new(), Vec::new())), app_that_must_move());
    let answer = repository.audit(&app, &App::empty(), &["--online"]);
    assert!(answer["warnings"][0].as_str().unwrap().starts_with("The repository failed (it answers 503)"));
    assert_eq!(verdict(&answer["data"])["status"], "blocked");
    assert_eq!(repository.take_log(), ["503 /packages.json"; 3]);
}

#[test]
fn a_repository_may_list_everything_in_one_file_keyed_by_version() {
    let repository = Repository::serve(|path| match path {
        "/packages.json" => {
            let release =
                json!({"require": {"illuminate/support": "^12.0"}, "dist": {"type": "zip", "url": "/files/gone"}});
            (200, String::new(), json!({"packages": {"acme/tags": {"2.0.0": release}}}).to_string().into_bytes())
        }
        _ => packagist(path),
    });
    let data = &repository.audit(&app_that_must_move(), &App::empty(), &["--online"])["data"];
    assert_eq!((&verdict(data)["suggested"], &verdict(data)["scanned"]), (&json!("2.0.0"), &json!("no")));
    assert!(data["skipped"][0]["reason"].as_str().unwrap().ends_with("the archive is not there"));
}

/// Only there do the system's certificates come from a file that a test can name.
#[cfg(target_os = "linux")]
mod tls {
    use std::process::Command;

    use rustls::{
        ServerConfig, ServerConnection, StreamOwned,
        pki_types::{CertificateDer, PrivateKeyDer, pem::PemObject},
    };

    use super::*;

    /// `ours.pem` is an authority that signs `server.pem` for this address, and `other.pem` one that signs nothing.
    fn certificates(address: &str) -> App {
        let folder = App::empty();
        let signed = format!(
            "-CA ours.pem -CAkey ours.key -addext subjectAltName=IP:{address} -addext basicConstraints=CA:FALSE"
        );
        for (name, more) in [("ours", ""), ("other", ""), ("server", &signed)] {
            let arguments = format!(
                "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN={name} -keyout {name}.key -out {name}.pem {more}"
            );
            let made = Command::new("openssl").args(arguments.split_whitespace()).current_dir(folder.path()).output();
            assert!(made.as_ref().is_ok_and(|made| made.status.success()), "{made:?}");
        }
        folder
    }

    fn serve(certificates: &App, answer: impl Fn(&str) -> (u16, String, Vec<u8>) + Send + 'static) -> Repository {
        let certificate = CertificateDer::from_pem_file(certificates.path().join("server.pem")).unwrap();
        let key = PrivateKeyDer::from_pem_file(certificates.path().join("server.key")).unwrap();
        #[expect(deprecated, reason = "it is the provider that the product has")]
        let builder = ServerConfig::builder_with_provider(Arc::new(rustls::crypto::ring::default_provider()));
        let builder = builder.with_safe_default_protocol_versions().unwrap().with_no_client_auth();
        let config = Arc::new(builder.with_single_cert(vec![certificate], key).unwrap());
        let wrap = move |stream| StreamOwned::new(ServerConnection::new(config.clone()).unwrap(), stream);
        Repository::serve_over("https", wrap, answer)
    }

    fn audit_trusting(authority: &str, certificates: &App, repository: &Repository) -> Value {
        let (app, cache) = (app_that_must_move(), App::empty());
        let mut command = ascend(app.path());
        command.args(["audit", "--format=json", "--online", "--repository", &repository.url]);
        command.env("SSL_CERT_FILE", certificates.path().join(authority)).env_remove("SSL_CERT_DIR");
        run(command.env("XDG_CACHE_HOME", cache.path())).json()
    }

    #[test]
    #[ignore = "needs OpenSSL"]
    fn only_a_certificate_that_is_trusted_and_for_this_host_is_accepted() {
        let (right, misnamed) = (certificates("127.0.0.1"), certificates("127.0.0.2"));
        let answer = audit_trusting("ours.pem", &right, &serve(&right, packagist));
        assert_eq!(found(&answer["data"]), BREAKS);
        assert_eq!(answer["warnings"], json!([]));

        for (authority, certificates, cause) in
            [("other.pem", &right, "no authority that this system trusts"), ("ours.pem", &misnamed, "not valid for")]
        {
            let repository = serve(certificates, packagist);
            let answer = audit_trusting(authority, certificates, &repository);
            let warning = answer["warnings"][0].as_str().unwrap();
            assert!(warning.contains(cause) && warning.contains("the built-in data stands in"), "{warning}");
            assert_eq!(verdict(&answer["data"])["status"], "blocked");
            assert_eq!(repository.take_log(), [""; 0]);
        }
    }

    #[test]
    #[ignore = "needs OpenSSL"]
    fn no_redirect_leaves_tls() {
        let (certificates, plain) = (certificates("127.0.0.1"), Repository::serve(packagist));
        let target = plain.url.clone();
        let secure = serve(&certificates, move |path| (302, format!("Location: {target}{path}\r\n"), Vec::new()));
        let answer = audit_trusting("ours.pem", &certificates, &secure);
        assert!(answer["warnings"][0].as_str().unwrap().contains("an address without TLS"), "{answer}");
        assert_eq!(plain.take_log(), [""; 0]);
    }
}
