//! The config keys, Blade directives and components of a package that moves.

use super::{Break, rule};
use crate::{
    api::{ApiClass, extract::value_hash, format},
    kb::Level,
    php::{Flags, Key, KeySet, Kind, Member, MemberKind, Node, PhpFile, Span},
    scan::Scanner,
    semantic::{World, usage::Use},
};

const SETTINGS: Key = Key::of(format::SETTINGS);
const BLADE: Key = Key::of(format::BLADE);

fn has(world: &World, block: Key, name: &str) -> bool {
    world.api.pooled(block, MemberKind::Property, Key::exact(name)).is_some()
}

fn parent_of(key: &str) -> Option<&str> {
    Some(key.rsplit_once('.')?.0)
}

impl<'a> Scanner<'a> {
    pub(in crate::scan) fn check_registered(&self, file: &'a PhpFile, breaks: &mut Vec<Break<'a>>) {
        if let Some(name) = file.path.strip_prefix(self.app.config_folder).and_then(|path| path.strip_suffix(".php")) {
            let keys_of = |settings: ApiClass<'a>| {
                let is_in_file = move |key: &&Member| key.name.text.split('.').next() == Some(name);
                settings.members().filter(is_in_file).map(move |key| (settings.library, key))
            };
            let keys_in = |world: &World<'a>| world.api.classes(SETTINGS).flat_map(keys_of).collect::<Vec<_>>();
            let (mut seen, new) = (KeySet::default(), keys_in(self.target()).into_iter());
            let old = self.on_the_way().flat_map(keys_in).filter(|(_, key)| seen.insert(key.name.key));
            breaks.extend(old.filter_map(|(library, key)| self.unread_key(library, key)));
            breaks.extend(new.filter_map(|(library, key)| self.missing_key(library, key)));
        }
        if self.start().api.class(BLADE).is_some() {
            breaks.extend(self.removed_components(file));
            breaks.extend(file.directives.iter().filter_map(|found| self.removed_directive(file, found.name)));
        }
    }

    /// The start and the stops before the target. What any of them reads, a step from there would report as unread.
    fn on_the_way(&self) -> impl Iterator<Item = &World<'a>> {
        self.worlds[self.upgrade.start()..self.worlds.len() - 1].iter().map(AsRef::as_ref)
    }

    fn unread_key(&self, library: usize, old: &Member) -> Option<Break<'a>> {
        let key = old.name.text.as_str();
        let is_gone = |key: &str| {
            let before =
                self.on_the_way().find_map(|world| world.api.pooled(SETTINGS, MemberKind::Property, Key::exact(key)));
            before.is_some_and(|(_, key)| !key.flags.contains(Flags::VIRTUAL)) && !has(self.target(), SETTINGS, key)
        };
        // What lies below a key that is gone is reported with it.
        let is_topmost = !std::iter::successors(parent_of(key), |key| parent_of(key)).any(is_gone);
        let value = self.app.config(key).filter(|_| is_gone(key) && is_topmost)?;
        let is_default = old.default.as_deref() == Some(&value_hash(value));
        let release = self.cause(Some(library), self.first_stop(|world| !has(world, SETTINGS, key)));
        let (level, loss) =
            if is_default { (Level::Note, "") } else { (Level::Warning, ", so this value has no effect") };
        let message = format!("{release} no longer reads `{key}`{loss}.");
        Some(Break::new(rule::CONFIG_KEY_UNREAD, key.to_owned(), key_of(value), level, release, message))
    }

    fn missing_key(&self, library: usize, new: &Member) -> Option<Break<'a>> {
        let key = new.name.text.as_str();
        let is_needed = new.flags.contains(Flags::ABSTRACT) && !has(self.start(), SETTINGS, key);
        let mut ancestors = std::iter::successors(parent_of(key), |key| parent_of(key));
        let (holder, array) = ancestors.find_map(|ancestor| Some((ancestor, self.app.config(ancestor)?)))?;
        // Laravel fills in a whole group that the app's file lacks.
        let is_filled_in = !holder.contains('.') && parent_of(key) != Some(holder);
        let is_lacking = array.kind() == Kind::Array && !array.has_computed_keys() && self.app.config(key).is_none();
        let is_spread = array.children().any(|item| item.kind() == Kind::Spread);
        (is_needed && is_lacking && !is_filled_in && !is_spread).then(|| {
            let release = self.cause(Some(library), self.first_stop(|world| has(world, SETTINGS, key)));
            let message = format!("{release} reads `{key}`, and gets null since this file does not set it.");
            Break::new(rule::CONFIG_KEY_MISSING, key.to_owned(), key_of(array), Level::Warning, release, message)
        })
    }

    fn removed_components(&self, file: &'a PhpFile) -> Vec<Break<'a>> {
        let registered = self
            .start()
            .api
            .classes(BLADE)
            .flat_map(|block| block.members().map(move |name| (block.library, &name.name.text)));
        let gone = registered.filter(|(_, tag)| tag.starts_with("x-") && !has(self.target(), BLADE, tag));
        // Most templates use none of them, and need not be read as HTML.
        let used = gone.filter(|(_, tag)| {
            file.path.ends_with(".blade.php") && file.mentions(tag) && !self.has_component(&tag[2..])
        });
        let places = used.flat_map(|(library, tag)| {
            file.markup()
                .tags
                .iter()
                .filter(move |found| file.text(found.name) == tag)
                .map(move |found| (library, tag, found.name))
        });
        let report = |(library, tag, span): (usize, &smol_str::SmolStr, Span)| {
            let release = self.cause(Some(library), self.first_stop(|world| !has(world, BLADE, tag)));
            let message = format!("{release} no longer registers `<{tag}>`.");
            let mut found =
                Break::new(rule::COMPONENT_REMOVED, tag.to_string(), file.root(), Level::Warning, release, message);
            found.hit.span = span;
            found
        };
        places.map(report).collect()
    }

    /// Whether the app has a view or a registration for a component.
    fn has_component(&self, name: &str) -> bool {
        let view = format!("/components/{}.blade.php", name.replace('.', "/"));
        let names_it = |call: Node| call.arguments().any(|argument| argument.value.string() == Some(name));
        self.app.paths().any(|path| path.ends_with(&view))
            || self.app.nodes_named(const { Key::of("component") }).any(names_it)
    }

    fn removed_directive(&self, file: &'a PhpFile, name: Span) -> Option<Break<'a>> {
        let directive = format!("@{}", file.text(name));
        let (library, _) = self.start().api.pooled(BLADE, MemberKind::Property, Key::exact(&directive))?;
        let is_apps_own = || self.app.has_use(Use::Directive, Key::exact(file.text(name)));
        let compiler = const { Key::of(r"Illuminate\View\Compilers\BladeCompiler") };
        let is_laravels =
            self.target().real(compiler, MemberKind::Method, Key::of(&format!("compile{}", file.text(name))));
        if has(self.target(), BLADE, &directive) || is_laravels.is_some() || is_apps_own() {
            return None;
        }
        let release = self.cause(Some(library), self.first_stop(|world| !has(world, BLADE, &directive)));
        let message = format!("`{directive}` is no directive in {release}, so Blade prints it as text.");
        let span = Span { start: name.start - 1, ..name };
        let mut found =
            Break::new(rule::DIRECTIVE_REMOVED, directive, file.node_at(span), Level::Error, release, message);
        found.hit.span = span;
        Some(found)
    }
}

/// The key that a value stands behind, or else the value.
fn key_of(value: Node<'_>) -> Node<'_> {
    value.parent().filter(|pair| pair.kind() == Kind::Pair).and_then(|pair| pair.child(0)).unwrap_or(value)
}
