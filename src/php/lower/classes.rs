//! Classes, interfaces, traits and enums, with their members.

use php_ast::{
    Attribute, ClassConstDecl, ClassDecl, ClassMember, ClassMemberKind, Comment, EnumDecl, EnumMemberKind, Expr, Ident,
    InterfaceDecl, MethodDecl, Modifiers, PropertyDecl, PropertyHookBody, TraitAdaptationKind, TraitDecl, TraitUseDecl,
    TypeHint, Visibility,
};

use super::{
    Lowering,
    functions::{FunctionParts, simple_value},
};
use crate::php::{Builtin, Class, ClassKind, Flags, Key, Kind, Member, MemberKind, Name, Role, TraitRule, docblock};

struct Header<'a, 'arena, 'src> {
    kind: ClassKind,
    name: Option<&'a Ident<'src>>,
    attributes: &'a [Attribute<'arena, 'src>],
    interfaces: &'a [php_ast::Name<'arena, 'src>],
    doc: Option<&'a Comment<'src>>,
}

/// What a property, a constant and an enum case have in common.
struct Field<'a, 'arena, 'src> {
    name: &'a Ident<'src>,
    flags: Flags,
    attributes: &'a [Attribute<'arena, 'src>],
    hint: Option<&'a TypeHint<'arena, 'src>>,
    value: Option<&'a Expr<'arena, 'src>>,
    doc: Option<&'a Comment<'src>>,
}

