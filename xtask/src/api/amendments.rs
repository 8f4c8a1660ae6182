//! Brings a release that was read from an earlier branch up to date, with the files of `xtask/amendments/`.

use anyhow::{Context, Result, ensure};
use ascend::{
    api::extract::{self, Surface},
    php::PhpFile,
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
