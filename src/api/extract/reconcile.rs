//! What only a comparison of a package's releases can tell.

use super::{
    Surface, add_once, block,
    package::{ANY_NAME, WORDS},
};
use crate::{
    api::format::{BLADE, MACROS, SETTINGS},
    php::{Class, ClassKind, Flags, Key, KeyMap, KeySet, Member, MemberKind, Name},
};

/// Call this once with all releases, oldest first.
pub fn reconcile(releases: &mut [Surface]) {
    for position in 0..releases.len() {
        let words = releases[position].remove(WORDS).into_iter().flat_map(|words| words.members);
        let words: KeySet = words.map(|word| word.name.key).collect();
        let (earlier, later) = releases.split_at_mut(position);
        let with_losses = groups_that_lose_a_key(earlier.last(), &later[0]);
        for setting in later[0].get_mut(SETTINGS).into_iter().flat_map(|settings| &mut settings.members) {
            // The package must cope with null there. That matters only if the value was under another key before.
            if setting.flags.contains(Flags::OPTIONAL) && !with_losses.contains(&group_of(setting)) {
                setting.flags -= Flags::ABSTRACT;
            }
            setting.flags -= Flags::OPTIONAL;
            // A key that the code never names may be an example, in a list of the app's own choosing.
            setting.flags.set(Flags::VIRTUAL, !words.contains(&last_word(setting)));
        }
        if let Some(old) = earlier.last_mut() {
            keep_what_may_remain(old, &mut later[0], &words);
            name_successors(old, &later[0]);
        }
    }
}

fn group_of(setting: &Member) -> Key {
    Key::exact(setting.name.text.rsplit_once('.').unwrap_or_default().0)
}

fn groups_that_lose_a_key(old: Option<&Surface>, new: &Surface) -> KeySet {
    let kept = new.get(SETTINGS).map(member_names).unwrap_or_default();
    let settings = old.and_then(|old| old.get(SETTINGS)).into_iter().flat_map(|settings| &settings.members);
    settings.filter(|setting| !kept.contains(&setting.name.key)).map(group_of).collect()
}

fn last_word(member: &Member) -> Key {
    let name = member.name.text.rsplit(['.', ':']).next().unwrap_or_default();
    Key::exact(name.strip_prefix('@').or(name.strip_prefix("x-")).unwrap_or(name))
}

/// A macro, directive or config key is gone only if the new code has no string with its name, and computes none.
fn keep_what_may_remain(old: &Surface, new: &mut Surface, words: &KeySet) {
    let is_registry =
        |class: &&Class| [SETTINGS, BLADE].contains(&&*class.name.text) || class.name.text.ends_with(MACROS);
    for registry in old.values().filter(is_registry) {
        let successor = new.get(&registry.name.text.to_lowercase());
        let is_computed =
            successor.is_some_and(|class| class.members.iter().any(|member| member.name.text == ANY_NAME));
        for member in registry.members.iter().filter(|member| is_computed || words.contains(&last_word(member))) {
            add_once(block(new, &registry.name.text), Member { flags: Flags::VIRTUAL, ..member.clone() });
        }
    }
}

