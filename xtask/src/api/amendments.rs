//! Brings a release that was read from an earlier branch up to date, with the files of `xtask/amendments/` or
//! with what the series before it gained.

use anyhow::{Context, Result, ensure};
use ascend::{
    api::extract::{self, Surface},
    php::{Flags, Member, PhpFile},
};

const GONE: &str = "// gone: ";

/// Each member that the file declares replaces its namesake. A line `// gone: Class` or `// gone: Class::a b` removes.
pub fn apply(surface: &mut Surface, file: &PhpFile, text: &str) -> Result<()> {
    for (key, amended) in extract::surface(&[file]) {
        let Some(class) = surface.get_mut(&key) else {
            surface.insert(key, amended);
            continue;
        };
        class.members.retain(|member| amended.member(member.kind, member.name.key).is_none());
        class.members.extend(amended.members);
        class.interfaces.extend(amended.interfaces);
        class.traits.extend(amended.traits);
    }
    for line in text.lines().filter_map(|line| line.strip_prefix(GONE)) {
        let Some((class, names)) = line.split_once("::") else {
            surface.remove(&line.to_lowercase()).with_context(|| format!("{line} was not there"))?;
            surface.values_mut().for_each(|class| class.traits.retain(|name| &*name.text != line));
            continue;
        };
        let members = &mut surface.get_mut(&class.to_lowercase()).with_context(|| format!("no {class}"))?.members;
        for name in names.split(' ') {
            let removed = members.extract_if(.., |member| &*member.name.text == name).count();
            ensure!(removed > 0, "{class} had no {name}");
        }
    }
    Ok(())
}

/// Merges into a major's branch what the series before it changed from `base` to its `last` release, as the
/// maintainers do. What that release deprecates, the major removes.
pub fn merge_up(branch: &mut Surface, base: &Surface, last: &Surface) {
    let is_same = |a: &Member, b: &Member| (&a.params, &a.declared) == (&b.params, &b.declared);
    for (key, released) in last {
        if released.flags.contains(Flags::DEPRECATED) {
            branch.remove(key);
            continue;
        }
        if !base.contains_key(key) {
            branch.entry(key.clone()).or_insert_with(|| released.clone());
        }
        let Some(class) = branch.get_mut(key) else { continue };
        for member in &released.members {
            let earlier = base.get(key).and_then(|class| class.member(member.kind, member.name.key));
            let is_untouched = match (earlier, class.member(member.kind, member.name.key)) {
                (Some(earlier), Some(on_branch)) => is_same(earlier, on_branch) && !is_same(earlier, member),
                (earlier, on_branch) => earlier.is_none() && on_branch.is_none(),
            };
            let is_deprecated = member.flags.contains(Flags::DEPRECATED);
            if is_untouched || is_deprecated {
                class.members.retain(|other| (other.kind, other.name.key) != (member.kind, member.name.key));
                class.members.extend((!is_deprecated).then(|| member.clone()));
            }
        }
    }
}
