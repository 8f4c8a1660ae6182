//! The values of method calls, properties and constants.

use super::{Inferred, Question};
use crate::{
    php::{Builtin, Flags, Key, Kind, Member, MemberKind, Node},
    semantic::{
        names::{CONSTRUCTOR, ELOQUENT_BUILDER, FACADE, MODEL},
        world::{ClassRef, Found, Lookup, World},
    },
};

/// The kind of member that a node uses.
pub fn member_kind(node: Node) -> MemberKind {
    match node.kind() {
        Kind::Property | Kind::StaticProperty => MemberKind::Property,
        Kind::ClassConstant | Kind::Constant => MemberKind::Constant,
        Kind::FunctionCall | Kind::Function => MemberKind::Function,
        _ => MemberKind::Method,
    }
}

impl<'a> World<'a> {
    /// What a call or access reaches if its receiver is of this class.
    pub fn lookup_on(&self, class: Key, node: Node<'a>) -> Lookup<'a> {
        let caller = match self.declared(class, member_kind(node), node.key()) {
            Some(found) if found.member.flags.restriction() == 0 => return Lookup::Found(found),
            Some(_) => {
                let bound = self.bound_this(node).and_then(|bound| bound.classes().next());
                bound.or_else(|| node.enclosing_class().map(|class| class.name.key))
            }
            None => None,
        };
        self.lookup(class, member_kind(node), node.key(), node.written_name(), caller)
    }

    /// What a call or access reaches, with the class of the receiver that has it.
    pub fn target(&self, node: Node<'a>) -> Option<(Key, Found<'a>)> {
        self.receiver(node).classes().find_map(|class| Some((class, self.lookup_on(class, node).found()?)))
    }

    /// Whether a call is part of a chain on an object of a class that neither the app nor the model declares.
    pub fn is_on_foreign_object(&self, call: Node<'a>) -> bool {
        const MAX_LINKS: usize = 64;
        let earlier = std::iter::successors(call.receiver(), |link| link.resolved().receiver()).take(MAX_LINKS);
        let nearest = earlier.map(|link| self.value(link)).find(|value| value.has_classes());
        nearest.is_some_and(|value| value.classes().all(|class| self.class(class).is_none()))
    }

    /// The app's own function or method that a call reaches.
    pub fn callee(&self, call: Node<'a>) -> Option<Node<'a>> {
        match call.kind() {
            Kind::FunctionCall => self.global(call)?.declaration,
            Kind::MethodCall | Kind::StaticCall | Kind::New => {
                self.target(call)?.1.node().filter(|node| node.is_function_like())
            }
            _ => None,
        }
    }

    pub(super) fn method_result(&self, call: Node<'a>) -> Inferred {
        let receiver = self.receiver(call);
        let results = receiver.classes().filter_map(|class| {
            let found = self.lookup_on(class, call).found();
            let special = self
                .eloquent_result(call, class, receiver.element, found)
                .or_else(|| self.service_result(call, class, found?));
            special.or_else(|| Some(self.returned_by(found?, class, receiver.element)))
        });
        match Inferred::any(results) {
            Inferred::UNKNOWN => self.fluent_result(call, receiver).unwrap_or(Inferred::UNKNOWN),
            known => known,
        }
    }

    /// What a member gives when it is used on an object of `class` that holds `element`.
    pub(super) fn returned_by(&self, found: Found<'a>, class: Key, element: Option<Key>) -> Inferred {
        let mut value = stated_value(found.member);
        let is_vague = value == Inferred::UNKNOWN || (value.has_classes() && value.element.is_none());
        if let Some(node) = found.node().filter(|_| is_vague && !found.has(Flags::VIRTUAL)) {
            let inferred = self.remembered(node, Question::Outcome, || self.inferred_from_code(found, node));
            value = if value == Inferred::UNKNOWN { inferred } else { value.holding(inferred.element) };
        }
        if !value.builtin.intersects(Builtin::STATIC | Builtin::SELF | Builtin::ELEMENT) {
            return value;
        }
        let same = match found.forwarded_to {
            Some(_) if self.is_a(class, MODEL) => Inferred::object(ELOQUENT_BUILDER).holding(Some(class)),
            Some(target) if self.is_a(class, FACADE) => Inferred::object(target),
            _ => Inferred::object(class).holding(element),
        };
        let declaring = if self.is_a(class, found.host) { same } else { Inferred::object(found.host) };
        let item = element.map_or(Inferred::UNKNOWN, Inferred::object);
        value.replacing(Builtin::STATIC, same).replacing(Builtin::SELF, declaring).replacing(Builtin::ELEMENT, item)
    }

    fn inferred_from_code(&self, found: Found<'a>, declaration: Node<'a>) -> Inferred {
        let of =
            |node: Node<'a>| if node.kind() == Kind::This { Inferred::of(Builtin::STATIC) } else { self.value(node) };
        match (found.member.kind, found.owner) {
            (MemberKind::Method, _) => Inferred::any(declaration.returned_values().map(of)),
            (MemberKind::Property, ClassRef::App(owner)) => {
                let is_own = |target: Node| {
                    target.is(Kind::Property, declaration.key())
                        && target.receiver().is_some_and(|this| this.kind() == Kind::This)
                };
                // Most properties are set in the constructor, which spares a pass over the whole class.
                let constructor = owner.file.member(owner.class, MemberKind::Method, CONSTRUCTOR);
                let uses = |within: Node<'a>| within.all_named(declaration.key()).filter(|node| is_own(*node));
                let constructor = constructor.map(|method| owner.file.node(method.node));
                let within = constructor.filter(|method| uses(*method).next().is_some()).unwrap_or(owner.node());
                let assigned = uses(within).filter_map(Node::assigned_value);
                // Subclasses and callers may assign anything else.
                Inferred::any(assigned.map(of)).or(Inferred::UNKNOWN)
            }
            _ => declaration.initial_value().map_or(Inferred::UNKNOWN, of),
        }
    }

    pub(super) fn property_value(&self, access: Node<'a>) -> Inferred {
        let receiver = self.receiver(access);
        Inferred::any(receiver.classes().filter_map(|class| {
            let declared =
                self.lookup_on(class, access).found().map(|found| self.returned_by(found, class, receiver.element));
            let assigned = || self.assigned_without_declaration(access);
            declared
                .filter(|value| *value != Inferred::UNKNOWN)
                .or_else(|| self.model_attribute(class, access))
                .or_else(assigned)
        }))
    }

    /// `$this->mailer = $mailer;` in a constructor, for a property that no class declares.
    fn assigned_without_declaration(&self, access: Node<'a>) -> Option<Inferred> {
        let class =
            access.enclosing_class().filter(|_| access.receiver().is_some_and(|this| this.kind() == Kind::This))?;
        let constructor = access.file.node(access.file.member(class, MemberKind::Method, CONSTRUCTOR)?.node);
        let targets = constructor.all_named(access.key()).filter(|node| node.kind() == Kind::Property);
        let mut at_top = targets.filter(|target| target.ancestors().nth(1) == Some(constructor));
        Some(self.value(at_top.find_map(Node::assigned_value)?))
    }

    pub(super) fn constant_value(&self, access: Node<'a>) -> Inferred {
        if access.named_class().is_some() {
            return Inferred::of(Builtin::STRING);
        }
        self.target(access).map_or(Inferred::UNKNOWN, |(class, found)| self.returned_by(found, class, None))
    }
}

/// The declared type, made more exact by the docblock where that names classes.
pub(super) fn stated_value(member: &Member) -> Inferred {
    let (declared, documented) = (Inferred::from_type(&member.declared), Inferred::from_type(&member.documented));
    let is_exact = documented.builtin.intersects(Builtin::STATIC | Builtin::ELEMENT);
    match () {
        () if declared == Inferred::UNKNOWN || is_exact => documented,
        () if declared.has_classes() && documented.has_classes() => documented.or(declared),
        () => declared.holding(documented.element),
    }
}
