//! Decides whether a node fits a pattern.

use std::cell::Cell;

use rustc_hash::FxHashMap;

use super::{
    builders::earlier_calls,
    usage::is_used_as,
    validation,
    written::{arguments_at, could_fit, fits_as_written, has_any, value_for},
};
use crate::{
    kb::{Level, Names, Pattern, Types, wildcard},
    php::{Builtin, ClassKind, Flags, Key, Kind, MemberKind, Node, Role, Span},
    scan::{Scanner, checks, checks::Objection, is_distinctive},
    semantic::{
        guards::conditions_around,
        infer::Inferred,
        world::{ClassRef, World},
    },
};

/// What kind of name a scan finds nodes by.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(in crate::scan) enum Named {
    Method,
    Property,
    Function,
    Class,
    /// A class after `new`.
    Made,
    Constant,
    DeclaredMethod,
    DeclaredProperty,
}

impl Named {
    pub fn of(kind: Kind) -> Option<Self> {
        Some(match kind {
            Kind::MethodCall | Kind::StaticCall => Self::Method,
            Kind::Property | Kind::StaticProperty => Self::Property,
            Kind::FunctionCall => Self::Function,
            Kind::ClassName(_) | Kind::String => Self::Class,
            Kind::Constant | Kind::ClassConstant => Self::Constant,
            Kind::Method => Self::DeclaredMethod,
            Kind::PropertyDeclaration => Self::DeclaredProperty,
            _ => return None,
        })
    }

    pub fn key(self, name: &str) -> Key {
        match self {
            Self::Property | Self::Constant | Self::DeclaredProperty => Key::exact(name),
            _ => Key::of(name),
        }
    }
}

/// The names by which a scan finds the nodes for a pattern.
pub(super) fn watched_names(pattern: &Pattern) -> impl Iterator<Item = (Named, &str)> {
    let lists = [
        (Named::Method, &pattern.method),
        (Named::Property, &pattern.property),
        (Named::Function, &pattern.function),
        (Named::Class, &pattern.class),
        (Named::DeclaredMethod, &pattern.declares_method),
        (Named::DeclaredProperty, &pattern.declares_property),
    ];
    let constants = pattern.constant.iter().filter_map(|name| Some((Named::Constant, name.rsplit("::").next()?)));
    lists.into_iter().flat_map(|(named, names)| names.iter().map(move |name| (named, name))).chain(constants)
}

/// What `{name}` stands for in a message.
pub(super) fn name_of(node: Node<'_>) -> &str {
    let named = if node.kind() == Kind::New { node.receiver().unwrap_or(node) } else { node };
    match named.kind() {
        Kind::Pair => named.child(0).and_then(Node::string).unwrap_or_default(),
        Kind::String if let Some((_, class)) = named.string().and_then(|text| text.rsplit_once('\\')) => class,
        Kind::String => named.parent().filter(|pair| pair.kind() == Kind::Pair).map(name_of).unwrap_or_default(),
        _ => named.name().map_or_else(|| named.written_name(), |name| name.short()),
    }
}

