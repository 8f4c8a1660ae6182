//! Brings an override in line with its new parent, as far as that keeps what the code does.

use super::php::type_span;
use crate::{
    fix::{
        context::Place,
        draft::Draft,
        imports::mentions,
        layout::{
            argument_spans, before, find_mark, has_plain_arguments, indent_at, mark_at, name_span, next_code,
            open_brace, open_parenthesis, own_line_start, statement_span, statements,
        },
    },
    php::{Builtin, Flags, Key, Kind, Member, MemberKind, Name, Node, PhpFile, Role, Span, Type},
    semantic::{TypeIn, World},
    version::Series,
};

struct Override<'d, 'a> {
    draft: &'d mut Draft<'a>,
    world: &'a World<'a>,
    node: Node<'a>,
    class: Key,
    own: &'a Member,
    parent: &'a Member,
    /// The oldest PHP that accepts the edits against the old parent; none if no PHP does.
    needs_php: Option<Series>,
}

pub(super) fn align<'a>(draft: &mut Draft<'a>, Place { context, finding, node }: Place<'a, '_>) -> Option<()> {
    let kind = match node.kind() {
        Kind::Method => MemberKind::Method,
        Kind::PropertyDeclaration => MemberKind::Property,
        _ => return None,
    };
    let (class, owner) = (node.enclosing_class()?, Key::of(finding.symbol.as_ref()?.split_once("::")?.0));
    let (world, own) = (context.target(), class.member(kind, node.key())?);
    let parent = world.real(owner, kind, node.key())?.member;
    let stop = context.upgrade.stops.iter().position(|stop| stop.laravel == finding.version)?;
    let earlier = context.world(stop.saturating_sub(1));
    let ancestors = std::iter::once(owner).chain(class.parent.iter().chain(&class.interfaces).map(|name| name.key));
    let old = ancestors
        .filter_map(|class| earlier.real(class, kind, node.key()))
        .find(|found| found.node().is_none())?
        .member;
    // Where the parent's member is new, or has not changed, the two share a name by accident.
    let is_unchanged = (old.flags - Flags::DEPRECATED, &old.params, &old.declared)
        == (parent.flags - Flags::DEPRECATED, &parent.params, &parent.declared);
    let differs = |flag| own.flags.contains(flag) != parent.flags.contains(flag);
    if is_unchanged
        || parent.flags.contains(Flags::FINAL)
        || differs(Flags::STATIC)
        || differs(Flags::BY_REFERENCE)
        || differs(Flags::READONLY)
    {
        return None;
    }

    let needs_php = Some(Series::minor(7, 2));
    let mut fixer = Override { draft, world, node, class: class.name.key, own, parent, needs_php };
    fixer.visibility()?;
    if kind == MemberKind::Method {
        fixer.parameters()?;
        fixer.return_type()?;
    } else {
        fixer.property_type()?;
    }
    let is_compatible = fixer.needs_php.is_some_and(|php| php <= context.upgrade.php_before);
    draft.is_compatible = Some(is_compatible);
    draft.patches.iter().any(|patch| !patch.edits.is_empty()).then_some(())
}

/// Widens a method's `Exception` parameter.
pub(super) fn throwable_parameter<'a>(draft: &mut Draft<'a>, Place { node: method, .. }: Place<'a, '_>) -> Option<()> {
    let is_exception = |class: &Node| class.is(Kind::ClassName(Role::Type), const { Key::of("Exception") });
    let (param, class) = method.params().find_map(|param| Some((param, param.children().find(is_exception)?)))?;
    let throwable = draft.class_like(class, "Throwable");
    draft.replace(class, throwable);
    retag(draft, param, "Throwable");
    Some(())
}

/// Changes the class in a parameter's `@param` tag along with the parameter's own.
fn retag<'a>(draft: &mut Draft<'a>, param: Node<'a>, new: &str) -> Option<()> {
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

