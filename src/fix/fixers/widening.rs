//! Lets a parameter take a wider class, and with it the parameters that its value is passed on to.

use std::collections::HashSet;

use crate::{
    fix::{
        context::{Context, Place},
        draft::Draft,
        hierarchy::overrides,
        layout::next_code,
    },
    php::{Key, Kind, MemberKind, Name, Node, Origin, Role, Span, Type},
    semantic::TypeIn,
};

/// One change of type, followed through the app's methods.
pub(super) struct Widening<'w, 'a> {
    pub context: &'a Context<'a>,
    pub old: &'w Type,
    pub new: &'w Type,
    /// The parameters that have been dealt with.
    pub seen: &'w mut HashSet<Node<'a>>,
}

/// Widens a method's `Exception` parameter.
pub(super) fn throwable_parameter<'a>(
    draft: &mut Draft<'a>,
    Place { context, node: method, .. }: Place<'a, '_>,
) -> Option<()> {
    let is_exception = |class: Node| class.is(Kind::ClassName(Role::Type), const { Key::of("Exception") });
    let position = method.params().position(|param| param.children().any(is_exception))?;
    let (old, new) = (Type::parse("Exception"), Type::parse("Throwable"));
    Widening { context, old: &old, new: &new, seen: &mut HashSet::new() }.widen(draft, method, position)
}

impl<'a> Widening<'_, 'a> {
    /// Changes the class of a parameter, in a method and in its overrides.
    fn widen(&mut self, draft: &mut Draft<'a>, method: Node<'a>, position: usize) -> Option<()> {
        let ([old], [new]) = (&self.old.classes[..], &self.new.classes[..]) else { return None };
        let methods = overrides(self.context, method, MemberKind::Method).into_iter().filter_map(|found| found.node());
        for param in std::iter::once(method).chain(methods).filter_map(|method| method.params().nth(position)) {
            let class = param.children().find(|class| class.is(Kind::ClassName(Role::Type), old.name.key));
            if let Some(class) = class.filter(|_| self.seen.insert(param)) {
                let spelled = draft.class_like(class, &new.name.text);
                draft.replace(class, spelled);
                retag(draft, param, &new.name.text);
                self.follow(draft, param);
            }
        }
        Some(())
    }

    /// Sees to it that whatever gets the value of this parameter takes the new type too.
    pub fn follow(&mut self, draft: &mut Draft<'a>, param: Node<'a>) {
        let Some(function) = param.parent() else { return };
        let holds_it =
            |read: &Node| read.origins().iter().any(|origin| matches!(origin, Origin::Param(id, _) if *id == param.id));
        for read in function.all_named(param.key()).filter(holds_it) {
            let Some((call, _)) = read.as_argument() else { continue };
            // The same method of a parent changes with this one.
            if !call.is(Kind::StaticCall, function.key()) && self.pass_on(draft, read).is_none() {
                let callee = call.receiver().filter(|_| call.kind() == Kind::New).unwrap_or(call).written_name();
                let (name, old, new) = (param.written_name(), self.old, self.new);
                draft.doubt(format!("`${name}` may now be any `{new:#}`, and `{callee}()` takes only `{old:#}`."));
            }
        }
    }

    /// None if the callee would refuse the value, and cannot be changed.
    fn pass_on(&mut self, draft: &mut Draft<'a>, read: Node<'a>) -> Option<()> {
        let (world, (call, argument)) = (self.context.target(), read.as_argument()?);
        let callee = match call.kind() {
            Kind::FunctionCall => world.global(call).map(|function| (function.member, function.declaration, Key::NONE)),
            _ => world.target(call).map(|(_, found)| (found.member, found.node(), found.host)),
        };
        let Some((member, declaration, host)) = callee else { return Some(()) };
        let position = argument.name.map_or(Some(argument.position), |name| member.position_of(name));
        let Some((position, param)) = position.and_then(|position| Some((position, member.param_at(position)?))) else {
            return Some(());
        };
        if param.declared.is_empty() {
            let param = declaration.and_then(|function| function.params().nth(position));
            if let Some(param) = param.filter(|param| self.seen.insert(*param)) {
                self.follow(draft, param);
            }
            return Some(());
        }
        let takes = |declared: &Type, value: &Type| world.is_subtype(TypeIn(value, host), TypeIn(declared, host));
        if takes(&param.declared, self.old) != Some(true) || takes(&param.declared, self.new) != Some(false) {
            return Some(());
        }
        // An override that no longer fits its parent has a finding, and an edit, of its own.
        let parent = world.class(host).and_then(|class| class.header().parent.as_ref());
        let inherited = parent.and_then(|parent| world.real(parent.key, MemberKind::Method, member.name.key));
        let inherited =
            inherited.filter(|_| call.kind() != Kind::New).and_then(|found| found.member.param_at(position));
        if inherited.is_some_and(|inherited| takes(&inherited.declared, self.new) == Some(true)) {
            return Some(());
        }
        // Other code may count on what a constructor keeps.
        let is_same_class = param.declared.classes == self.old.classes;
        self.widen(draft, declaration.filter(|_| is_same_class && call.kind() != Kind::New)?, position)
    }
}

/// Changes the class in a parameter's `@param` tag along with the parameter's own.
pub(super) fn retag<'a>(draft: &mut Draft<'a>, param: Node<'a>, new: &str) -> Option<()> {
    let (file, method, class) =
        (param.file, param.parent()?, param.children().find(|child| child.kind() == Kind::ClassName(Role::Type))?);
    let doc = method.enclosing_class()?.member(MemberKind::Method, method.key())?.doc;
    let variable = format!("${}", param.written_name());
    file.text(doc).match_indices("@param").find_map(|(at, tag)| {
        let start = next_code(file, doc.start + (at + tag.len()) as u32);
        let mut words = file.text(Span { start, end: doc.end }).split_whitespace();
        let written = words.next().filter(|written| written.rsplit('\\').next() == class.name().map(Name::short))?;
        (words.next()? == variable).then(|| {
            let spelled = if written.contains('\\') { format!("\\{new}") } else { draft.class_like(class, new) };
            draft.edit(file, Span { start, end: start + written.len() as u32 }, spelled);
        })
    })
}