impl<'a> Scanner<'a> {
    /// `text` is the directive or odd syntax that the pattern is about, if it is about one.
    pub(super) fn match_at_top(&self, pattern: &Pattern, node: Node<'a>, text: Option<Span>) -> Vec<Objection<'a>> {
        if text.is_none() && node.is_call() && !could_fit(self.app, pattern, node) {
            return Vec::new();
        }
        // Code may already use the target's names, and a rule may name classes that only a later stop has.
        let [on_start, on_target] =
            [self.start(), self.target()].map(|world| Matcher { scanner: self, world, has_asked: Cell::new(false) });
        let attempt = |matcher: &Matcher<'_, 'a>| {
            let ceiling = if text.is_some() { Level::Error } else { matcher.subject(pattern, node)? };
            matcher.constraints(pattern, node, text).then_some(ceiling)
        };
        let (matcher, ceiling) = match attempt(&on_start) {
            Some(ceiling) => (on_start, ceiling),
            None if on_start.has_asked.get()
                && !std::ptr::eq(on_start.world, on_target.world)
                && let Some(ceiling) = attempt(&on_target) =>
            {
                (on_target, ceiling)
            }
            None => return Vec::new(),
        };
        let objection = |node| Objection::new(node, Level::Error, "");
        let is_contained = |below: &Node<'a>| pattern.contains.iter().any(|inner| matcher.fits(inner, *below));
        let mut objections = match &pattern.check {
            Some(name) => checks::run(name, self, node),
            None if pattern.at_contained => node.subtree().skip(1).filter(is_contained).map(objection).collect(),
            None => vec![objection(node)],
        };
        // A check on an argument speaks for the call.
        let mut on_arguments = pattern
            .args
            .iter()
            .flat_map(|(slot, inner)| arguments_at(node, *slot).map(move |argument| (inner, argument)));
        let on_argument = on_arguments.find_map(|(inner, argument)| {
            checks::run(inner.check.as_ref().filter(|_| matcher.value_fits(inner, argument))?, self, argument).pop()
        });
        for objection in &mut objections {
            objection.level = objection.level.min(ceiling);
            objection.is_guess = ceiling < Level::Error;
            if let Some(Objection { level, detail, .. }) = &on_argument {
                objection.level = objection.level.min(*level);
                objection.detail.clone_from(detail);
            }
        }
        objections
    }
}

/// By the addresses of a pattern and a world: whether a node fits, and whether the world had a say in that.
pub(in crate::scan) type Enclosures<'a> = FxHashMap<(usize, usize, Node<'a>), (bool, bool)>;

struct Matcher<'s, 'a> {
    scanner: &'s Scanner<'a>,
    world: &'s World<'a>,
    /// Until the world is asked, the answer is the same in every other.
    has_asked: Cell<bool>,
}

