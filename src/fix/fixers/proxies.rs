//! Swaps fideloper/proxy for the framework's middleware, where that trusts the same headers.

use crate::{
    fix::{
        context::{Context, Place},
        draft::Draft,
        expression::is_bitwise_or,
        moved_class,
    },
    php::{Key, Kind, MemberKind, Node, PhpFile, Role},
    semantic::index::AppClass,
    version::Series,
};

const OLD: Key = Key::of(r"Fideloper\Proxy\TrustProxies");
const NEW: &str = r"Illuminate\Http\Middleware\TrustProxies";

/// The values that both classes take as they are.
const SINGLE: [(&str, u8); 6] = [
    ("HEADER_FORWARDED", 1),
    ("HEADER_X_FORWARDED_FOR", 2),
    ("HEADER_X_FORWARDED_HOST", 4),
    ("HEADER_X_FORWARDED_PROTO", 8),
    ("HEADER_X_FORWARDED_PORT", 16),
    ("HEADER_X_FORWARDED_AWS_ELB", 26),
];
/// What the package trusts for any other value. The framework adds X-Forwarded-Prefix, up to Laravel 9 even to a number.
const USUAL: u8 = 30;

pub(super) fn use_built_in<'a>(draft: &mut Draft<'a>, place: Place<'a, '_>) -> Option<()> {
    let context = place.context;
    moved_class::rename(draft, place, NEW)?;
    let is_in_file = context.files().any(|file| file.path.ends_with("config/trustedproxy.php"))
        && context.app().config("trustedproxy.proxies").is_none_or(|proxies| proxies.kind() != Kind::Null);
    let names_setting = |node: Node| node.string().is_some_and(|key| key.starts_with("trustedproxy"));
    let may_be_set_by = |file: &PhpFile| file.mentions("trustedproxy") && file.root().subtree().any(names_setting);
    let has_settings =
        is_in_file || context.files().any(may_be_set_by) || context.unread_file_with(&["trustedproxy"]).is_some();
    let is_used_directly = || {
        let mut mentions = context.app().nodes_named(OLD).map(Node::kind);
        place.node.kind() == Kind::String || mentions.any(|kind| kind == Kind::ClassName(Role::Expression))
    };
    if has_settings && is_used_directly() {
        draft.doubt(
            "The framework's middleware ignores `trustedproxy.headers`, and would trust more headers. \
             Extend it, and set `$headers`.",
        );
    }
    if let Some(reason) =
        context.app().descendants(OLD).into_iter().find_map(|class| difference(context, class, has_settings))
    {
        draft.doubt(reason);
    }
    context.app().descendants(OLD).iter().for_each(|child| draft.doubt_if_unread_relative(child.class, &["extends"]));
    let note = "Where no proxy is set, the framework trusts the caller on Laravel Cloud and on `on-forge.com` and `on-vapor.com` hosts.";
    draft.review = Some(note.to_owned());
    Some(())
}

/// How a subclass may behave otherwise under the framework's class.
fn difference<'a>(context: &'a Context<'a>, class: AppClass<'a>, has_settings: bool) -> Option<String> {
    let (name, key) = (class.class.display_name(), class.class.name.key);
    let is_tied = |node: Node| match node.kind() {
        Kind::Property => {
            node.receiver().is_some_and(|object| object.kind() == Kind::This) && node.is_named(&["config", "headers"])
        }
        Kind::Method => node.is_named(&["proxies", "getTrustedHeaderNames"]),
        _ => false,
    };
    let ancestry = context.app().ancestry(key);
    if ancestry.iter().any(|part| part.node().subtree().any(is_tied)) {
        return Some(format!(
            "`{name}` works with the package's settings as it runs, which the framework's class reads otherwise."
        ));
    }
    let value = |property| context.app().member(key, MemberKind::Property, Key::exact(property))?.initial_value();
    let has_methods =
        ancestry.iter().flat_map(|part| &part.class.members).any(|member| member.kind == MemberKind::Method);
    if !has_settings && !has_methods && value("proxies").is_none_or(|proxies| proxies.kind() == Kind::Null) {
        return None;
    }
    let is_kept = value("headers").is_some_and(|headers| {
        let takes_numbers = context.upgrade.to >= Series::major(10) && headers.kind() != Kind::String;
        bits(headers)
            .is_some_and(|bits| SINGLE.iter().any(|(_, single)| *single == bits) || (bits == USUAL && takes_numbers))
    });
    (!is_kept).then(|| format!("With the `$headers` of `{name}`, the framework's class would trust other headers, such as X-Forwarded-Prefix."))
}

fn bits(headers: Node) -> Option<u8> {
    let name = match headers.kind() {
        _ if is_bitwise_or(headers) => return Some(bits(headers.child(0)?)? | bits(headers.child(1)?)?),
        Kind::ClassConstant => headers.written_name(),
        _ => headers.string()?,
    };
    let single = SINGLE.iter().find(|(single, _)| *single == name).map(|(_, bits)| *bits);
    single.or((name == "HEADER_X_FORWARDED_ALL").then_some(USUAL))
}
