//! The names of the environment variables that a project's templates set. Their values are never kept.

use quick_xml::{Reader, events::Event};

const EXAMPLE: &str = ".env.example";

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct EnvNames(Vec<(&'static str, Vec<String>)>);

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
        let file = Self::FILES.into_iter().find(|file| *file == path);
        self.0.extend(file.map(|file| (file, if file == EXAMPLE { of_dotenv(text) } else { of_phpunit(text) })));
    }

    /// Whether `.env.example`, or a config of PHPUnit's, sets a variable.
    pub fn sets(path: &str, text: &str, name: &str) -> bool {
        let names = if path == EXAMPLE { of_dotenv(text) } else { of_phpunit(text) };
        names.iter().any(|found| found == name)
    }

    /// The files that set a variable.
    pub fn files_with(&self, name: &str) -> impl Iterator<Item = &'static str> {
        self.0.iter().filter(move |(_, names)| names.iter().any(|own| own == name)).map(|(file, _)| *file)
    }

    pub fn is_in_example(&self, name: &str) -> bool {
        self.files_with(name).any(|file| file == EXAMPLE)
    }
}

fn of_dotenv(text: &str) -> Vec<String> {
    let names = text.lines().filter_map(|line| Some(line.split_once('=')?.0.trim()));
    names.filter(|name| !name.starts_with('#')).map(|name| name.trim_start_matches("export ").to_owned()).collect()
}

/// Stops at a fault, since PHPUnit would not run with such a file.
fn of_phpunit(text: &str) -> Vec<String> {
    let (mut reader, mut names) = (Reader::from_str(text), Vec::new());
    loop {
        match reader.read_event() {
            Ok(Event::Start(tag) | Event::Empty(tag)) if matches!(tag.name().as_ref(), "env" | "server") => {
                let name = tag.try_get_attribute("name").ok().flatten();
                names.extend(name.map(|name| name.value.into_owned()));
            }
            Ok(Event::Eof) | Err(_) => return names,
            Ok(_) => {}
        }
    }
}