impl<'a> Matcher<'_, 'a> {
    fn world(&self) -> &World<'a> {
        self.has_asked.set(true);
        self.world
    }

    fn fits(&self, pattern: &Pattern, node: Node<'a>) -> bool {
        self.subject(pattern, node).is_some_and(|ceiling| ceiling > Level::Note)
            && self.constraints(pattern, node, None)
            && pattern.check.as_ref().is_none_or(|name| !checks::run(name, self.scanner, node).is_empty())
    }

    /// Every member of a class, or call in a function, would search it again.
    fn encloses(&self, pattern: &Pattern, outer: Node<'a>) -> bool {
        if pattern.contains.is_empty() && pattern.child.is_empty() {
            return self.fits(pattern, outer);
        }
        let question = (std::ptr::from_ref(pattern).addr(), std::ptr::from_ref(self.world).addr(), outer);
        let known = self.scanner.enclosures.borrow().get(&question).copied();
        let (fits, has_asked) = known.unwrap_or_else(|| {
            let matcher = Matcher { has_asked: Cell::new(false), ..*self };
            let answer = (matcher.fits(pattern, outer), matcher.has_asked.get());
            self.scanner.enclosures.borrow_mut().insert(question, answer);
            answer
        });
        self.has_asked.update(|before| before || has_asked);
        fits
    }

    fn value_fits(&self, pattern: &Pattern, node: Node<'a>) -> bool {
        self.fits(pattern, value_for(self.scanner.app, pattern, node))
    }

    fn subject(&self, pattern: &Pattern, node: Node<'a>) -> Option<Level> {
        if !pattern.has_subject() {
            return Some(Level::Error);
        }
        if !pattern.doc_tag.is_empty() {
            return node.tags().any(|tag| pattern.doc_tag.include(tag.name)).then_some(Level::Error);
        }
        if !pattern.string.is_empty() && self.scanner.app.text(node).is_some_and(|text| pattern.string.include(&text)) {
            return Some(Level::Error);
        }
        let names_class = || {
            !pattern.class.is_empty()
                && self.scanner.app.class_meant(node).is_some_and(|class| pattern.class.include(class))
        };
        let written = |names: &Names| !names.is_empty() && names.include(node.written_name());
        let fits = match node.kind() {
            Kind::MethodCall | Kind::StaticCall => {
                return written(&pattern.method).then(|| self.owner(pattern, node)).flatten();
            }
            Kind::Property | Kind::StaticProperty => {
                return written(&pattern.property).then(|| self.owner(pattern, node)).flatten();
            }
            Kind::FunctionCall => {
                node.name().is_some_and(|name| pattern.function.include(&name.text))
                    && self.world().global(node).is_none_or(|function| function.library.is_some())
            }
            Kind::New => pattern.new.iter().any(|class| {
                self.world().receiver(node).classes().any(|made| is_or_extends(self.world(), made, class))
            }),
            Kind::ClassName(role) => {
                !matches!(role, Role::Import | Role::Own | Role::Parent)
                    && (names_class() || node.name().is_some_and(|name| pattern.class.include(&name.text)))
            }
            Kind::Constant => node.name().is_some_and(|name| pattern.constant.include(&name.text)),
            Kind::ClassConstant => {
                pattern.constant.iter().filter_map(|name| name.split_once("::")).any(|(class, name)| {
                    wildcard(name, node.written_name())
                        && self.world().receiver(node).classes().any(|owner| is_or_extends(self.world(), owner, class))
                })
            }
            Kind::Method => written(&pattern.declares_method),
            Kind::PropertyDeclaration => written(&pattern.declares_property),
            Kind::Class => node.enclosing_class().is_some_and(|class| pattern.declares_class.include(&class.name.text)),
            Kind::String | Kind::Interpolation => {
                names_class() || validation::names_rule(node, &pattern.validation_rule)
            }
            Kind::Pair => {
                !pattern.config.is_empty()
                    && config_key(node, self.scanner.app.config_folder)
                        .is_some_and(|key| fits_config_key(pattern, &key))
            }
            _ => false,
        };
        fits.then_some(Level::Error)
    }

    /// How sure it is that a call or access is on one of the pattern's classes.
    fn owner(&self, pattern: &Pattern, node: Node<'a>) -> Option<Level> {
        if pattern.on.is_empty() {
            return Some(Level::Error);
        }
        let receiver = self.world().receiver(node);
        if receiver.is_unknown_object() {
            let is_the_apps = !self.scanner.app.declarers(node.key()).is_empty();
            let is_likely = pattern.distinctive && !is_the_apps;
            return if is_likely {
                Some(Level::Warning)
            } else {
                // The rule's spelling tells the words apart, however the code writes them.
                let spelled = pattern.method.iter().find(|name| name.eq_ignore_ascii_case(node.written_name()));
                let is_worth_a_note = is_distinctive(spelled.unwrap_or(node.written_name())) && !is_the_apps;
                (is_worth_a_note && !self.world().is_on_foreign_object(node)).then_some(Level::Note)
            };
        }
        let reaches_library = |class: Key| {
            let found = self.world().lookup_on(class, node).found();
            let is_overridden =
                node.is_call() && found.is_some_and(|found| found.node().is_some() && !found.has(Flags::VIRTUAL));
            pattern.on.classes.iter().any(|&on| {
                // A call goes only as far as the first class that has the method: a model's `update()` is not the builder's.
                let is_forwarded = || {
                    found.is_none_or(|found| {
                        found
                            .forwarded_to
                            .is_some_and(|end| self.world().is_a(end, on) || self.world().acts_as(on, end))
                    }) && self.world().acts_as(class, on)
                };
                let is_own_rule = self.scanner.app.class(on).is_some();
                (self.world().is_a(class, on) || is_forwarded()) && (is_own_rule || !is_overridden)
            })
        };
        // A contract stands for the class that is usually behind it.
        let headers = receiver.classes().filter_map(|class| self.world().class(class)).map(ClassRef::header);
        let behind = headers.filter(|header| header.kind == ClassKind::Interface).flat_map(|header| &header.forwards);
        let class = receiver.classes().chain(behind.map(|class| class.key)).find(|class| reaches_library(*class))?;
        Some(if self.may_swallow(class, &pattern.on) { Level::Warning } else { Level::Error })
    }

    /// Whether only the docblock of a class that no rule knows says where its `__call` sends a call, if it does at all.
    fn may_swallow(&self, class: Key, on: &Types) -> bool {
        let (api, target) = (self.scanner.api, self.scanner.target());
        let library = target.class(class).and_then(ClassRef::library);
        library.is_some_and(|library| self.scanner.kb.libraries().named(&api.library(library).name).is_none())
            && target
                .real(class, MemberKind::Method, const { Key::of("__call") })
                .is_some_and(|call| call.owner.library() == library)
            && on.classes.iter().all(|&on| !self.world().is_a(class, on))
    }

    fn constraints(&self, pattern: &Pattern, node: Node<'a>, text: Option<Span>) -> bool {
        let unless_empty =
            |patterns: &[Pattern], test: &dyn Fn(&Pattern) -> bool| patterns.is_empty() || patterns.iter().any(test);
        let value = match node.kind() {
            Kind::Pair | Kind::Assign(_) => node.child(1),
            Kind::PropertyDeclaration | Kind::Param => node.initial_value(),
            Kind::Return | Kind::Throw => node.child(0),
            _ => node.parent().filter(|_| node.is_written()).and_then(|assignment| assignment.child(1)),
        };
        let fits_too = |inner: &Pattern| {
            if text.is_some() && !inner.has_subject() {
                self.constraints(inner, node, text)
            } else {
                self.fits(inner, node)
            }
        };
        let text = || match text {
            Some(span) => node.file.text(span).into(),
            None if !pattern.validation_rule.is_empty() => validation::rule_text(node).unwrap_or_default(),
            None => node.string().unwrap_or(node.text()).into(),
        };
        let app = self.scanner.app;
        let is_near = |inner: &Pattern, is_placed: &dyn Fn(Node<'a>) -> bool| {
            routine_of(node).subtree().any(|other| is_placed(other) && self.fits(inner, other))
        };
        let has_keyed = |key: &String, inner: &Pattern| {
            let has_the_key = |written: Node<'a>| app.text(written).is_some_and(|written| wildcard(key, &written));
            node.items().any(|(written, item)| written.is_some_and(has_the_key) && self.value_fits(inner, item))
        };
        fits_as_written(self.scanner.app, pattern, node)
            && (pattern.extends.is_empty() || self.extends(node, &pattern.extends))
            && pattern
                .args
                .iter()
                .all(|(slot, inner)| arguments_at(node, *slot).any(|argument| self.value_fits(inner, argument)))
            && unless_empty(&pattern.receiver, &|inner| {
                node.receiver().is_some_and(|receiver| self.value_fits(inner, receiver))
            })
            && unless_empty(&pattern.value, &|inner| value.is_some_and(|value| self.value_fits(inner, value)))
            && unless_empty(&pattern.item, &|inner| node.items().any(|(_, item)| self.value_fits(inner, item)))
            && unless_empty(&pattern.item_of, &|inner| node.array_behind().is_some_and(|array| self.fits(inner, array)))
            && (pattern.built_with.is_empty() || self.is_built_with(node, &pattern.built_with))
            && (pattern.is.is_empty() || self.is(self.world().value(node), &pattern.is))
            && (pattern.has_method.is_empty() || {
                let value = self.world().value(node);
                let has = |class| {
                    pattern.has_method.iter().any(|name| app.member(class, MemberKind::Method, Key::of(name)).is_some())
                };
                value.classes().chain(value.element).any(has)
            })
            && (pattern.may_be.is_empty() || self.may_be(self.world().value(node), &pattern.may_be))
            && (pattern.used_as.is_empty() || pattern.used_as.iter().any(|&usage| is_used_as(node, usage)))
            && unless_empty(&pattern.argument_of, &|inner| {
                node.as_argument().is_some_and(|(call, _)| self.fits(inner, call))
            })
            && unless_empty(&pattern.inside, &|inner| node.ancestors().any(|outer| self.encloses(inner, outer)))
            && unless_empty(&pattern.contains, &|inner| node.subtree().skip(1).any(|below| self.fits(inner, below)))
            && pattern.keyed.iter().all(|(key, inner)| has_keyed(key, inner))
            && unless_empty(&pattern.calls, &|inner| {
                self.world().callee(node).is_some_and(|callee| self.fits(inner, callee))
            })
            && unless_empty(&pattern.parent, &|inner| node.parent().is_some_and(|outer| self.fits(inner, outer)))
            && unless_empty(&pattern.child, &|inner| node.children().any(|child| self.fits(inner, child)))
            && unless_empty(&pattern.returns, &|inner| {
                node.returned_values().any(|value| self.value_fits(inner, value))
            })
            && unless_empty(&pattern.guarded_by, &|inner| {
                conditions_around(node).flat_map(Node::subtree).any(|test| self.fits(inner, test))
            })
            && unless_empty(&pattern.nearby, &|inner| is_near(inner, &|other| other != node))
            && unless_empty(&pattern.earlier, &|inner| is_near(inner, &|other| other.subtree_end() <= node.id))
            && unless_empty(&pattern.later, &|inner| is_near(inner, &|other| other.id >= node.subtree_end()))
            && pattern
                .string_matches
                .as_ref()
                .is_none_or(|regex| app.text_with_gaps(node).is_some_and(|text| regex.is_match(&text)))
            && unless_empty(&pattern.any, &fits_too)
            && pattern.all.iter().all(fits_too)
            && !pattern.not.iter().any(fits_too)
            && pattern.matches.as_ref().is_none_or(|regex| regex.is_match(&text()))
    }

    /// What came before `get()` or `first()` was done to another object, which the change of class shows.
    fn is_built_with(&self, call: Node<'a>, names: &Names) -> bool {
        let classes = self.world().receiver(call).classes();
        let is_same =
            |step: Node<'a>| self.world().value(step).classes().any(|class| classes.clone().any(|it| it == class));
        has_any(earlier_calls(call, &is_same), names)
    }

    /// Whether the node is in a class with one of these ancestors, or in a trait that such a class uses.
    fn extends(&self, node: Node<'a>, ancestors: &Types) -> bool {
        node.enclosing_class().is_some_and(|class| {
            // A trait may reach a class through other traits.
            let users = (class.kind == ClassKind::Trait).then(|| self.scanner.app.descendants(class.name.key));
            let mut classes = users.into_iter().flatten().map(|user| user.class.name.key).chain([class.name.key]);
            classes.any(|class| ancestors.classes.iter().any(|&ancestor| self.world().is_a(class, ancestor)))
        })
    }

    fn is_class(&self, class: Key, types: &Types) -> bool {
        types.builtin.contains(Builtin::OBJECT) || types.classes.iter().any(|&wanted| self.world().is_a(class, wanted))
    }

    /// Every known alternative fits. A value that names classes counts as known, as it does for a receiver.
    fn is(&self, value: Inferred, types: &Types) -> bool {
        let rest = if value.has_classes() { value.builtin - Builtin::MIXED - Builtin::NULL } else { value.builtin };
        types.builtin.contains(rest) && value.classes().all(|class| self.is_class(class, types))
    }

    fn may_be(&self, value: Inferred, types: &Types) -> bool {
        value.builtin.intersects(types.builtin) || value.classes().any(|class| self.is_class(class, types))
    }
}

