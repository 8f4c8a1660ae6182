//! Whether one type fits another. `None` means that a class involved is unknown.

use super::{ClassRef, World};
use crate::{
    php::{Builtin, ClassKind, ClassType, Key, MemberKind, Type},
    semantic::names::{STRINGABLE, TO_STRING, TRAVERSABLE},
};

/// A declared type, with the class that its `self` and `static` mean.
#[derive(Clone, Copy)]
pub struct TypeIn<'t>(pub &'t Type, pub Key);

/// True if all are; false if one is false.
fn all(answers: impl IntoIterator<Item = Option<bool>>) -> Option<bool> {
    any(answers.into_iter().map(|answer| answer.map(|yes| !yes))).map(|yes| !yes)
}

/// True if one is; false if all are false.
fn any(answers: impl IntoIterator<Item = Option<bool>>) -> Option<bool> {
    let mut result = Some(false);
    for answer in answers {
        match answer {
            Some(true) => return answer,
            Some(false) => {}
            None => result = None,
        }
    }
    result
}

impl World<'_> {
    pub fn is_subclass(&self, class: Key, ancestor: Key) -> Option<bool> {
        let ancestor =
            self.class_or_stand_in(ancestor).filter(|_| self.class(ancestor).is_none()).map_or(ancestor, ClassRef::key);
        let is_stringable = || ancestor == STRINGABLE && self.real(class, MemberKind::Method, TO_STRING).is_some();
        if self.is_a(class, self.app.unalias(ancestor)) || is_stringable() {
            return Some(true);
        }
        let lineage = self.lineage(class);
        // An ancestor from outside the model may itself extend anything but what the app declares.
        let is_class = self.class(ancestor).is_some_and(|found| found.header().kind == ClassKind::Class);
        let is_settled = if is_class { !lineage.has_unknown_parent } else { lineage.unknown.is_empty() };
        (is_settled || self.app.class(ancestor).is_some()).then_some(false)
    }

    /// PHP's rule for a return type against its parent's, and for a parent's parameter against its override's.
    pub fn is_subtype(&self, TypeIn(sub, sub_self): TypeIn, sup: TypeIn) -> Option<bool> {
        let wide = sup.0.builtin;
        if sub.builtin.contains(Builtin::NEVER) {
            return Some(true);
        }
        if wide.contains(Builtin::MIXED) {
            return Some(!sub.builtin.contains(Builtin::VOID));
        }
        let mut uncovered = sub.builtin - wide - Builtin::SELF - Builtin::STATIC;
        if wide.contains(Builtin::ITERABLE) {
            uncovered -= Builtin::ARRAY;
        }
        if wide.contains(Builtin::ARRAY) && sup.0.classes.iter().any(|class| class.name.key == TRAVERSABLE) {
            uncovered -= Builtin::ITERABLE;
        }
        let is_static_kept = sub.builtin.contains(Builtin::STATIC) && wide.contains(Builtin::STATIC);
        let names_itself =
            sub.builtin.contains(Builtin::SELF) || (sub.builtin.contains(Builtin::STATIC) && !is_static_kept);
        let keys = |class: &ClassType| class.names().map(|name| name.key).collect::<Vec<_>>();
        let classes = sub.classes.iter().map(keys).chain(names_itself.then(|| vec![sub_self]));
        all(classes.map(|class| self.accepts_object(sup, &class)).chain([Some(uncovered.is_empty())]))
    }

    /// Whether the type takes an object that is all of these classes.
    pub fn accepts_object(&self, TypeIn(ty, host): TypeIn, classes: &[Key]) -> Option<bool> {
        let is = |ancestor: Key| any(classes.iter().map(|&class| self.is_subclass(class, ancestor)));
        let by_keyword = [(Builtin::SELF, host), (Builtin::ITERABLE, TRAVERSABLE)].into_iter();
        let by_keyword =
            by_keyword.filter(|(keyword, _)| ty.builtin.contains(*keyword)).map(|(_, ancestor)| is(ancestor));
        let by_name = ty.classes.iter().map(|class| all(class.names().map(|name| is(name.key))));
        any([Some(ty.builtin.intersects(Builtin::OBJECT | Builtin::MIXED))]
            .into_iter()
            .chain(by_keyword)
            .chain(by_name))
    }
}
