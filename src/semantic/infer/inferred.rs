use crate::php::{Builtin, Key, Type};

/// An expression that may be of more classes than this is partly unknown.
const MAX_CLASSES: usize = 4;

/// What an expression may evaluate to. [`Builtin::MIXED`] stands for a part that is not known.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Inferred {
    pub builtin: Builtin,
    classes: [Key; MAX_CLASSES],
    /// The class of the items, for an array, collection, query or relation.
    pub element: Option<Key>,
}

impl Inferred {
    pub const UNKNOWN: Self = Self::of(Builtin::MIXED);

    pub const fn of(builtin: Builtin) -> Self {
        Self { builtin, classes: [Key::NONE; MAX_CLASSES], element: None }
    }

    pub fn object(class: Key) -> Self {
        Self::default().with_class(class)
    }

    /// A declared or documented type. `self`, `static` and templates stay as flags for the caller to fill in.
    pub fn from_type(ty: &Type) -> Self {
        if ty.is_empty() {
            return Self::UNKNOWN;
        }
        let value = Self { element: ty.element.as_ref().map(|name| name.key), ..Self::of(ty.builtin) };
        ty.classes.iter().flat_map(|class| class.names()).fold(value, |value, name| value.with_class(name.key))
    }

    pub fn classes(self) -> impl Iterator<Item = Key> + Clone {
        self.classes.into_iter().take_while(|class| *class != Key::NONE)
    }

    pub fn has_classes(self) -> bool {
        self.classes[0] != Key::NONE
    }

    /// Whether nothing is known that would rule out an object of any class.
    pub fn is_unknown_object(self) -> bool {
        !self.has_classes()
            && (self.builtin.intersects(Builtin::MIXED | Builtin::OBJECT) || self.builtin == Builtin::NULL)
    }

    pub fn with_class(mut self, class: Key) -> Self {
        match self.classes.iter_mut().find(|slot| **slot == class || **slot == Key::NONE) {
            Some(slot) if class != Key::NONE => *slot = class,
            _ => self.builtin |= Builtin::MIXED,
        }
        self
    }

    pub fn holding(self, element: Option<Key>) -> Self {
        Self { element: element.or(self.element), ..self }
    }

    pub fn without(self, builtin: Builtin) -> Self {
        Self { builtin: self.builtin - builtin, ..self }
    }

    /// Puts `by` where the value has one of these placeholders.
    pub fn replacing(self, placeholders: Builtin, by: Self) -> Self {
        if self.builtin.intersects(placeholders) { self.without(placeholders).or(by) } else { self }
    }

    /// One item of this array or collection.
    pub fn item(self) -> Self {
        self.element.map_or(Self::UNKNOWN, Self::object)
    }

    pub fn or(self, other: Self) -> Self {
        let merged = Self { builtin: self.builtin | other.builtin, element: self.element.or(other.element), ..self };
        other.classes().fold(merged, Self::with_class)
    }

    /// Any of the values; unknown if there are none.
    pub fn any(values: impl IntoIterator<Item = Self>) -> Self {
        values.into_iter().reduce(Self::or).unwrap_or(Self::UNKNOWN)
    }
}