impl<'a> Override<'_, 'a> {
    fn file(&self) -> &'a PhpFile {
        self.node.file
    }

    fn need(&mut self, php: Option<(u32, u32)>) {
        self.needs_php =
            self.needs_php.zip(php).map(|(so_far, (major, minor))| so_far.max(Series::minor(major, minor)));
    }

    fn is_subtype(&self, narrow: &Type, wide: &Type) -> Option<bool> {
        self.world.is_subtype(TypeIn(narrow, self.class), TypeIn(wide, self.class))
    }

    /// The type as this file would write it, in full where the class that it replaces was.
    fn spell(&mut self, wanted: &Type, like: Option<Node<'a>>) -> String {
        let (mut spelled, file) = (Type { element: None, ..wanted.clone() }, self.file());
        for name in spelled.classes.iter_mut().flat_map(|class| std::iter::once(&mut class.name).chain(&mut class.and))
        {
            *name = Name::new(match like {
                Some(old) => self.draft.class_like(old, &name.text),
                None => self.draft.class(file, &name.text),
            });
        }
        let text = spelled.to_string();
        if text.contains('|') || wanted.builtin.intersects(Builtin::MIXED | Builtin::STATIC) {
            self.need(Some((8, 0)));
        }
        if wanted.builtin.contains(Builtin::NEVER) || text.contains('&') || text == "true" {
            self.need(Some((8, 2)));
        }
        text
    }

    fn visibility(&mut self) -> Option<()> {
        if self.own.flags.restriction() > self.parent.flags.restriction() {
            let (old, start) = (self.own.flags.visibility(), self.node.span().start);
            let at =
                start + mentions(self.file().text(Span { start, end: self.node.focus().start }), old).last()? as u32;
            self.draft.edit(
                self.node.file,
                Span { start: at, end: at + old.len() as u32 },
                self.parent.flags.visibility(),
            );
        }
        Some(())
    }

    fn parameters(&mut self) -> Option<()> {
        let (file, nodes) = (self.file(), self.node.params().collect::<Vec<_>>());
        for (position, (mine, &node)) in self.own.params.iter().zip(&nodes).enumerate() {
            let is_required = position < self.own.required_params();
            let Some(theirs) = self.parent.param_at(position) else {
                (!is_required).then_some(())?;
                continue;
            };
            (mine.flags & Flags::BY_REFERENCE == theirs.flags & Flags::BY_REFERENCE).then_some(())?;
            let (span, takes_all) =
                (type_span(node)?, mine.declared.is_empty() || mine.declared.builtin.contains(Builtin::MIXED));
            if !takes_all && theirs.declared.is_empty() {
                self.draft.edit(file, Span { end: next_code(file, span.end), ..span }, "");
            } else if !takes_all && self.is_subtype(&theirs.declared, &mine.declared) == Some(false) {
                // The body was written for the old type, which is safe only if that is still among those that come.
                (self.is_subtype(&mine.declared, &theirs.declared)?
                    && !theirs.declared.builtin.contains(Builtin::SELF))
                .then_some(())?;
                let spelled = self
                    .spell(&theirs.declared, node.children().find(|child| child.kind() == Kind::ClassName(Role::Type)));
                self.draft.edit(file, span, spelled);
                if let [class] = &theirs.declared.classes[..] {
                    retag(self.draft, node, &class.name.text);
                }
                self.need(Some((7, 4)));
            }
            if is_required && position >= self.parent.required_params() {
                let default = theirs.default.as_ref().filter(|_| !mine.flags.contains(Flags::OPTIONAL))?;
                self.draft.insert(file, node.span().end, format!(" = {default}"));
            }
        }
        self.new_parameters(&nodes)
    }

    fn new_parameters(&mut self, nodes: &[Node<'a>]) -> Option<()> {
        let added = self.parent.params.get(nodes.len()..).filter(|_| self.own.variadic().is_none()).unwrap_or_default();
        let (mut declared, mut passed) = (Vec::new(), Vec::new());
        for param in added {
            let is_taken = self
                .node
                .subtree()
                .any(|node| node.key() == param.name.key && matches!(node.kind(), Kind::Variable | Kind::Param));
            let (mark, default) = match &param.default {
                _ if is_taken || param.flags.contains(Flags::BY_REFERENCE) => return None,
                _ if param.flags.contains(Flags::VARIADIC) => ("...", String::new()),
                default => ("", format!(" = {}", default.as_ref()?)),
            };
            declared.push(
                format!("{} {mark}${}{default}", self.spell(&param.declared, None), param.name).trim_start().to_owned(),
            );
            passed.push(format!("{mark}${}", param.name));
        }
        if added.is_empty() {
            return Some(());
        }
        let (file, comma) = (self.file(), if nodes.is_empty() { "" } else { ", " });
        let end = nodes.last().map_or(open_parenthesis(self.node)? + 1, |last| last.span().end);
        self.draft.insert(file, end, format!("{comma}{}", declared.join(", ")));

        // They are passed on only where the parent's result is not worked on any further.
        let passes_on = |call: &Node| {
            call.is(Kind::StaticCall, self.node.key())
                && call.receiver().is_some_and(|class| class.kind() == Kind::ClassName(Role::Parent))
                && call.enclosing_function() == Some(self.node)
                && has_plain_arguments(*call)
                && call.arguments().count() == nodes.len()
                && (statement_span(*call).is_some() || call.parent().is_some_and(|outer| outer.kind() == Kind::Return))
        };
        let calls: Vec<Node> = self.node.subtree().filter(passes_on).collect();
        for &call in &calls {
            let end = argument_spans(call)?.last().map_or(open_parenthesis(call)? + 1, |last| last.end);
            self.draft.insert(file, end, format!("{comma}{}", passed.join(", ")));
        }
        if calls.is_empty() && open_brace(self.node).is_some() {
            self.draft.review =
                Some(format!("`{}()` now takes `{}`, but does not use it yet.", self.own.name, passed.join("`, `")));
        }
        Some(())
    }

    fn return_type(&mut self) -> Option<()> {
        let (file, wanted) = (self.file(), &self.parent.declared);
        if wanted.is_empty()
            || (!self.own.declared.is_empty() && self.is_subtype(&self.own.declared, wanted) != Some(false))
        {
            return Some(());
        }
        if !self.body_fits(wanted) {
            let start = self.node.span().start;
            let gap = own_line_start(file, start).map_or(" ".to_owned(), |_| format!("\n{}", indent_at(file, start)));
            // Before PHP 8 this is a comment, which takes the rest of its line.
            self.need(Some(if gap == " " { (8, 0) } else { (7, 2) }));
            return self
                .parent
                .flags
                .contains(Flags::TENTATIVE)
                .then(|| self.draft.insert(file, start, format!("#[\\ReturnTypeWillChange]{gap}")));
        }
        let last = self.node.params().last().map_or(name_span(self.node).end, |last| last.span().end);
        let close = find_mark(file, last, &[')'])? + 1;
        let end = match mark_at(file, close, ':') {
            Some(colon) => before(file, find_mark(file, colon, &['{', ';'])?).trim_end().len() as u32,
            None => close,
        };
        let spelled = self.spell(wanted, None);
        self.draft.edit(file, Span { start: close, end }, format!(": {spelled}"));
        Some(())
    }

    /// Whether the method, as it is, can be trusted to return this type.
    fn body_fits(&self, wanted: &Type) -> bool {
        let returns = self
            .node
            .subtree()
            .filter(|node| node.kind() == Kind::Return && node.enclosing_function() == Some(self.node));
        let values: Vec<Option<Node>> = returns.map(|statement| statement.child(0)).collect();
        match () {
            () if open_brace(self.node).is_none() => true,
            () if self.node.yields() => {
                self.world.accepts_object(TypeIn(wanted, self.class), &[const { Key::of("Generator") }]) == Some(true)
            }
            () if wanted.builtin == Builtin::VOID => values.iter().all(Option::is_none),
            () => {
                statements(self.node).last().is_some_and(ends)
                    && values.iter().all(|value| value.is_some_and(|value| self.may_be(value, wanted)))
            }
        }
    }

    /// False only if the value is known to be of another type.
    fn may_be(&self, value: Node<'a>, wanted: &Type) -> bool {
        let known = self.world.value(value);
        let mut allowed = wanted.builtin | Builtin::MIXED | Builtin::OBJECT | Builtin::SELF | Builtin::STATIC;
        allowed.set(Builtin::ARRAY, wanted.builtin.intersects(Builtin::ARRAY | Builtin::ITERABLE));
        allowed.set(Builtin::INT, wanted.builtin.intersects(Builtin::NUMBER));
        let is_own = |class: Key| {
            wanted.builtin.contains(Builtin::STATIC)
                && (self.world.is_a(class, self.class) || self.world.is_a(self.class, class))
        };
        let is_accepted = |class: Key| {
            is_own(class) || self.world.accepts_object(TypeIn(wanted, self.class), &[class]) != Some(false)
        };
        wanted.builtin.contains(Builtin::MIXED) || (allowed.contains(known.builtin) && known.classes().all(is_accepted))
    }

    fn property_type(&mut self) -> Option<()> {
        let wanted = &self.parent.declared;
        if self.own.declared != *wanted {
            self.node.initial_value().filter(|value| self.own.declared.is_empty() && self.may_be(*value, wanted))?;
            let (at, spelled) = (type_span(self.node)?.start, self.spell(wanted, None));
            self.draft.insert(self.node.file, at, format!("{spelled} "));
            self.need(None);
        }
        Some(())
    }
}

/// Whether no run gets past this statement.
fn ends(statement: Node) -> bool {
    let is_branch = |node: &Node| matches!(node.kind(), Kind::Block | Kind::Catch);
    let all_branches_end =
        || statement.children().filter(is_branch).all(|branch| branch.children().last().is_some_and(ends));
    match statement.kind() {
        Kind::Return | Kind::Throw => true,
        Kind::If => statement.children().count() % 2 == 1 && all_branches_end(),
        Kind::Try => all_branches_end(),
        _ => false,
    }
}
