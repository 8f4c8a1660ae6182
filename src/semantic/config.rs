//! Recognises the code that reads a setting.

use std::borrow::Cow;

use super::{AppIndex, evaluate::argument, names::CONFIG_FACADE};
use crate::php::{Key, Kind, Node};

const CONFIG: Key = Key::of("config");

impl<'a> AppIndex<'a> {
    /// The expression for the key in `config('key')`, `Config::get('key')`, `$config['key']` and the like.
    /// `is_repository` answers for the objects that only their type shows to be the config.
    pub(super) fn config_key_read(&self, read: Node<'a>, is_repository: impl Fn(Node<'a>) -> bool) -> Option<Node<'a>> {
        let is_config = |object: Node<'a>| {
            let is_service = |name: Option<Node>| name.and_then(Node::string) == Some("config");
            let is_evident = match object.kind() {
                Kind::ClassName(_) => self.unalias(object.key()) == CONFIG_FACADE,
                Kind::FunctionCall if object.key() == CONFIG => object.argument(0).is_none(),
                Kind::FunctionCall => object.key() == const { Key::of("app") } && is_service(object.argument(0)),
                _ => false,
            };
            is_evident || is_repository(object)
        };
        match read.kind() {
            Kind::FunctionCall if read.key() == CONFIG => argument(read, 0, "key"),
            Kind::Index => read.child(1).filter(|_| read.child(0).is_some_and(is_config)),
            Kind::MethodCall | Kind::StaticCall if read.key() == const { Key::of("get") } => {
                argument(read, 0, "key").filter(|_| read.receiver().is_some_and(is_config))
            }
            _ => None,
        }
    }
}

impl<'a> super::World<'a> {
    /// The key of the setting that this code reads.
    pub fn setting_key(&self, read: Node<'a>) -> Option<Cow<'a, str>> {
        let is_repository =
            |object| self.value(object).classes().any(|class| self.acts_as(class, super::names::CONFIG));
        self.app.text(self.app.config_key_read(read, is_repository)?)
    }

    /// The expression in a config file that this code reads.
    pub fn setting(&self, read: Node<'a>) -> Option<Node<'a>> {
        self.app.config(&self.setting_key(read)?)
    }
}