impl Lowering<'_> {
    pub(super) fn class_declaration(&mut self, class: &ClassDecl<'_, '_>, span: php_ast::Span) {
        let (attributes, interfaces, doc) = (&class.attributes[..], &class.implements[..], class.doc_comment.as_ref());
        let header = Header { kind: ClassKind::Class, name: class.name.as_ref(), attributes, interfaces, doc };
        self.declare(&header, span, |this| {
            let parent = class.extends.as_ref().map(|name| this.class_reference(name.span(), Role::Extends).clone());
            let declared = this.open_class();
            declared.parent = parent;
            declared.flags.set(Flags::ABSTRACT, class.modifiers.is_abstract);
            declared.flags.set(Flags::FINAL, class.modifiers.is_final);
            declared.flags.set(Flags::READONLY, class.modifiers.is_readonly);
            this.members(&class.body.members);
        });
    }

    pub(super) fn interface_declaration(&mut self, interface: &InterfaceDecl<'_, '_>, span: php_ast::Span) {
        let InterfaceDecl { name, attributes, extends, doc_comment, body, .. } = interface;
        let (name, doc) = (Some(name), doc_comment.as_ref());
        let header = Header { kind: ClassKind::Interface, name, attributes, interfaces: extends, doc };
        self.declare(&header, span, |this| this.members(&body.members));
    }

    pub(super) fn trait_declaration(&mut self, declaration: &TraitDecl<'_, '_>, span: php_ast::Span) {
        let TraitDecl { name, attributes, doc_comment, body, .. } = declaration;
        let header =
            Header { kind: ClassKind::Trait, name: Some(name), attributes, interfaces: &[], doc: doc_comment.as_ref() };
        self.declare(&header, span, |this| this.members(&body.members));
    }

    pub(super) fn enum_declaration(&mut self, declaration: &EnumDecl<'_, '_>, span: php_ast::Span) {
        let EnumDecl { name, attributes, implements, doc_comment, body, scalar_type, .. } = declaration;
        let (name, doc) = (Some(name), doc_comment.as_ref());
        self.declare(&Header { kind: ClassKind::Enum, name, attributes, interfaces: implements, doc }, span, |this| {
            this.open_class().interfaces.push(Name::new(if scalar_type.is_some() { "BackedEnum" } else { "UnitEnum" }));
            for member in body.members.iter() {
                match &member.kind {
                    EnumMemberKind::Method(method) => this.method(method, member.span),
                    EnumMemberKind::ClassConst(constant) => this.constant(constant, member.span),
                    EnumMemberKind::TraitUse(traits) => this.trait_use(traits),
                    EnumMemberKind::Case(case) => {
                        let (value, doc) = (case.value.as_ref(), case.doc_comment.as_ref());
                        let (name, attributes) = (&case.name, &case.attributes[..]);
                        let field = Field { name, flags: Flags::empty(), attributes, hint: None, value, doc };
                        this.field(MemberKind::Constant, &field, member.span).documented.builtin = Builtin::SELF;
                    }
                    _ => {}
                }
            }
        });
    }

    fn declare(&mut self, header: &Header, span: php_ast::Span, body: impl FnOnce(&mut Self)) {
        let (name, offset) = match header.name {
            Some(name) => (self.scope.qualify(name.or_error()), name.span.start),
            // Anonymous classes of different files must not share a name; equal text makes equal classes.
            None => {
                let head = &self.code[span.start as usize..self.code.floor_char_boundary(span.start as usize + 256)];
                (
                    format!("class@anonymous#{:x}:{}", self.file_mark().0, span.start),
                    span.start + head.find("class").unwrap_or(0) as u32,
                )
            }
        };
        let mut class = Class { name: Name::new(name), kind: header.kind, node: self.next_id(), ..Class::default() };
        header.doc.iter().for_each(|doc| self.document_class(&mut class, doc));
        let (key, outer) = (class.name.key, self.class.replace(self.file.classes.len()));
        self.file.classes.push(class);
        self.named_node(Kind::Class, span, key, offset.saturating_sub(self.shift), |this| {
            this.attributes(header.attributes);
            for interface in header.interfaces {
                let interface = this.class_reference(interface.span(), Role::Implements).clone();
                this.open_class().interfaces.push(interface);
            }
            body(this);
        });
        self.class = outer;
    }

    fn file_mark(&mut self) -> Key {
        *self.mark.get_or_insert_with(|| Key::exact(self.code))
    }

    fn open_class(&mut self) -> &mut Class {
        &mut self.file.classes[self.class.expect("members are walked inside their class")]
    }

    fn document_class(&self, class: &mut Class, doc: &Comment<'_>) {
        class.doc = self.span(doc.span);
        for (tag, text) in docblock::tags(doc.text) {
            let (kind, is_static, ty, name) = match tag {
                "property" | "property-read" | "property-write" => match docblock::typed_variable(text) {
                    (ty, Some(name)) if docblock::is_identifier(name) => (MemberKind::Property, false, ty, name),
                    _ => continue,
                },
                "method" => match docblock::method_tag(text) {
                    Some((is_static, ty, name)) => (MemberKind::Method, is_static, ty, name),
                    None => continue,
                },
                "mixin" => {
                    let mixins = self.doc_type(docblock::split_type(text).0).classes;
                    class.forwards.extend(mixins.into_iter().map(|mixin| mixin.name));
                    continue;
                }
                "deprecated" => {
                    class.flags |= Flags::DEPRECATED;
                    continue;
                }
                _ => continue,
            };
            let flags = if is_static { Flags::VIRTUAL | Flags::STATIC } else { Flags::VIRTUAL };
            let (name, documented) = (kind.name(name), self.doc_type(ty));
            class.members.push(Member { kind, name, flags, documented, node: class.node, ..Member::default() });
        }
    }

    fn members(&mut self, members: &[ClassMember<'_, '_>]) {
        self.open_class().members.reserve_exact(members.len());
        for member in members {
            match &member.kind {
                ClassMemberKind::Method(method) => self.method(method, member.span),
                ClassMemberKind::Property(property) => self.property(property, member.span),
                ClassMemberKind::ClassConst(constant) => self.constant(constant, member.span),
                ClassMemberKind::TraitUse(traits) => self.trait_use(traits),
                _ => {}
            }
        }
        // A real member comes before a tag of the same name.
        self.open_class().members.sort_by_key(|member| member.flags.contains(Flags::VIRTUAL));
    }

    fn method(&mut self, method: &MethodDecl<'_, '_>, span: php_ast::Span) {
        let mut flags = modifier_flags(&method.modifiers);
        flags.set(Flags::ABSTRACT, method.body.is_none());
        let parts = FunctionParts {
            name: &method.name,
            flags,
            by_reference: method.by_ref,
            attributes: &method.attributes,
            params: &method.params,
            returns: method.return_type.as_ref(),
            body: method.body.map_or(&[], |body| &body.stmts),
            doc: method.doc_comment.as_ref(),
        };
        let member = self.function(MemberKind::Method, Name::new(method.name.or_error()), &parts, span);
        self.open_class().members.push(member);
    }

    fn property(&mut self, property: &PropertyDecl<'_, '_>, span: php_ast::Span) {
        let field = Field {
            name: &property.name,
            flags: modifier_flags(&property.modifiers),
            attributes: &property.attributes,
            hint: property.type_hint.as_ref(),
            value: property.default.as_ref(),
            doc: property.doc_comment.as_ref(),
        };
        self.field(MemberKind::Property, &field, span).default = match &property.default {
            Some(value) => simple_value(value),
            None => Some(if property.type_hint.is_some() { "unset" } else { "null" }.into()),
        };
        for hook in property.hooks.iter() {
            self.node(Kind::Closure, hook.span, |this| {
                this.in_function(|this| match &hook.body {
                    PropertyHookBody::Block(block) => this.statements(&block.stmts),
                    PropertyHookBody::Expression(expression) => this.expression(expression),
                    _ => {}
                });
            });
        }
    }

    fn constant(&mut self, constant: &ClassConstDecl<'_, '_>, span: php_ast::Span) {
        let field = Field {
            name: &constant.name,
            flags: modifier_flags(&constant.modifiers),
            attributes: &constant.attributes,
            hint: constant.type_hint,
            value: Some(&constant.value),
            doc: constant.doc_comment.as_ref(),
        };
        self.field(MemberKind::Constant, &field, span);
    }

    fn field(&mut self, kind: MemberKind, field: &Field, span: php_ast::Span) -> &mut Member {
        let name = Name::exact(field.name.or_error());
        let mut member = Member { kind, name, flags: field.flags, ..Member::default() };
        self.document(&mut member, field.doc, "var");
        let node_kind =
            if kind == MemberKind::Property { Kind::PropertyDeclaration } else { Kind::ConstantDeclaration };
        let (key, offset) = (member.name.key, self.span(field.name.span).start);
        member.node = self.named_node(node_kind, span, key, offset, |this| {
            this.attributes(field.attributes);
            member.declared = this.declared_type(field.hint);
            field.value.iter().for_each(|value| this.expression(value));
        });
        self.open_class().members.push_mut(member)
    }

    fn trait_use(&mut self, usage: &TraitUseDecl<'_, '_>) {
        for name in usage.traits.iter() {
            let name = self.class_reference(name.span(), Role::UsesTrait).clone();
            self.open_class().traits.push(name);
        }
        let class = |this: &Self, name: &php_ast::Name| this.scope.class(this.code(name.span()));
        let method_name = |name: &php_ast::Name| Name::new(name.join_parts());
        for adaptation in usage.adaptations.iter() {
            let rules: Vec<TraitRule> = match &adaptation.kind {
                TraitAdaptationKind::Precedence { method, insteadof, .. } => (insteadof.iter())
                    .map(|loser| TraitRule::Exclude { from: class(self, loser), method: method_name(method) })
                    .collect(),
                TraitAdaptationKind::Alias { trait_name, method, new_name, .. } => vec![TraitRule::Alias {
                    from: trait_name.as_ref().map(|name| class(self, name)),
                    method: method_name(method),
                    alias: method_name(new_name.as_ref().unwrap_or(method)),
                }],
                _ => Vec::new(),
            };
            self.open_class().trait_rules.extend(rules);
        }
    }
}

pub(super) fn modifier_flags(modifiers: &Modifiers) -> Flags {
    let mut flags = match modifiers.visibility {
        Some(Visibility::Private) => Flags::PRIVATE,
        Some(Visibility::Protected) => Flags::PROTECTED,
        _ => Flags::empty(),
    };
    flags.set(Flags::STATIC, modifiers.is_static);
    flags.set(Flags::FINAL, modifiers.is_final);
    flags.set(Flags::READONLY, modifiers.is_readonly);
    flags
}
