use super::{routes, schema};
use crate::{
    php::{Key, PhpFile},
    semantic::AppIndex,
};

/// What only a few of an app's files are about. An edit to any other has no effect on it.
#[derive(Clone, Copy)]
pub enum Topic {
    Routes,
    Migrations,
}

impl Topic {
    pub const ALL: [Self; 2] = [Self::Routes, Self::Migrations];

    pub fn key(self) -> Key {
        Key::of(["@routes", "@migrations"][self as usize])
    }

    pub fn covers(self, file: &PhpFile) -> bool {
        match self {
            Self::Routes => routes::are_mentioned_in(file),
            Self::Migrations => schema::migration_in(file).is_some(),
        }
    }

    pub(super) fn files<'a>(self, app: &AppIndex<'a>) -> impl Iterator<Item = &'a PhpFile> {
        app.files_under(self.key()).filter(move |file| self.covers(file))
    }
}
