use crate::{
    kb::packages::is_package_name,
    registry::{Argument, ArgumentKind, Call, Capability, Error, Prompt},
};

crate::register!(Prompt {
    name: "package-upgrade-guide",
    description: "Bring this app's Composer packages, or one of them, to releases that work with a newer Laravel.",
    capability: Capability::ReadKnowledge,
    arguments: &[
        Argument::new("package", ArgumentKind::Package, "Only this package, as vendor/name"),
        Argument::TO,
        Argument::FROM,
        Argument::WITH,
        Argument::PROJECT_ROOT,
    ],
    render,
});

fn render(call: &Call) -> Result<String, Error> {
    let subject = match call.text("package") {
        Some(name) if is_package_name(name) => format!("the package {name}, and whatever has to move with it,"),
        Some(_) => return Err(Error::invalid("The argument `package` must be a name such as laravel/horizon.")),
        None => "this app's Composer packages".to_owned(),
    };
    super::fill(call, &include_str!("package_upgrade_guide.md").replace("{{subject}}", &subject))
}
