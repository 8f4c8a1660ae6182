//! The icons of Heroicons 1 that Heroicons 2 has under another name.

use std::{collections::HashMap, sync::LazyLock};

static NEW_NAMES: LazyLock<HashMap<&str, &str>> = LazyLock::new(|| {
    serde_json::from_str(include_str!("../../knowledge-base/heroicons.json")).expect("the built-in icons are valid")
});

/// What `heroicon-o-mail`, or the tag `x-heroicon-s-mail`, has become.
pub fn renamed(name: &str) -> Option<String> {
    let styled = name.strip_prefix("x-").unwrap_or(name).strip_prefix("heroicon-")?;
    let icon = styled.strip_prefix("o-").or(styled.strip_prefix("s-"))?;
    Some(format!("{}{}", name.strip_suffix(icon)?, NEW_NAMES.get(icon)?))
}
