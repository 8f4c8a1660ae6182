//! The names of the environment variables that a project's templates set. Of their values, only the name of the database connection is kept.

use quick_xml::{Reader, events::Event};

const EXAMPLE: &str = ".env.example";

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct EnvNames {
    by_file: Vec<(&'static str, Vec<String>)>,
    connections: Vec<String>,
}

impl EnvNames {
    /// The variables that the skeleton renamed: the config file that reads each, its former name and its new one.
    pub const RENAMED: [(&str, &str, &str); 4] = [
        ("broadcasting", "BROADCAST_DRIVER", "BROADCAST_CONNECTION"),
        ("cache", "CACHE_DRIVER", "CACHE_STORE"),
        ("filesystems", "FILESYSTEM_DRIVER", "FILESYSTEM_DISK"),
        ("mail", "MAIL_DRIVER", "MAIL_MAILER"),
    ];

    pub const FILES: [&str; 3] = [EXAMPLE, "phpunit.xml", "phpunit.xml.dist"];

    /// Does nothing for a path that is none of [`Self::FILES`].
    pub(super) fn add(&mut self, path: &str, text: &str) {
        let Some(file) = Self::FILES.into_iter().find(|file| *file == path) else { return };
        let variables = if file == EXAMPLE { of_dotenv(text) } else { of_phpunit(text) };
        let connections = variables.iter().filter(|(name, _)| name == "DB_CONNECTION");
        self.connections.extend(connections.map(|(_, value)| value.trim_matches([' ', '"', '\'']).to_owned()));
        self.by_file.push((file, variables.into_iter().map(|(name, _)| name).collect()));
    }

    /// What the files give `DB_CONNECTION`.
    pub fn connections(&self) -> &[String] {
        &self.connections
    }

    /// Whether `.env.example`, or a config of PHPUnit's, sets a variable.
    pub fn sets(path: &str, text: &str, name: &str) -> bool {
        let names = if path == EXAMPLE { of_dotenv(text) } else { of_phpunit(text) };
        names.iter().any(|(found, _)| found == name)
    }

    /// The files that set a variable.
    pub fn files_with(&self, name: &str) -> impl Iterator<Item = &'static str> {
        self.by_file.iter().filter(move |(_, names)| names.iter().any(|known| known == name)).map(|(file, _)| *file)
    }

    pub fn is_in_example(&self, name: &str) -> bool {
        self.files_with(name).any(|file| file == EXAMPLE)
    }
}

fn of_dotenv(text: &str) -> Vec<(String, String)> {
    let variables =
        text.lines().filter_map(|line| line.trim().split_once('=')).filter(|(name, _)| !name.starts_with('#'));
    variables.map(|(name, value)| (name.trim_start_matches("export ").trim().to_owned(), value.to_owned())).collect()
}

/// Stops at a fault, since PHPUnit would not run with such a file.
fn of_phpunit(text: &str) -> Vec<(String, String)> {
    let (mut reader, mut names) = (Reader::from_str(text), Vec::new());
    loop {
        match reader.read_event() {
            Ok(Event::Start(tag) | Event::Empty(tag)) if matches!(tag.name().as_ref(), "env" | "server") => {
                let attribute = |key| tag.try_get_attribute(key).ok().flatten().map(|found| found.value.into_owned());
                names.extend(attribute("name").map(|name| (name, attribute("value").unwrap_or_default())));
            }
            Ok(Event::Eof) | Err(_) => return names,
            Ok(_) => {}
        }
    }
}
