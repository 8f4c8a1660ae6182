//! Ways in which an app's code uses a name. Finding them takes a pass over all code, made only when one is asked for.

use super::index::{AppIndex, class_named_by};
use crate::php::{Flags, Key, Kind, MemberKind, Node, PhpFile};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Use {
    /// It adds a method of that name to another class, as a macro or a query scope.
    Extension,
    /// It makes the class with `class_alias()`.
    ClassAlias,
    /// It registers a Blade directive of that name.
    Directive,
    /// An Eloquent relation is loaded by the model's key.
    Relation,
    /// It calls the method or reads the property.
    Member,
    WrittenProperty,
}

const RELATIONS: [Key; 10] = [
    Key::of("belongsTo"),
    Key::of("belongsToMany"),
    Key::of("hasMany"),
    Key::of("hasManyThrough"),
    Key::of("hasOne"),
    Key::of("hasOneThrough"),
    Key::of("morphMany"),
    Key::of("morphOne"),
    Key::of("morphToMany"),
    Key::of("morphedByMany"),
];

impl Use {
    pub const ALL: [Self; 6] =
        [Self::Extension, Self::ClassAlias, Self::Directive, Self::Relation, Self::Member, Self::WrittenProperty];

    /// The names that a file uses in this way.
    pub fn names_in(self, app: &AppIndex, file: &PhpFile) -> Vec<Key> {
        let calls = |name: Key| file.nodes_named(name).filter(|node| node.is_call());
        match self {
            Self::Extension => {
                let macros = calls(const { Key::of("macro") }).filter_map(|call| call.argument(0)?.string());
                let mixins =
                    calls(const { Key::of("mixin") }).filter_map(|call| app.class(call.argument(0)?.receiver()?.key()));
                let mixed_in = mixins.flat_map(|mixin| &mixin.class.members).map(|member| member.name.key);
                macros.chain(scopes_in(file)).map(Key::of).chain(mixed_in).collect()
            }
            Self::ClassAlias => {
                calls(const { Key::of("class_alias") }).filter_map(|call| class_named_by(call.argument(1)?)).collect()
            }
            Self::Directive => {
                let registrations = const { Key::all(["directive", "if"]) }.into_iter().flat_map(calls);
                let names =
                    registrations.filter(|call| call.is_method_call()).filter_map(|call| call.argument(0)?.string());
                names.map(Key::exact).collect()
            }
            Self::Relation => {
                let keyed_end = |call: Node| match call.is_named(&["belongsTo"]) {
                    true => call.argument(0).and_then(class_named_by),
                    false => call.enclosing_class().map(|class| class.name.key),
                };
                RELATIONS.into_iter().flat_map(calls).filter_map(keyed_end).collect()
            }
            Self::Member | Self::WrittenProperty => {
                file.code().filter(|node| member_use(*node) == Some(self)).map(Node::key).collect()
            }
        }
    }
}

fn member_use(node: Node) -> Option<Use> {
    match node.kind() {
        Kind::Property | Kind::StaticProperty if node.is_written() => Some(Use::WrittenProperty),
        Kind::MethodCall | Kind::StaticCall | Kind::Property | Kind::StaticProperty => Some(Use::Member),
        _ => None,
    }
}

/// The `active` of each `scopeActive()`.
fn scopes_in(file: &PhpFile) -> impl Iterator<Item = &str> {
    let members = file.classes.iter().flat_map(|class| &class.members);
    let methods = members.filter(|member| member.kind == MemberKind::Method && !member.flags.contains(Flags::VIRTUAL));
    let halves = methods.filter_map(|method| method.name.text.split_at_checked("scope".len()));
    halves.filter(|(start, _)| start.eq_ignore_ascii_case("scope")).map(|(_, name)| name)
}