/// `name` is as a pattern writes it.
pub(super) fn is_or_extends(world: &World, class: Key, name: &str) -> bool {
    world.is_a(class, Key::of(name))
        || (name.contains('*') && world.class(class).is_some_and(|found| wildcard(name, &found.header().name.text)))
}

/// The method or function around a node; else the outermost closure, or the file.
fn routine_of(node: Node<'_>) -> Node<'_> {
    let named = node.ancestors().find(|outer| matches!(outer.kind(), Kind::Method | Kind::Function));
    named.or_else(|| node.ancestors().filter(|outer| outer.is_closure()).last()).unwrap_or(node.file.root())
}

/// The parts of the key that a pair of a config file sets, such as `mail`, `from`, `address`.
pub(super) fn config_key<'a>(pair: Node<'a>, folder: &str) -> Option<Vec<&'a str>> {
    let file = pair.file.path.strip_prefix(folder)?.strip_suffix(".php")?;
    let pairs = std::iter::once(pair).chain(pair.ancestors()).filter(|node| node.kind() == Kind::Pair);
    let mut parts: Vec<&str> = pairs.map(|pair| pair.child(0).and_then(Node::string).unwrap_or("?")).collect();
    parts.extend(file.rsplit('/'));
    parts.reverse();
    Some(parts)
}

/// Here a `*` stays within one part of the key.
pub(super) fn fits_config_key(pattern: &Pattern, key: &[&str]) -> bool {
    pattern.config.iter().any(|name| {
        let mut wanted = name.split('.');
        key.iter().all(|part| wanted.next().is_some_and(|pattern| wildcard(pattern, part))) && wanted.next().is_none()
    })
}