/// Names what took the place of a class or method, where just one newcomer is declared in the same way.
fn name_successors(old: &mut Surface, new: &Surface) {
    let added = new.iter().filter(|(name, _)| !old.contains_key(*name) && !name.contains(['@', '#']));
    let added: Vec<(&Class, KeySet)> = added.map(|(_, class)| (class, member_names(class))).collect();
    let retyped = retyped(old, new);
    for (name, class) in old.iter_mut().filter(|(name, _)| !name.contains(['@', '#'])) {
        let Some(kept) = new.get(name) else {
            let taken_for_it = retyped.get(&class.name.key).map_or(&[][..], Vec::as_slice);
            name_new_class(class, &added, taken_for_it);
            continue;
        };
        let lacking = |from: &Class, other: &Class| {
            let is_lost = |method: &&Member| {
                method.kind == MemberKind::Method && other.member(method.kind, method.name.key).is_none()
            };
            from.members.iter().filter(is_lost).cloned().collect::<Vec<_>>()
        };
        let (lost, gained) = (lacking(class, kept), lacking(kept, class));
        let has_same_parents =
            class.parent == kept.parent && class.traits == kept.traits && class.kind != ClassKind::Enum;
        for method in class.members.iter_mut().filter(|method| has_same_parents && method.replacement.is_none()) {
            let is_twin = |other: &&Member| {
                let modifiers = |member: &Member| member.flags - (Flags::CLOSED | Flags::PROBED);
                modifiers(other) == modifiers(method)
                    && (&other.params, &other.declared) == (&method.params, &method.declared)
            };
            let is_the_one = only(lost.iter().filter(is_twin)).is_some_and(|one| one.name == method.name);
            let twin = only(gained.iter().filter(is_twin)).filter(|twin| is_the_one && is_related(twin, method));
            method.replacement = twin.map(|twin| format!("{}()", twin.name).into());
        }
    }
}

/// For each class, those that methods now take or return where they had that one.
fn retyped(old: &Surface, new: &Surface) -> KeyMap<Vec<Name>> {
    let mut retyped: KeyMap<Vec<Name>> = KeyMap::default();
    for (class, kept) in old.iter().filter_map(|(name, class)| Some((class, new.get(name)?))) {
        for (before, after) in class.members.iter().filter_map(|old| Some((old, kept.member(old.kind, old.name.key)?)))
        {
            let params = before.params.iter().zip(&after.params).filter(|_| before.params.len() == after.params.len());
            let types =
                params.map(|(old, new)| (&old.declared, &new.declared)).chain([(&before.declared, &after.declared)]);
            for (old, new) in types {
                if let ([old], [new]) = (&old.classes[..], &new.classes[..])
                    && old.name != new.name
                {
                    retyped.entry(old.name.key).or_default().push(new.name.clone());
                }
            }
        }
    }
    retyped
}

fn only<T>(mut items: impl Iterator<Item = T>) -> Option<T> {
    items.next().filter(|_| items.next().is_none())
}

fn member_names(class: &Class) -> KeySet {
    class.members.iter().map(|member| member.name.key).collect()
}

/// A newcomer with the same short name and all the members is its successor. One that is only like it is a hint.
/// So is the class that the package's own signatures have in its place, and that one overrules any likeness.
fn name_new_class(class: &mut Class, added: &[(&Class, KeySet)], taken_for_it: &[Name]) {
    let is_usual = |name: &&Name| taken_for_it.iter().filter(|other| other == name).count() * 2 > taken_for_it.len();
    if let Some(usual) = taken_for_it.iter().find(is_usual)
        && taken_for_it.iter().all(|name| name.short() != class.name.short())
        && class.successor.is_none()
    {
        class.replacement.get_or_insert_with(|| usual.text.as_str().into());
        return;
    }
    let members = member_names(class);
    let heirs = added.iter().filter(|(newcomer, theirs)| newcomer.kind == class.kind && theirs.is_superset(&members));
    let short = class.name.short();
    let namesake = only(heirs.clone().filter(|(newcomer, _)| newcomer.name.short() == short));
    let twin = || only(heirs.clone().filter(|(_, theirs)| members.len() >= 3 && *theirs == members));
    let longer = || only(heirs.clone().filter(|(newcomer, _)| newcomer.name.short().starts_with(short)));
    let [certain, likely] = [namesake.filter(|_| members.len() >= 2), namesake.or_else(twin).or_else(longer)];
    class.successor = class.successor.take().or(certain.map(|(heir, _)| heir.name.clone()));
    class.replacement = class.replacement.take().or(likely.map(|(heir, _)| heir.name.text.as_str().into()));
}

/// Methods without parameters are declared alike by chance.
fn is_related(new: &Member, old: &Member) -> bool {
    let likeness = strsim::normalized_levenshtein(&new.name.text.to_lowercase(), &old.name.text.to_lowercase());
    new.params.len() >= 2 || likeness >= if new.params.is_empty() { 0.6 } else { 0.3 }
}
