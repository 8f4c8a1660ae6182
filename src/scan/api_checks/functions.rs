//! Functions and global constants that are gone, and the app's helpers and macros that the framework now has too.

use super::{Break, arguments::refuses_call, instead, rule};
use crate::{
    api::{FRAMEWORK, PHP},
    kb::Level,
    php::{Flags, Key, Kind, MemberKind, Node},
    scan::Scanner,
    semantic::{evaluate::project_path, guards::is_guarded, names::FACADE, world::World},
};

impl<'a> Scanner<'a> {
    pub(super) fn check_global(&self, node: Node<'a>) -> Option<Break<'a>> {
        let known = || self.baselines().filter_map(|world| Some((world, world.global(node)?)));
        // A call that the start refuses may be left over from an earlier release.
        let accepting =
            known().find(|(world, old)| self.upgrade.start() == 0 || !refuses_call(world, node, old.member));
        let old = accepting.or_else(|| known().next()).map(|(_, old)| old);
        let Some(new) = self.target().global(node) else {
            let (old, stop) = (old?, self.first_stop(|world| world.global(node).is_none()));
            let replacement = self.worlds[stop - 1].global(node).and_then(|last| last.member.replacement.as_deref());
            let symbol = old.member.kind.spell(&old.member.name.text);
            let release = self.cause(old.library, stop);
            let message = format!("`{symbol}` does not exist in {release}{}.", instead(replacement));
            let rule = if node.kind() == Kind::Constant { rule::CONSTANT_REMOVED } else { rule::FUNCTION_REMOVED };
            return Some(Break::new(rule, symbol, node, Level::Error, release, message));
        };
        let (library, symbol) = (new.library?, new.member.kind.spell(&new.member.name.text));
        // The model holds no parameters for PHP's own functions.
        if self.api.library(library).name != PHP
            && let Some(old) = old
            && let Some(found) =
                self.check_arguments(node, old.member, |world| Some(world.global(node)?.member), &symbol, new.library)
        {
            return Some(found);
        }
        let is_deprecated =
            |world: &World<'a>| world.global(node).is_some_and(|found| found.member.flags.contains(Flags::DEPRECATED));
        is_deprecated(self.target())
            .then(|| self.deprecation(node, symbol, library, new.member.replacement.as_deref(), is_deprecated))
    }

    /// An app's own function, where a library now declares one of the same name first.
    pub(super) fn check_helper(&self, declaration: Node<'a>) -> Option<Break<'a>> {
        let from_library = |world: &World<'a>| world.api.global(MemberKind::Function, declaration.key());
        let (library, theirs) = from_library(self.target())?;
        let is_php = self.api.library(library).name == PHP;
        let is_conditional = is_guarded(declaration) || declaration.ancestors().any(|node| node.kind() == Kind::If);
        // The model has each version's last release. The app is on an earlier one if a rule says so, or if it can
        // have Composer load the function without a test.
        let symbol = format!("{}()", theirs.name);
        let mut of_late_releases = self.rules.scheduled.iter().filter(|scheduled| scheduled.rule.since.is_some());
        let is_autoloaded = || {
            let files = self.composer.manifest.autoload["files"].as_array().into_iter().flatten();
            files.filter_map(|file| file.as_str()).any(|file| project_path(file) == declaration.file.path)
        };
        let is_still_ahead = self.api.library(library).name == FRAMEWORK
            && self.upgrade.from != self.upgrade.to
            && ((!is_conditional && is_autoloaded())
                || of_late_releases.any(|scheduled| scheduled.rule.detection.api.include(&symbol)));
        let was_shadowed = !is_still_ahead
            && from_library(self.start())
                .is_some_and(|(_, old)| is_php || !is_conditional || old.params == theirs.params);
        if was_shadowed || (!is_php && self.is_loaded_before_vendor(declaration)) {
            return None;
        }
        let stop = self.first_stop(|world| from_library(world).is_some());
        let release = self.cause(Some(library), stop);
        let (level, consequence) = match (is_conditional, is_php) {
            (false, _) => (Level::Error, "declaring it again is a fatal error"),
            // A guarded copy of one of PHP's functions is a polyfill.
            (true, true) => return None,
            (true, false) => (Level::Warning, "this one is never declared and its callers get the other"),
        };
        let signature = if is_php { symbol.clone() } else { theirs.signature() };
        let message = format!("{release} has its own `{signature}`, so {consequence}.");
        Some(Break::new(rule::HELPER_SHADOWED, symbol, declaration, level, release, message))
    }

    /// Whether an entry script requires the function's file above Composer's autoloader.
    fn is_loaded_before_vendor(&self, declaration: Node) -> bool {
        let file_name = declaration.file.path.rsplit('/').next().unwrap_or_default();
        ["public/index.php", "bootstrap/autoload.php"].iter().filter_map(|path| self.app.file(path)).any(|script| {
            let includes = script.root().subtree().filter(|node| node.kind() == Kind::Include);
            let helpers = format!("*{file_name}");
            includes
                .take_while(|include| !include.mentions(["*vendor/autoload*"]))
                .any(|include| include.mentions([helpers.as_str()]))
        })
    }

    /// `Collection::macro('name', ...)`, where the class now has a real method of that name.
    pub(super) fn check_macro(&self, call: Node<'a>) -> Option<Break<'a>> {
        let name = call.argument(0)?.string()?;
        let real = |world: &World<'a>| {
            let found = world
                .lookup(world.receiver(call).classes().next()?, MemberKind::Method, Key::of(name), name, None)
                .found()?;
            let is_own_method =
                found.forwarded_to.is_none() || world.receiver(call).classes().any(|class| world.is_a(class, FACADE));
            (is_own_method && !found.has(Flags::VIRTUAL) && found.node().is_none()).then_some(found)
        };
        let found = real(self.target()).filter(|_| real(self.start()).is_none())?;
        let stop = self.first_stop(|world| real(world).is_some());
        let release = self.cause(found.owner.library(), stop);
        let message = format!("{release} has a real `{}`, so this macro is never called.", found.member.signature());
        Some(Break::new(rule::MACRO_SHADOWED, found.symbol(), call, Level::Warning, release, message))
    }
}
